package bumped

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/bump"
)

type definition = apiextensionsv1.CustomResourceDefinition

// server returns a CRD whose zone and disk.type are immutable, after an edit to the schema of its spec.
func server(t *testing.T, edit func(spec *apiextensionsv1.JSONSchemaProps)) *definition {
	t.Helper()
	const fields = "{zone: str, name: str, disk: {type: str, label: str}}"
	crd := &definition{}
	text := testkit.CRD(t, "Server", "{for: "+fields+", init: "+fields+"}")
	testkit.Must(t, json.Unmarshal([]byte(text), crd))
	root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	spec := root.Properties["spec"]
	edit(&spec)
	root.Properties["spec"] = spec
	return crd
}

// bumped returns the CRD with its next version, and bump's warnings or its refusal.
func bumped(t *testing.T, crd *definition) (*definition, []string, error) {
	t.Helper()
	dir := t.TempDir()
	file := testkit.Write(t, dir, "crd.json", testkit.JSON(t, crd))
	decision, err := bump.Decide(bump.Options{
		CRDs:      []string{file},
		Immutable: testkit.Write(t, dir, "immutable.yaml", "Server.demo.convgen.dev: [zone, disk.type]"),
		Lock:      filepath.Join(dir, "convgen.lock"),
	})
	if err != nil {
		return nil, nil, err
	}
	testkit.Must(t, decision.Write())
	result := &definition{}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, file)), result))
	return result, decision.Warnings, nil
}

// validators checks a CRD as the API server does, and returns for each version whether its rules accept an object.
func validators(t *testing.T, crd *definition) (accepts []func(object string) bool) {
	t.Helper()
	crd = crd.DeepCopy()
	crd.Spec.Conversion = nil // Crossplane completes it
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	internal := &apiextensions.CustomResourceDefinition{}
	testkit.Must(t, apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(
		crd, internal, nil))
	testkit.Must(t, validation.ValidateCustomResourceDefinition(t.Context(), internal).ToAggregate())
	for _, version := range crd.Spec.Versions {
		props, err := apiextensions.GetSchemaForVersion(internal, version.Name)
		testkit.Must(t, err)
		schema, err := structural.NewStructural(props.OpenAPIV3Schema)
		testkit.Must(t, err)
		validator := cel.NewValidator(schema, true, celconfig.PerCallLimit)
		accepts = append(accepts, func(object string) bool {
			problems, _ := validator.Validate(t.Context(), nil, schema, testkit.Decode(t, object), nil,
				celconfig.RuntimeCELCostBudget)
			return len(problems) == 0
		})
	}
	return accepts
}

// randomRule guards each selection, as a rule that works must.
func randomRule(r *rand.Rand, depth int) string {
	if depth > 0 {
		a, b := randomRule(r, depth-1), randomRule(r, r.IntN(depth))
		forms := []string{"(%s || %s)", "(%s && %s)", "(!%s || %s)", "(%s != %s)", "(%[1]s ? %[2]s : !%[2]s)",
			"[%s, %s].exists_one(x, x)", "((%s ? 1 : 0) + (%s ? 1 : 0) == 1)"}
		return fmt.Sprintf(forms[r.IntN(len(forms))], a, b)
	}
	tests := []string{
		"has(@.zone)", "has(@.zone)", "has(@.name)", "has(@.disk)", "(has(@.disk) && has(@.disk.type))",
		"@.?disk.?type.hasValue()", "(@.?name.orValue('') == 'a')", "(@.?zone.orValue('') == 'a')",
	}
	blocks := []string{"#F", "#I", "(#F || #I)", "(#I || #F)", "(#F || #I)"}
	test := tests[r.IntN(len(tests))]
	return strings.NewReplacer(
		"#F", strings.ReplaceAll(test, "@", "self.forProvider"),
		"#I", "(has(self.initProvider) && "+strings.ReplaceAll(test, "@", "self.initProvider")+")",
	).Replace(blocks[r.IntN(len(blocks))])
}

type sample struct {
	object string
	// moves says that initProvider has a removed field, and inBoth that forProvider has one of those too.
	moves, inBoth bool
}

// samples has every combination of set fields.
func samples() (all []sample) {
	var blocks []string
	for _, zone := range []string{"", `"zone":"a",`} {
		for _, name := range []string{"", `"name":"a",`} {
			for _, disk := range []string{"", `"disk":{}`, `"disk":{"type":"a"}`} {
				blocks = append(blocks, "{"+strings.TrimSuffix(zone+name+disk, ",")+"}")
			}
		}
	}
	const object = `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Server","metadata":{"name":"a"},"spec":{%s}}`
	for _, forProvider := range blocks {
		all = append(all, sample{object: fmt.Sprintf(object, `"forProvider":`+forProvider)})
		for _, initProvider := range blocks {
			s := sample{object: fmt.Sprintf(object, `"forProvider":`+forProvider+`,"initProvider":`+initProvider)}
			for _, field := range []string{"zone", "type"} {
				if strings.Contains(initProvider, field) {
					s.moves, s.inBoth = true, s.inBoth || strings.Contains(forProvider, field)
				}
			}
			all = append(all, s)
		}
	}
	return all
}

func TestARuleThatBumpCarriesOverJudgesConvertedObjectsAlike(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 200 {
		rule := randomRule(random, random.IntN(3))
		t.Run("", func(t *testing.T) { counts[checkRule(t, rule)]++ })
	}
	t.Log(counts)
	for _, outcome := range []string{"refused", "warned", "kept", "edited"} {
		if counts[outcome] < 5 {
			t.Errorf("only %d rules were %s", counts[outcome], outcome)
		}
	}
}

func checkRule(t *testing.T, rule string) (outcome string) {
	t.Helper()
	crd, warnings, err := bumped(t, server(t, func(spec *apiextensionsv1.JSONSchemaProps) {
		spec.XValidations = apiextensionsv1.ValidationRules{{Rule: rule, FieldPath: ".initProvider.zone"}}
	}))
	if err != nil {
		testkit.Contains(t, err.Error(), rule, "cannot be carried over")
		return "refused"
	}
	accepts := validators(t, crd)
	project, err := migration.FromDefinitions([]*definition{crd}, "")
	testkit.Must(t, err)
	carried := crd.Spec.Versions[1].Schema.OpenAPIV3Schema.Properties["spec"].XValidations
	edited := len(carried) == 0 || carried[0].Rule != rule
	for _, s := range samples() {
		converted, err := project.Converter().Convert([]byte(s.object), "v1beta2")
		testkit.Must(t, err)
		was, is := accepts[0](s.object), accepts[1](string(converted))
		switch {
		case was == is:
		case was && s.moves && warnings != nil && !edited: // bump has said so
		case is && s.moves && (s.inBoth || !edited): // one value is left, or it is now where the rule wants it
		default:
			t.Fatalf("%s\nbecomes %v\nvalid before: %v, after: %v: %s", rule, carried, was, is, s.object)
		}
	}
	switch {
	case edited:
		return "edited"
	case warnings != nil:
		return "warned"
	}
	return "kept"
}

func TestAMessageThatReachesARemovedFieldThroughAMacroGoes(t *testing.T) {
	for field, goes := range map[string]bool{"type": true, "label": false} {
		message := "self.initProvider.?disk.optMap(d, d." + field + ").orValue('')"
		crd, warnings, err := bumped(t, server(t, func(spec *apiextensionsv1.JSONSchemaProps) {
			spec.XValidations = apiextensionsv1.ValidationRules{{Rule: "true", MessageExpression: message}}
		}))
		testkit.Must(t, err)
		validators(t, crd)
		if (warnings != nil) != goes {
			t.Errorf("%s: bump says %q", message, warnings)
		}
	}
}

func TestBumpWarnsWhereAPartOfABlockMovesAndBreaksTheBlocksRule(t *testing.T) {
	crd, warnings, err := bumped(t, server(t, func(spec *apiextensionsv1.JSONSchemaProps) {
		for _, block := range []string{"forProvider", "initProvider"} {
			disk := spec.Properties[block].Properties["disk"]
			disk.XValidations = apiextensionsv1.ValidationRules{{Rule: "has(self.label)"}}
			spec.Properties[block].Properties["disk"] = disk
		}
	}))
	testkit.Must(t, err)
	project, err := migration.FromDefinitions([]*definition{crd}, "")
	testkit.Must(t, err)
	const object = `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Server","metadata":{"name":"a"},` +
		`"spec":{"forProvider":{},"initProvider":{"disk":{"type":"a","label":"a"}}}}`
	converted, err := project.Converter().Convert([]byte(object), "v1beta2")
	testkit.Must(t, err)
	if accepts := validators(t, crd); !accepts[0](object) || accepts[1](string(converted)) {
		t.Fatalf("the move was to break the rule: %s", converted)
	}
	testkit.Contains(t, strings.Join(warnings, "\n"), "on spec.forProvider.disk will also judge")
}
