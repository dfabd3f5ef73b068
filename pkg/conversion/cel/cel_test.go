package cel

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

const (
	blockType = `{"host":"str","port":"int32","ratio":"num","on":"bool","at":"time","data":"bytes","size":"intstr",
		"zones":["str"],"tags":{"*":"str"},"free":"any","disk":{"gb":"int","kind":"str"},"rules":[{"port":"int"}],
		"namespace":"str","x-y":"str","gone":["str",null],"unset":"str","big":"int","wrong":"int"}`
	block = `{"host":"db","port":5432,"ratio":2,"on":true,"at":"2024-05-06T07:08:09+02:00","data":"aGk=","size":"5%",
		"zones":["b","a"],"tags":{"z":"1","a":"2","m":"3"},"free":{"n":1.0,"f":1.5,"null":null,"l":[1e400]},
		"disk":{"kind":"ssd","gb":20},"rules":[{"port":1},{"port":2}],"namespace":"ns","x-y":"dash","gone":null,
		"big":9007199254740993,"wrong":"text"}`
)

func shapeFrom(t testing.TB, text string) *shape.Shape {
	t.Helper()
	if text == "" {
		return nil
	}
	s, err := shape.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func tree(t testing.TB, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func compiled(t testing.TB, text, self string) step.Expression {
	t.Helper()
	e, err := step.CompileCEL(text, shapeFrom(t, self), nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

func TestResults(t *testing.T) {
	for text, want := range map[string]string{
		"self.host + ':' + string(self.port)": `"db:5432"`,
		"!self.on":                            "false",
		"self.ratio / 4.0":                    "0.5",
		"self.ratio * -0.0":                   "0",
		"self.big + 2":                        "9007199254740995",
		"uint(self.port)":                     "5432",
		"self.at + duration('1h')":            `"2024-05-06T08:08:09+02:00"`,
		"self.at.getHours()":                  "5",
		"string(self.data)":                   `"hi"`,
		"bytes(self.host)":                    `"ZGI="`,
		"type(self.size) == string":           "true",
		"[self.namespace, self.__namespace__, self.x__dash__y]": `["ns","ns","dash"]`,
		"[has(self.gone), has(self.unset), has(self.host)]":     "[false,false,true]",
		"[self.free.n + 1, self.free.f, self.free['null']]":     "[2,1.5,null]",
		"self.?unset":                                                          "",
		"self.?unset.orValue('x')":                                             `"x"`,
		"has(self.unset) ? self.unset : null":                                  "",
		"self.on ? {'gb': 1} : self.disk":                                      `{"gb":1}`,
		"{'b': self.port, 'a': self.disk, 'c': null}":                          `{"a":{"kind":"ssd","gb":20},"b":5432}`,
		"{?'a': self.?unset, 'b': self.?unset}":                                "{}",
		"[self.?unset, self.?host]":                                            `["db"]`,
		"self.free":                                                            `{"n":1.0,"f":1.5,"null":null,"l":[1e400]}`,
		"self.zones.sort() + self.zones":                                       `["a","b","b","a"]`,
		"self.rules.map(r, {'p': r.port, 'on': true})":                         `[{"on":true,"p":1},{"on":true,"p":2}]`,
		"self.tags.transformList(k, v, k + v)":                                 `["a2","m3","z1"]`,
		"self.tags.transformMapEntry(k, v, {v: k})":                            `{"1":"z","2":"a","3":"m"}`,
		"self.tags == {'a': '2', 'm': '3', 'z': '1'}":                          "true",
		"{'a': '2', 'm': '3', 'z': '1'} == self.tags":                          "true",
		"self.rules[0] == self.rules[1]":                                       "false",
		"['a' in self.tags, 'b' in self.tags]":                                 "[true,false]",
		"{true: 'On', false: 'Off'}[self.on]":                                  `"On"`,
		"optional.ofNonZeroValue(self.tags.filter(k, false))":                  "",
		"'%s/%d'.format([self.host, self.port])":                               `"db/5432"`,
		"self.host.find('[a-c]')":                                              `"b"`,
		"duration('90s')":                                                      `"1m30s"`,
		"quantity('1Gi').add(quantity('1Gi'))":                                 `"2Gi"`,
		"[url('https://a/b'), ip('::1'), cidr('10.0.0.0/8'), semver('1.2.3')]": `["https://a/b","::1","10.0.0.0/8","1.2.3"]`,
	} {
		got, err := compiled(t, text, blockType).Eval(tree(t, block), new(uint64))
		if err != nil || got.String() != want {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

// Kubernetes' libraries must take self's lists and maps as they take their own.
func TestLibrariesReadSelf(t *testing.T) {
	for _, text := range []string{
		"self.zones.join() == 'ba' && self.zones.join(',') == 'b,a'",
		"self.zones.min() == 'a' && !self.zones.isSorted() && self.zones.indexOf('a') == 1",
		"self.rules.map(r, r.port).sum() == 3",
		"self.zones.reverse() == ['a', 'b'] && self.zones.slice(1, 2) == ['a'] && ['b', 'a'] == self.zones",
		"[self.zones, self.zones].flatten().distinct() == self.zones",
		"self.rules.sortBy(r, -r.port)[0] == self.rules[1] && self.rules[0] in self.rules",
		"sets.equivalent(self.zones, ['a', 'b']) && sets.contains(self.rules, [self.rules[1]])",
		"self.zones[?5].or(self.zones.last()).value() == 'a' && self.tags[?'q'] == optional.none()",
		"[self.?unset, self.?host].unwrapOpt() == ['db']",
		"self.zones.exists(i, z, i == 1 && z == 'a') && self.tags.all(k, v, size(v) == 1)",
		`'%s %s'.format([self.zones, self.tags]) == '["b", "a"] {"a":"2", "m":"3", "z":"1"}'`,
		"self.host.replace('b', 'x') == 'dx' && 'aaa'.replace('a', self.host, 1) == 'dbaa'",
		"!optional.ofNonZeroValue(self.tags.transformMap(k, v, false, v)).hasValue()",
		"optional.ofNonZeroValue(self.zones).hasValue() && optional.ofNonZeroValue(self.disk).hasValue()",
		"!format.dns1123Label().validate(self.host).hasValue()",
		"type(self.tags) == map && type(self.zones) == list && type(self.free.f) == double",
		"self.port in [1, 5432] && self.port > 1.5 && self.at.getHours('+02:00') == 7",
	} {
		got, err := compiled(t, text, blockType).Eval(tree(t, block), new(uint64))
		if err != nil || got.String() != "true" {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}

func TestFailures(t *testing.T) {
	for text, want := range map[string]string{
		"self.unset":                      "no such key: unset",
		"self.wrong":                      "not of its type, int",
		"self.free.l[0]":                  "not of its type",
		"int(self.host)":                  "conversion error",
		"self.big * self.big":             "overflow",
		"self.ratio / 0.0":                "Inf",
		"[0.0 / 0.0]":                     "NaN",
		"18446744073709551615u":           "too large",
		"{self.free.n: 1}":                "key is int",
		"{self.free.n: 1, 'a': 2}.size()": "keys must be",
		"{self.free.f: 1}.size()":         "keys must be",
		"[dyn(type(1))][0]":               "no form in JSON",
	} {
		got, err := compiled(t, text, blockType).Eval(tree(t, block), new(uint64))
		if got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %s, %v; want the error %q", text, got, err, want)
		}
	}
}
