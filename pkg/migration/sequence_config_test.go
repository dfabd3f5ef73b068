package migration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestMistakesInRulesThatComputeSayWhatToMend(t *testing.T) {
	const fields = "name: str, size: int, tier: 'a|b', tags: {'*': str}, block: {a: str}, window: [{day: str}], free: any, open: {'*': any}"
	crd := testkit.CRD(t, "Thing", "{"+fields+"}", "{"+fields+", title: str, day: str, list: [{k: str, v: str}]}")
	for config, want := range map[string]string{
		rules("duration: {path: name}"):                                                                                 `the key "unit" is missing`,
		rules("duration: {from: name, unit: s}"):                                                                        `either "path", or "from" and "to"`,
		rules("duration: {path: name, unit: s}"):                                                                        "a string in one version, and a number in the other",
		rules("duration: {from: size, to: title, unit: days}"):                                                          `"days" is no unit`,
		rules("duration: {from: sise, to: title, unit: s}"):                                                             `the older version has no field sise; the nearest is "size"`,
		rules("duration: {from: size, to: titl, unit: s}"):                                                              `the newer version has no field titl; the nearest is "title"`,
		rules("split: {path: name, separator: ','}"):                                                                    "gives a list of scalars",
		rules("join: {from: [name, name], to: title}"):                                                                  "name is listed twice",
		rules("join: {from: [name, size], to: title, separator: ''}"):                                                   "the separator is empty",
		rules("pairs: {from: tags, to: list, key: key, value: v}"):                                                      "items must have key and v",
		rules("default: {path: size, value: many}"):                                                                     `"many" does not fit the field`,
		rules("default: {path: tier, value: c}"):                                                                        `allows only "a", "b", and not "c"`,
		rules("default: {path: size}"):                                                                                  "has no default for spec.size; add value",
		rules("copy: {from: block, to: title}"):                                                                         "cannot become spec.title (string)",
		rules("copy: {from: spec.name, to: status.name}"):                                                               "written separately",
		rules("union: {from: [name, size], to: title}"):                                                                 "must have one type",
		rules("union: {from: [name, tier], to: title, discriminator: title}"):                                           "give it another name than to",
		rules("move: {from: name, to: 'free.*.b'}"):                                                                     "spec.free is schemaless, so a path in it has only names",
		rules("move: {from: name, to: 'free.a[0].b'}"):                                                                  "spec.free is schemaless, so a path in it has only names",
		rules("move: {from: 'free[*].b', to: title}"):                                                                   "spec.free is schemaless, so a path in it has only names",
		rules("move: {from: size, to: block.name}", "union: {from: [name, block.name], to: title, discriminator: day}"): "the discriminator gets the name of spec.block.name",
		rules("cel: {from: 'window[*].day', to: 'list[*].k', up: self, down: self}"):                                    "spec.window[*].day and spec.list[*].k are in different lists",
		rules("copy: {from: name, to: 'window[*].day'}"):                                                                "spec.name and spec.window[*].day are not in the same list",
		rules("union: {from: [size, block.a], to: title}"):                                                              "from spec.size (integer), spec.block.a (string) to",
		rules("duration: {path: 'tags.*', unit: s}"):                                                                    "use a cel rule on the whole list or map",
		rules("move: {from: 'open.*.b', to: title}"):                                                                    "spec.open is schemaless, so a path in it has only names",
		rules("union: {from: [block, block.a], to: title}"):                                                             "spec.block and spec.block.a overlap",
		rules("copy: {from: size, to: name}"):                                                                           "has spec.name too (string), and the result (integer) cannot merge",
		rules("move: {from: 'window[*].day', to: free.a}"):                                                              "spec.window[*].day and spec.free.a are not in the same list",
		rules("cel: {in: open, up: {}, down: {a: \"'x'\"}}"):                                                            "spec.open does not declare the fields",
		rules("move: {from: block.a, to: name}", "move: {from: name, to: title}"):                                       "it would move on too; put this rule first",
		rules("cel: {path: name, up: self + 1, down: self}"):                                                            "up: ",
		rules("cel: {path: name, up: self, down: size(self)}"):                                                          "down: ",
		rules("cel: {up: {title: self.nme}, down: {}}"):                                                                 "up.title: ",
		rules("cel: {up: {name: self.name}, down: {}}"):                                                                 "down needs an expression for it too",
		rules("cel: {path: name, up: {name: self}, down: self}"):                                                        "both up and down",
		rules("move: {from: 'window[0].day', to: day}", "move: {from: 'window[0].day', to: title}"):                     "copy it from there",
		rules("move: {from: block, to: net.block}", "move: {from: net.block.b, to: title}"):                             `after the rules before this one, has no field net.block.b; the nearest is "net.block.a"`,
	} {
		_, err := tryLoad(t, crd, config)
		testkit.Contains(t, fmt.Sprint(err), want, "convgen.yaml:")
	}
}

func TestADefaultDoesNotOverrideInitProvider(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{for: {a: str}, init: {a: str}}", "{for: {a: str}, init: {a: str}}")
	_, err := tryLoad(t, crd, rules("default: {path: a, value: x}"))
	testkit.Contains(t, fmt.Sprint(err), "initProvider can set spec.forProvider.a too")
}

func TestADefaultMustBeValid(t *testing.T) {
	crd := strings.Replace(testkit.CRD(t, "Thing", "{a: str}", "{a: str, b: int}"), `"format":"int64"`, `"minimum":5`, 1)
	_, err := tryLoad(t, crd, rules("default: {path: b, value: 1}"))
	testkit.Contains(t, fmt.Sprint(err), "spec.b in the newer version would reject 1", "greater than or equal to 5")
	load(t, crd, rules("default: {path: b, value: 5}"))
}

func TestADefaultForAStringKeepsItsDigits(t *testing.T) {
	project := load(t, testkit.CRD(t, "Thing", "{a: str}", "{a: str, b: str}"), rules("default: {path: b, value: 1.10}"))
	got, err := project.Converter().Convert([]byte(`{"apiVersion":"`+testkit.Group+`/v1beta1","kind":"Thing","spec":{}}`), "v1beta2")
	testkit.Must(t, err)
	testkit.Contains(t, string(got), `"b":"1.10"`)
}

func TestEachResultIsHeldToTheNewerEnum(t *testing.T) {
	const union = "union: {from: [a, b], to: c, discriminator: kind}"
	for _, c := range []struct {
		enum  string
		rules []string
		warns bool
	}{
		{`["a","b"]`, []string{union}, false},
		{`["A","B"]`, []string{union}, true},
		{`["A","B"]`, []string{union, "map: {path: kind, values: {a: A, b: B}}"}, false},
		{`["A","B"]`, []string{"split: {from: a, to: [c, kind], separator: ':'}", "drop: b"}, true},
	} {
		crd := strings.Replace(testkit.CRD(t, "Thing", "{a: str, b: str}", "{c: str, kind: str=x}"), `"default":"x"`, `"enum":`+c.enum, 1)
		changes := load(t, crd, "packagingAddsConversion: true\n"+rules(c.rules...)).Changes()
		if got := slices.ContainsFunc(changes, func(c migration.Change) bool { return c.Warning != "" }); got != c.warns {
			t.Errorf("%s by %q: got a warning: %v, in %v", c.enum, c.rules, got, changes)
		}
	}
}

func TestTheItemsOfPairsHaveWhatIsRequired(t *testing.T) {
	for required, warns := range map[string]bool{`["k","v"]`: false, `["k","more"]`: true} {
		crd := testkit.CRD(t, "Thing", "{a: {'*': str}}", "{a: [{k: str, v: str, more: str}]}")
		crd = strings.Replace(crd, `"items":{`, `"items":{"required":`+required+",", 1)
		changes := load(t, crd, "packagingAddsConversion: true\n"+rules("pairs: {path: a, key: k, value: v}")).Changes()
		if got := slices.ContainsFunc(changes, func(c migration.Change) bool { return c.Warning != "" }); got != warns {
			t.Errorf("%s: got a warning: %v, in %v", required, got, changes)
		}
	}
}

func TestTwoMovesIntoAListThatTakesAFieldsNameAreRefused(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{a: str, b: str}", "{a: [{c: str}]}")
	_, err := tryLoad(t, crd, rules("move: {from: b, to: a.c}", "move: {from: a, to: a.c}"))
	testkit.Contains(t, fmt.Sprint(err), "convgen.yaml:", "a.c")
}

func TestARuleThatFailsLeavesNoNameForTheNextError(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{a: str}", "{a: {'*': {a: str}}, b: str}")
	_, err := tryLoad(t, crd, rules("cel: {from: a, to: 'a.*.a', up: self, down: self}", "cel: {from: a, to: b, up: self, down: self}"))
	if err == nil || strings.Contains(err.Error(), "a2") {
		t.Errorf("got %v", err)
	}
}

func TestWhatComposedRulesWarnOf(t *testing.T) {
	for _, c := range []struct {
		old, next string
		rules     []string
		want      []string
	}{
		{"{min: int, max: int}", "{low: int}", []string{"move: {from: min, to: low}", "move: {from: max, to: low}"}, []string{"spec.max"}},
		{"{a: {x: str, w: str}}", "{b: {c: {z: str}}}", []string{"move: {from: a.x, to: a.z}", "move: {from: a, to: b.c}"}, []string{"spec.a.w"}},
		{"{a: {x: str, w: str}}", "{b: {c: {x: str}}}", []string{"move: {from: a, to: b.c}", "drop: a.w"}, nil},
		{"{a: {x: str, w: str}}", "{b: {c: {x: str}}}", []string{"move: {from: a, to: b.c}", "drop: b.c.w"}, nil},
		{"{a: [{x: str}]}", "{b: [{z: str}]}", []string{"move: {from: a.x, to: b.z}"}, []string{"spec.a[*].x"}},
		{"{a: [{x: str}]}", "{b: [{z: str}]}", []string{"move: {from: 'a[0].x', to: 'b[0].z'}"}, nil},
		{"{a: {x: str, e: {w: str}}}", "{b: {x: str}, w: str}", []string{"move: {from: a.e.w, to: w}", "move: {from: a, to: b}"}, nil},
		{"{a: {x: str, e: {w: str}}}", "{b: {c: {x: str}}, w: str}", []string{"move: {from: a.e.w, to: w}", "move: {from: a, to: b.c}"}, nil},
		{"{a: {x: str, e: [{w: str}]}}", "{b: {x: str}, w: str}", []string{"move: {from: 'a.e[0].w', to: w}", "move: {from: a, to: b}"}, nil},
		{"{a: {x: str, e: {w: str}}}", "{b: {c: {x: str}}, w: int}", []string{"duration: {from: a.e.w, to: w, unit: s}", "move: {from: a, to: b.c}"}, nil},
		{"{a: {x: str, e: {w: str, v: str}}}", "{b: {x: str}, w: str}", []string{"move: {from: a.e.w, to: w}", "move: {from: a, to: b}"}, []string{"spec.b.e"}},
		{"{a: [{x: str}]}", "{b: [{z: int}]}", []string{"duration: {from: a.x, to: b.z, unit: s}"}, []string{"spec.a[*].x"}},
		{"{a: {x: str, w: str}}", "{b: {z: int}}", []string{"duration: {from: a.x, to: b.z, unit: s}", "move: {from: a, to: b}"}, []string{"spec.a.w"}},
		{"{a: 'str=x,y'}", "{a: 'strs=x,y'}", []string{"split: {path: a, separator: ','}"}, nil},
		{"{a: 'str=x,y'}", "{a: strs=x}", []string{"split: {path: a, separator: ','}"}, []string{"spec.a"}},
	} {
		project := load(t, testkit.CRD(t, "Thing", c.old, c.next), "packagingAddsConversion: true\n"+rules(c.rules...))
		var got []string
		for _, change := range project.Changes() {
			if change.Warning != "" {
				got = append(got, change.Path)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%q: %s", c.rules, diff)
		}
	}
}

func TestADefaultIsReportedAtTheFieldThatItFills(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{wait: str}", "{seconds: int}")
	project := load(t, crd, rules("duration: {from: wait, to: seconds, unit: s}", "default: {path: seconds, value: 5}"))
	if got := xslices.Find(project.Changes(), func(c migration.Change) bool { return c.Step == "default" }); got.Path != "spec.seconds" {
		t.Errorf("got %v", got)
	}
}

// The records are those of the plans without Via steps for these kinds.
func TestValuesThatAnEarlierPlanSavedComeBack(t *testing.T) {
	for name, c := range map[string]struct {
		old, next, from, to, spec, record, want string
		rules                                   []string
	}{
		"a list of which only the first item moved": {
			old: "{rules: [{port: int}]}", next: "{ingress: [{number: int}]}", from: "v1beta2", to: "v1beta1",
			rules: []string{"move: {from: 'rules[*].port', to: 'ingress[*].number'}"},
			spec:  `{"ingress":[{"number":80}]}`, record: `{"spec.rules":[{},{"port":443}]}`,
			want: `{"rules":[{"port":80},{"port":443}]}`,
		},
		"a new block, whose field has got a rule": {
			old: "{wait: str}", next: "{plan: {wait: int, tier: str}}", from: "v1beta1", to: "v1beta2",
			rules: []string{"move: {from: wait, to: plan.wait}", "duration: {path: plan.wait, unit: s}"},
			spec:  `{"wait":"1s"}`, record: `{"spec.plan":{"tier":"a"}}`, want: `{"plan":{"tier":"a","wait":1}}`,
		},
		"a field that was dropped": {
			old: "{wait: str}", next: "{seconds: int}", from: "v1beta2", to: "v1beta1",
			rules: []string{"duration: {from: wait, to: seconds, unit: s}"},
			spec:  `{}`, record: `{"spec.wait":"1s"}`, want: `{"wait":"1s"}`,
		},
	} {
		annotation := fmt.Sprintf(`{"v":1,"%s>%s":{"saved":%s}}`, c.to, c.from, c.record)
		object := fmt.Sprintf(`{"apiVersion":"%s/%s","kind":"Thing","metadata":{"annotations":{%q:%q}},"spec":%s}`,
			testkit.Group, c.from, record.Key, annotation, c.spec)
		project := load(t, testkit.CRD(t, "Thing", c.old, c.next), rules(c.rules...))
		converted, err := project.Converter().Convert([]byte(object), c.to)
		testkit.Must(t, err)
		if got := testkit.JSON(t, testkit.Decode(t, string(converted))["spec"]); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRulesThatWorkTogetherNeedNoVia(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{a: str, b: str, wait: str}", "{b: str, c: {d: str}, wait: int}")
	project := load(t, crd, rules("move: {from: b, to: c.d}", "move: {from: a, to: b}", "duration: {path: wait, unit: s}"))
	if got := vias(project); got != 1 {
		t.Errorf("the plan has %d via steps, want one for the duration", got)
	}
}

func TestALongChainOfRulesIsPlanned(t *testing.T) {
	var chain []string
	for i := range 60 {
		chain = append(chain, fmt.Sprintf("move: {from: f%d, to: f%d}", i, i+1))
	}
	project := load(t, testkit.CRD(t, "Thing", "{f0: str}", "{f60: str}"), rules(chain...))
	if got := vias(project); got != len(chain) {
		t.Errorf("the plan has %d via steps, want %d", got, len(chain))
	}
}

func vias(project *migration.Project) (count int) {
	for _, step := range project.Kinds[0].Plan.Hops[0].Steps {
		if step.Via != nil {
			count++
		}
	}
	return count
}
