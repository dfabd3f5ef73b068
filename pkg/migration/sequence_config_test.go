package migration_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestMistakesInRulesThatComputeSayWhatToMend(t *testing.T) {
	const fields = "name: str, size: int, tier: 'a|b', tags: {'*': str}, block: {a: str}, window: [{day: str}]"
	crd := testkit.CRD(t, "Thing", "{"+fields+"}", "{"+fields+", title: str, day: str, list: [{k: str, v: str}]}")
	for config, want := range map[string]string{
		rules("duration: {path: name}"):                                                             `the key "unit" is missing`,
		rules("duration: {from: name, unit: s}"):                                                    `either "path", or "from" and "to"`,
		rules("duration: {path: name, unit: s}"):                                                    "a string in one version, and a number in the other",
		rules("duration: {from: size, to: title, unit: days}"):                                      `"days" is no unit`,
		rules("duration: {from: sise, to: title, unit: s}"):                                         `the older version has no field sise; the nearest is "size"`,
		rules("duration: {from: size, to: titl, unit: s}"):                                          `the newer version has no field titl; the nearest is "title"`,
		rules("split: {path: name, separator: ','}"):                                                "gives a list of scalars",
		rules("join: {from: [name, name], to: title}"):                                              "name is listed twice",
		rules("join: {from: [name, size], to: title, separator: ''}"):                               "the separator is empty",
		rules("pairs: {from: tags, to: list, key: key, value: v}"):                                  "items must have key and v",
		rules("default: {path: size, value: many}"):                                                 `"many" does not fit the field`,
		rules("default: {path: tier, value: c}"):                                                    `allows only "a", "b", and not "c"`,
		rules("default: {path: size}"):                                                              "has no default for spec.size; add value",
		rules("copy: {from: block, to: title}"):                                                     "cannot become spec.title (string)",
		rules("copy: {from: spec.name, to: status.name}"):                                           "written separately",
		rules("union: {from: [name, size], to: title}"):                                             "must have one type",
		rules("cel: {path: name, up: self + 1, down: self}"):                                        "up: ",
		rules("cel: {path: name, up: self, down: size(self)}"):                                      "down: ",
		rules("cel: {up: {title: self.nme}, down: {}}"):                                             "up.title: ",
		rules("cel: {up: {name: self.name}, down: {}}"):                                             "down needs an expression for it too",
		rules("cel: {path: name, up: {name: self}, down: self}"):                                    "both up and down",
		rules("move: {from: 'window[0].day', to: day}", "move: {from: 'window[0].day', to: title}"): "copy it from there",
		rules("move: {from: block, to: net.block}", "move: {from: net.block.b, to: title}"):         `after the rules before this one, has no field net.block.b; the nearest is "net.block.a"`,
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
