package manifest

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// constrain gives some of a schema's fields a default, or a limit that random values can miss.
func constrain(random *rand.Rand, props *apiextensionsv1.JSONSchemaProps) {
	if props.Items != nil {
		constrain(random, props.Items.Schema)
	}
	if props.AdditionalProperties != nil {
		constrain(random, props.AdditionalProperties.Schema)
	}
	for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
		field := props.Properties[name]
		if strings.HasPrefix(name, "managementPolic") || field.Default != nil || field.Enum != nil {
			continue
		}
		constrain(random, &field)
		samples := map[string][]string{"string": {`"a"`, `"7"`}, "integer": {"1", "2"}, "number": {"1", "2"},
			"boolean": {"true", "false"}, "object": {"{}", "{}"}}[field.Type]
		switch choice := random.IntN(60); {
		case choice < 3 && samples != nil && field.Required == nil && (field.Type != "string" || field.Format == ""):
			field.Default = &apiextensionsv1.JSON{Raw: []byte(samples[random.IntN(2)])}
		case choice == 3:
			props.Required = append(props.Required, name)
		case choice == 4:
			props.XValidations = append(props.XValidations, apiextensionsv1.ValidationRule{Rule: "!has(self." + name + ")"})
		case choice < 8 && field.Type == "string":
			field.MaxLength = new(int64(2))
		case choice < 8 && field.Type == "array":
			field.MinItems = new(int64(2))
		case choice < 8 && (field.Type == "integer" || field.Type == "number"):
			field.Maximum = new(5.0)
		}
		props.Properties[name] = field
	}
}

func constrainedSubject(t *testing.T, seed uint64) subject {
	text, entries := testkit.RandomKind("Thing", seed)
	var definition apiextensionsv1.CustomResourceDefinition
	testkit.Must(t, json.Unmarshal([]byte(text), &definition))
	random := rand.New(rand.NewPCG(seed, 3))
	for _, version := range definition.Spec.Versions {
		spec := version.Schema.OpenAPIV3Schema.Properties["spec"]
		constrain(random, &spec)
		version.Schema.OpenAPIV3Schema.Properties["spec"] = spec
	}
	return newSubject(t, open(t, "kinds:\n"+entries, testkit.JSON(t, definition)), "Thing", seed, 12)
}

func TestWhatIsWrittenIsAcceptedAndMeansTheSame(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(*randomKinds / 2) {
		s := constrainedSubject(t, seed)
		for _, object := range s.objects {
			file := migrateText(t, s.catalog, toYAML(t, object), Options{AllowLoss: true})
			has := func(code finding.Code, part string) bool {
				return slices.ContainsFunc(finding.Of(file), func(f finding.Finding) bool {
					return f.Code == code && strings.Contains(f.Problem, part)
				})
			}
			wasValid := len(s.oldest.Create(decode(t, object)).Errors) == 0
			if !file.Changes() {
				if wasValid && has(finding.ObjectRejected, "") {
					counts["rejected"]++
				}
				continue
			}
			migrated := objectsIn(t, file.After)[0]
			switch result := s.target.Create(decode(t, migrated)); {
			case len(result.Errors)+len(result.Pruned) == 0:
				counts["accepted"]++
			case wasValid || !has(finding.ObjectRejected, "") && !has(finding.NotValidated, ""):
				t.Fatalf("kind %d: %v %v\n%s\n=>\n%s", seed, result.Errors, result.Pruned, file.Before, file.After)
			}
			if has(finding.DefaultDiffers, "has no such field") {
				continue // the warning says that it gains a value
			}
			if has(finding.DefaultDiffers, "written out") {
				counts["pinned"]++
			}
			got, want := read(t, s.target, migrated), s.convert(t, read(t, s.oldest, object))
			for _, each := range []*jsontree.Node{got, want} {
				if policiesPath.In(each).Canonical() == `["*"]` { // the same as none
					each.Get("spec").Set("managementPolicies", nil)
				}
			}
			if err := testkit.MigratedAsConverted(got, want); err != nil {
				t.Fatalf("kind %d: %v\n%v\n%s\n=>\n%s", seed, err, file.Warnings, file.Before, file.After)
			}
		}
	}
	t.Log(counts)
	for _, outcome := range []string{"accepted", "rejected", "pinned"} {
		if counts[outcome] < *randomKinds/10 {
			t.Errorf("too few objects were %s to show anything", outcome)
		}
	}
}
