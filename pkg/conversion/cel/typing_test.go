package cel

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
)

func TestTheResultIsCheckedAgainstItsType(t *testing.T) {
	const disk = `{"gb":"int","kind":"str"}`
	for _, c := range []struct{ text, result, want string }{
		{"self.port", `"num"`, ""},
		{"self.size", `"int"`, ""},
		{"self.free", disk, ""},
		{"self.host", `"time"`, ""},
		{"duration('1s')", `"str"`, ""},
		{"self.?host", `"str"`, ""},
		{"null", disk, ""},
		{"[]", `["str"]`, ""},
		{"self.disk", `{"gb":"int32","iops":"int"}`, ""},
		{"self.tags", disk, ""},
		{"{self.host: 1}", disk, ""},
		{"self.on ? self.disk : {'gb': 1, ?'kind': self.?host}", disk, ""},
		{"self.rules.filter(r, r.port > 1)", `[{"port":"int"}]`, ""},
		{"self.zones.sortBy(z, size(z))", `["str"]`, ""},
		{"self.zones.exists_one(z, z == 'a')", `"bool"`, ""},
		{"self.tags.transformMap(k, v, {'gb': 1, 'kind': v})", `{"*":` + disk + "}", ""},

		{" ", "", "the expression is empty"},
		{"self.host +", "", "1:12: Syntax error"},
		{"self.hots", "", "1:5: undefined field 'hots'"},
		{"1 +\n  slef", "", "2:3: undeclared reference to 'slef'"},
		{"self.host + 1", "", "1:11: found no matching overload for '_+_' applied to '(string, int)'"},
		{"'%d'.format([self.host])", "", "1:18: error during formatting"},
		{"timestamp('noon')", "", "1:11: invalid timestamp argument"},
		{"self.at.getHours('Local')", "", "1:18: a time zone must be"},
		{"self.host.matches('a+') && matches(self.host, 'b')", "", ""},
		{"self.host.findAll(self.host, 1)", "", "a regular expression must be a constant"},
		{"matches('a', self.host)", "", "a regular expression must be a constant"},
		{"{1: 'a', 'b': 'c'}[self.free]", "", "keys must be all strings"},
		{"Object{gb: 1}", disk, "1:7: write an object as a map"},
		{"self.port", `"str"`, "1:5: the result is int, but string is wanted"},
		{"self.ratio", `"int"`, "the result is double, but int is wanted"},
		{"self.on", `"intstr"`, "the result is bool, but int or string is wanted"},
		{"self.zones", `["int"]`, "the result's [*] is string, but int is wanted"},
		{"self.zones", `"str"`, "the result is list(string), but string is wanted"},
		{"self.disk", `{"gb":"str"}`, "the result's gb is int, but string is wanted"},
		{"self.disk", `{"iops":"int"}`, "the result has none of the wanted fields: iops"},
		{"self.on ? self.port : null", `"str"`, "1:15: the result is int"},
		{"self.zones.all(z, true)", `"str"`, "the result is bool"},
		{"{'gb': 1}", `"str"`, "1:1: the result is map(string, int), but string is wanted"},
		{"{'gb': 1, 'knid': 'x'}", disk, `1:11: the result has no field "knid"; it has gb, kind`},
		{"{'gb': self.host, 'kind': 1}", disk, "1:12: the result's gb is string, but int is wanted"},
		{"self.?host.optMap(h, {'gb': h, 'kind': 1})", disk, "the result's gb is string"},
		{"self.zones.map(z, z != '', {'gb': z, 'kind': 1})", "[" + disk + "]", "the result's [*].gb is string"},
		{"self.tags.transformMap(k, v, {'g': 1})", `{"*":` + disk + "}", `the result's [*] has no field "g"`},
		{"self.tags.transformMapEntry(k, v, {v: 1})", `{"*":"str"}`, "the result's [*] is int"},
		{"{1: 'a'}", "", "1:2: a key of the result is int, but string is wanted"},
		{"[type(1)]", "", "1:6: the result's [*] is type(int), which has no form in JSON"},
	} {
		_, err := step.CompileCEL(c.text, shapeFrom(t, blockType), shapeFrom(t, c.result))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v, want %q", c.text, c.result, err, c.want)
		}
	}
}

func TestTheResultsTypeIsInferred(t *testing.T) {
	for text, want := range map[string]string{
		"self.port":                  `"int"`,
		"self.on ? self.host : null": `"str"`,
		"self.?at":                   `"time"`,
		"self.free":                  `"any"`,
		"null":                       `"any"`,
		"[]":                         `["any"]`,
		"[1, 'a']":                   `["any"]`,
		"self.tags":                  `{"*":"str"}`,
		"self.disk":                  `{"gb":"int","kind":"str"}`,
		"self.on ? self.disk : {'gb': 1, 'l': [], 'n': null}": `{"gb":"int","kind":"str","l":["any"],"n":"any"}`,
		"self.zones.map(z, {'name': z, 'n': size(z)})":        `[{"n":"int","name":"str"}]`,
		"self.tags.transformMap(k, v, size(v))":               `{"*":"int"}`,
	} {
		if got := string(compiled(t, text, blockType).Result().JSON()); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}
