package compat

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/cel/environment"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/testkit"
)

var pairs = flag.Int("pairs", 250, "how many random schemas the property test edits")

// release is a CRD whose one version has the schema as its spec.
type release struct {
	*apiextensionsv1.CustomResourceDefinition
	*validator.Validator
}

func newRelease(t testing.TB, spec string) (r release, refused error) {
	testkit.Must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(`{"metadata": {"name": "things.example.org"},
		"spec": {"group": "example.org", "scope": "Cluster", "names": {"plural": "things", "kind": "Thing"}, "versions": [
		{"name": "v1", "served": true, "storage": true,
		 "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": `+spec+`}}}}]}}`), &r.CustomResourceDefinition))
	root, internal := r.Spec.Versions[0].Schema.OpenAPIV3Schema, new(apiextensions.JSONSchemaProps)
	testkit.Must(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(root, internal, nil))
	s, err := structural.NewStructural(internal)
	if err != nil {
		return r, err
	}
	errs := structural.ValidateStructural(nil, s)
	if len(errs) == 0 {
		errs, err = defaulting.ValidateDefaults(context.Background(), nil, s, true, true)
	}
	if err = errors.Join(err, errs.ToAggregate()); err != nil {
		return r, err
	}
	(&structural.Visitor{Structural: func(s *structural.Structural) bool {
		err = errors.Join(err, refusal(s))
		return false
	}}).Visit(s)
	r.Validator, refused = validator.New(root)
	return r, errors.Join(err, refused)
}

// refusal has the API server's other checks that random schemas fail. Its whole validation of a CRD links its clients.
func refusal(s *structural.Structural) error {
	isScalar := func(s structural.Structural) bool {
		return s.Type != "" && s.Type != "array" && s.Type != "object" && !s.Nullable
	}
	if s.XListType != nil && (s.Items == nil || s.Items.Nullable || *s.XListType == "set" && !isScalar(*s.Items)) ||
		s.XListMapKeys != nil && s.XListType == nil || s.XListType != nil && *s.XListType == "map" && s.XListMapKeys == nil ||
		slices.ContainsFunc(s.XListMapKeys, func(key string) bool { return !isScalar(s.Items.Properties[key]) }) {
		return errors.New("the list's type does not fit its items")
	}
	if s.Type != "" && (s.XIntOrString || s.Type != "object" && (s.Properties != nil || s.AdditionalProperties != nil) || s.Type != "array" && s.Items != nil) {
		return errors.New("the type does not fit")
	}
	compiled, err := cel.Compile(s, model.SchemaDeclType(s, false), math.MaxUint32,
		environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.NewExpressionsEnvLoader())
	for _, rule := range compiled {
		if rule.Error != nil {
			err = rule.Error
		}
	}
	return err
}

func (r release) changesTo(t testing.TB, next release) []Change {
	changes, err := Releases(r.CustomResourceDefinition, &r.Spec.Versions[0], &next.Spec.Versions[0])
	testkit.Must(t, err)
	return changes
}

// fate is "invalid" for a request that the old release refuses, and "" for one that nothing happens to.
func fate(old, next release, stored, value object) string {
	before, after := old.Create(value), next.Create(value)
	if stored != nil {
		before, after = old.Update(stored, value), next.Update(stored, value)
	}
	switch {
	case before.Errors != nil || before.Pruned != nil || stored != nil && old.Create(stored).Errors != nil:
		return "invalid"
	case after.Errors != nil:
		return "rejected"
	case !reflect.DeepEqual(before.Object, old.Read(after.Object).Object) || !holds(after.Object, before.Object):
		return "changed" // by more than a new field's default
	}
	return ""
}

func holds(whole, part any) bool {
	switch part := part.(type) {
	case object:
		fields, ok := whole.(object)
		for name, value := range part {
			inner, isSet := fields[name]
			ok = ok && isSet && holds(inner, value)
		}
		return ok
	case []any:
		items, ok := whole.([]any)
		return ok && slices.EqualFunc(items, part, holds)
	}
	return reflect.DeepEqual(whole, part)
}

func checkWitness(t *testing.T, old, next release, w *Witness) {
	t.Helper()
	var stored, value object
	testkit.Must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(w.Object), &value))
	if w.Update != "" {
		stored, value = value, nil
		testkit.Must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(w.Update), &value))
	}
	if got := fate(old, next, stored, value); got == "" || got == "invalid" || (w.Result == "rejected") != (got == "rejected") {
		t.Errorf("the witness %+v is %q", w, got)
	}
}

func TestEveryBreakIsReportedAndEveryWitnessIsReal(t *testing.T) {
	counts := map[string]int{}
	for seed := uint64(0); counts["pairs"] < *pairs && !t.Failed(); seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 14))}
		before := g.schema(2)
		after := runtime.DeepCopyJSON(before)
		for range 1 + g.IntN(5)/4 {
			g.edit(after)
		}
		old, oldErr := newRelease(t, asJSON(before))
		next, nextErr := newRelease(t, asJSON(after))
		if oldErr != nil || nextErr != nil || asJSON(before) == asJSON(after) {
			continue
		}
		breaks, witnessed := false, false
		for _, change := range old.changesTo(t, next) {
			breaks, witnessed = breaks || change.Breaking, witnessed || change.Witness != nil
			if change.Witness != nil {
				checkWitness(t, old, next, change.Witness)
			}
		}
		revealed := ""
		if !witnessed {
			revealed = reveal(g, before, old, next)
		}
		switch counts["pairs"]++; {
		case witnessed:
			counts["breaking, with a witness"]++
		case breaks && revealed != "":
			counts["breaking, with no witness though there is one"]++
		case breaks:
			counts["breaking, and random objects show nothing"]++
		case revealed != "":
			t.Errorf("nothing is reported, but %s", revealed)
		default:
			counts["safe"]++
		}
		if t.Failed() || testing.Verbose() && breaks && !witnessed {
			t.Logf("seed %d: %s\nbefore %s\nafter  %s", seed, revealed, asJSON(before), asJSON(after))
		}
	}
	t.Log(counts)
	if counts["safe"] < *pairs/5 || counts["breaking, with a witness"] < *pairs/3 {
		t.Errorf("too few are proven safe or have a witness: %v", counts)
	}
}

func reveal(g generator, schema object, old, next release) string {
	var valid []object
	for range 150 {
		value := object{"apiVersion": "example.org/v1", "kind": "Thing", "metadata": object{"name": "a"}}
		if !g.chance(20) {
			value["spec"] = g.value(schema)
		}
		result := fate(old, next, nil, value)
		if result == "" && valid != nil {
			stored := pick(g.Rand, valid)
			if updated := fate(old, next, stored, value); updated == "rejected" {
				return "the update of " + asJSON(stored["spec"]) + " to " + asJSON(value["spec"]) + " is rejected"
			}
		}
		if result == "" {
			valid = append(valid, value)
		} else if result != "invalid" {
			return asJSON(value["spec"]) + " is " + result
		}
	}
	return ""
}
