package openstack

import (
	"encoding/json"
	"os"
	"testing"

	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/openstack/internal/conversions"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
)

// newObject leaves out the kind, as a client does.
func newObject(t *testing.T, kind schema.GroupVersionKind) resource.Terraformed {
	t.Helper()
	object, err := providerManager(t).GetScheme().New(kind)
	testkit.Must(t, err)
	return object.(resource.Terraformed)
}

func convertBySpoke(source, result resource.Terraformed) error {
	if spoke, ok := source.(crconversion.Convertible); ok {
		return spoke.ConvertTo(result.(crconversion.Hub))
	}
	return result.(crconversion.Convertible).ConvertFrom(source.(crconversion.Hub))
}

func encoded(t *testing.T, object resource.Terraformed) string {
	t.Helper()
	root, err := gojson.Encode(object)
	testkit.Must(t, err)
	return root.String()
}

func TestConvertToAndConvertFromAgreeWithTheEngine(t *testing.T) {
	crds, err := apiserver.LoadCRDs(os.DirFS("package/crds"), "*.yaml")
	testkit.Must(t, err)
	for _, crd := range crds {
		kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
		if !conversions.Converter().Converts(kind.Group, kind.Kind) {
			continue
		}
		checker, err := roundtrip.NewChecker(crd, conversions.Converter())
		testkit.Must(t, err)
		for run := range 50 {
			versions := []string{oldVersion, newVersion, oldVersion, newVersion}[run%2:][:3]
			source := newObject(t, kind.WithVersion(versions[0]))
			testkit.Must(t, json.Unmarshal(checker.RandomObject(versions[0], 0, run), source))
			for _, to := range versions[1:] {
				input, want, got := encoded(t, source), newObject(t, kind.WithVersion(to)), newObject(t, kind.WithVersion(to))
				output, err := conversions.Converter().Convert([]byte(input), to, conversion.ForAPIServer())
				testkit.Must(t, err)
				testkit.Must(t, json.Unmarshal(output, want))
				testkit.Must(t, convertBySpoke(source, got))
				if diff := cmp.Diff(encoded(t, want), encoded(t, got)) + cmp.Diff(input, encoded(t, source)); diff != "" {
					t.Fatalf("%s to %s:\n%s", input, to, diff)
				}
				source = got
			}
		}
	}
}

// JSON or upjet's RoundTrip on the way would allocate many times as often.
func TestConvertToRunsTheTypedFunctionAlone(t *testing.T) {
	kind := schema.ParseGroupKind(network + ".openstack.convgen.dev")
	source, result := newObject(t, kind.WithVersion(oldVersion)), newObject(t, kind.WithVersion(newVersion))
	const object = `{"metadata": {"uid": "1"}, "spec": {"initProvider": {"region": "a"}}}`
	testkit.Must(t, json.Unmarshal([]byte(object), source))
	allocations := func(convert func() error) float64 {
		return testing.AllocsPerRun(100, func() { testkit.Must(t, convert()) })
	}
	function := conversions.Converter().Function(source, result)
	alone := allocations(func() error { return function(source, result, conversion.ForAPIServer()) })
	bySpoke := allocations(func() error { return convertBySpoke(source, result) })
	byUpjet := allocations(func() error { return ujconversion.RoundTrip(result, source) })
	if bySpoke > 2*alone || byUpjet < 2*alone {
		t.Errorf("the function allocates %v times, ConvertTo %v, and upjet's RoundTrip %v", alone, bySpoke, byUpjet)
	}
}
