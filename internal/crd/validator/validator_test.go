package validator

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

const widget = `
type: object
properties:
  spec:
    type: object
    x-kubernetes-validations: [{rule: "!has(self.low) || self.low <= self.size", message: low is above size}]
    properties:
      size: {type: integer, maximum: 10, default: 3}
      low: {type: integer}
      tier: {type: string, enum: [a, b]}
      zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}
      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
`

func withSpec(t *testing.T, spec string) (object Object) {
	testkit.Must(t, utilyaml.Unmarshal([]byte("spec: "+spec), &object))
	return object
}

func newWidget(t *testing.T) *Validator {
	schema := new(apiextensionsv1.JSONSchemaProps)
	testkit.Must(t, utilyaml.Unmarshal([]byte(widget), schema))
	v, err := New(schema)
	testkit.Must(t, err)
	return v
}

func TestReadPrunesAndDefaultsACopy(t *testing.T) {
	given := withSpec(t, "{other: 1, low: null}")
	want := Result{Object: withSpec(t, "{size: 3}"), Pruned: []string{"spec.other"}}
	if diff := cmp.Diff(want, newWidget(t).Read(given)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(withSpec(t, "{other: 1, low: null}"), given); diff != "" {
		t.Errorf("the input changed: %s", diff)
	}
}

func TestRequests(t *testing.T) {
	v := newWidget(t)
	for name, c := range map[string]struct {
		stored, spec, rejected string
		rulesSkipped           bool
	}{
		"valid":                        {spec: "{size: 10, zone: a}"},
		"a bound":                      {spec: "{size: 11}", rejected: "spec.size"},
		"a rule sees the default":      {spec: "{low: 4}", rejected: "spec"},
		"a set":                        {spec: "{tags: [a, a]}", rejected: "spec.tags[1]"},
		"an enum comes before rules":   {spec: "{tier: c, low: 4}", rejected: "spec.tier", rulesSkipped: true},
		"a transition rule":            {stored: "{zone: a}", spec: "{zone: b}", rejected: "spec.zone"},
		"ratcheting spares a bound":    {stored: "{size: 11}", spec: "{size: 11, zone: a}"},
		"ratcheting spares a set":      {stored: "{tags: [a, a]}", spec: "{tags: [a, a, b]}"},
		"a changed value is validated": {stored: "{size: 11}", spec: "{size: 12}", rejected: "spec.size"},
	} {
		t.Run(name, func(t *testing.T) {
			result := v.Create(withSpec(t, c.spec))
			if c.stored != "" {
				result = v.Update(withSpec(t, c.stored), withSpec(t, c.spec))
			}
			var fields []string
			for _, err := range result.Errors {
				fields = append(fields, err.Field)
			}
			if strings.Join(fields, " ") != c.rejected || result.RulesSkipped != c.rulesSkipped {
				t.Errorf("errors are %v, and RulesSkipped is %v", result.Errors, result.RulesSkipped)
			}
		})
	}
}
