package migration_test

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

const stepsPage = "docs/steps.md"

// pageExample is a YAML block of the page, which describes these keys.
type pageExample struct {
	V1beta1, V1beta2         map[string]testkit.Outline
	Rules                    []testkit.Object
	Before, After, Preserved testkit.Object
	Warnings                 []string
}

func TestEachStepAndRuleHasAnExampleThatHolds(t *testing.T) {
	page := testkit.Read(t, testkit.Path(stepsPage))
	steps, rules := jsonFieldNames[conversion.Step](), jsonFieldNames[config.Rule]()
	rules = slices.AppendSeq(rules, maps.Keys(step.Rules))
	shownSteps, shownRules := map[string]bool{}, map[string]bool{}
	for _, section := range strings.Split(page, "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, block := range codeBlocks(section, "yaml") {
			var example pageExample
			if err := yaml.UnmarshalStrict([]byte(block), &example); err != nil {
				t.Fatalf("%s, under %s: %v", stepsPage, heading, err)
			}
			shownSteps[heading] = true
			for _, rule := range example.Rules {
				for name := range rule {
					shownRules[name] = true
				}
			}
			t.Run(heading, func(t *testing.T) {
				project := example.load(t)
				example.check(t, project)
				if slices.Contains(steps, heading) && !plansStep(t, project, heading) {
					t.Errorf("the example's plan has no %s step", heading)
				}
			})
		}
	}
	for _, name := range steps {
		if !shownSteps[name] || !strings.Contains(page, "\n| ["+name+"](") {
			t.Errorf("%s needs a row for the step %s, and an example under the heading \"## %[2]s\"", stepsPage, name)
		}
	}
	for _, name := range rules {
		if !shownRules[name] || !strings.Contains(page, "| `"+name+"` |") {
			t.Errorf("%s needs a row for the rule %s, and an example that has it", stepsPage, name)
		}
	}
}

func TestTheStepsPageShowsTheHookThatRuns(t *testing.T) {
	blocks := codeBlocks(testkit.Read(t, testkit.Path(stepsPage)), "go")
	if len(blocks) != 1 || !strings.Contains(testkit.Read(t, "steps_page_test.go"), blocks[0]) {
		t.Errorf("the Go code in %s is not this file's invertPublic: %s", stepsPage, blocks)
	}
}

func codeBlocks(text, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func jsonFieldNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = field.Name
		}
		if field.IsExported() && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func (e pageExample) load(t *testing.T) *migration.Project {
	t.Helper()
	settings := "packagingAddsConversion: true\n"
	if e.Rules != nil {
		settings += "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: " + testkit.JSON(t, e.Rules) + "}]"
	}
	dir := t.TempDir()
	project, err := migration.Load(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crd.json", testkit.CRDFromOutlines("Instance", e.V1beta1, e.V1beta2))},
		Config: testkit.Write(t, dir, "convgen.yaml", settings),
	})
	testkit.Must(t, err)
	return project
}

func (e pageExample) check(t *testing.T, project *migration.Project) {
	t.Helper()
	var warnings []string
	for _, change := range project.Changes() {
		if change.Warning != "" {
			warnings = append(warnings, change.Path)
		}
	}
	if diff := cmp.Diff(e.Warnings, warnings); diff != "" {
		t.Errorf("warnings (-page +got):\n%s", diff)
	}
	hooks := conversion.WithHooks(invertPublic)
	convert := func(object testkit.Object, to string) testkit.Object {
		converted, err := project.Converter().Convert([]byte(testkit.JSON(t, object)), to, hooks)
		testkit.Must(t, err)
		return testkit.Decode(t, string(converted))
	}
	before := pageObject(t, "v1beta1", e.Before)
	after := convert(before, "v1beta2")
	shown, preserved := splitAnnotation(t, after)
	if diff := cmp.Diff(pageObject(t, "v1beta2", e.After), shown); diff != "" {
		t.Errorf("after (-page +got):\n%s", diff)
	}
	if got := testkit.JSON(t, preserved["v1beta1>v1beta2"]); got != testkit.JSON(t, e.Preserved) {
		t.Errorf("preserved is %s, and the page has %s", got, testkit.JSON(t, e.Preserved))
	}
	back, _ := splitAnnotation(t, convert(after, "v1beta1"))
	if diff := cmp.Diff(before, back); diff != "" {
		t.Errorf("the way back (-before +got):\n%s", diff)
	}
}

// pageObject adds what the page leaves out. The annotation is there so that metadata is, with or without convgen's.
func pageObject(t *testing.T, version string, shown testkit.Object) testkit.Object {
	t.Helper()
	whole := testkit.Object{
		"apiVersion": testkit.Group + "/" + version, "kind": "Instance",
		"metadata": testkit.Object{"annotations": testkit.Object{"team": "shop"}},
	}
	return testkit.Decode(t, testkit.JSON(t, testkit.Patched(whole, shown)))
}

// splitAnnotation returns an object without convgen's annotation, and the annotation's content.
func splitAnnotation(t *testing.T, object testkit.Object) (rest, preserved testkit.Object) {
	t.Helper()
	metadata, _ := object["metadata"].(testkit.Object)
	annotations, _ := metadata["annotations"].(testkit.Object)
	if text, ok := annotations[record.Key].(string); ok {
		preserved = testkit.Decode(t, text)
	}
	removal := testkit.Object{"metadata": testkit.Object{"annotations": testkit.Object{record.Key: nil}}}
	return testkit.Patched(object, removal), preserved
}

func plansStep(t *testing.T, project *migration.Project, name string) bool {
	t.Helper()
	plan, err := project.Converter().Plan(testkit.Group, "Instance")
	testkit.Must(t, err)
	return slices.ContainsFunc(slices.Concat(plan.Hops[0].Steps, plan.Hops[0].AllSteps()), func(step conversion.Step) bool {
		return testkit.Decode(t, testkit.JSON(t, step))[name] != nil
	})
}

type oldInstance struct {
	Spec struct {
		ForProvider struct {
			Public *bool `json:"public,omitempty"`
		} `json:"forProvider"`
	} `json:"spec"`
}

type newInstance struct {
	Spec struct {
		ForProvider struct {
			Private *bool `json:"private,omitempty"`
		} `json:"forProvider"`
	} `json:"spec"`
}

var invertPublic = conversion.NewHook("Instance.demo.convgen.dev", "invertPublic",
	func(old *oldInstance, result *newInstance) error {
		result.Spec.ForProvider.Private = opposite(old.Spec.ForProvider.Public)
		return nil
	},
	func(current *newInstance, result *oldInstance) error {
		result.Spec.ForProvider.Public = opposite(current.Spec.ForProvider.Private)
		return nil
	})

func opposite(value *bool) *bool {
	if value == nil {
		return nil
	}
	return new(!*value)
}
