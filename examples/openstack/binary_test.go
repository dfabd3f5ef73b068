package openstack

import (
	"maps"
	"os"
	"slices"
	"testing"

	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/convgen/convgen/examples/internal/schemajson"
	"github.com/convgen/convgen/examples/openstack/config"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/immutable"
	"github.com/convgen/convgen/pkg/immutable/terraform"
)

// This gives the figures in docs/immutable.md, which also says how to run it.
func TestTheBinaryAgainstTheLinkedProvider(t *testing.T) {
	if os.Getenv("CONVGEN_TERRAFORM_PROVIDER") == "" {
		t.Skip("CONVGEN_TERRAFORM_PROVIDER names no binary of the OpenStack provider")
	}
	schema, err := schemajson.Marshal(t.Context(), "openstack", config.Terraform().GRPCProvider())
	testkit.Must(t, err)
	scope := upjetconfig.NewProvider(schema, "openstack", testkit.ModulePath, nil,
		upjetconfig.WithDefaultResourceOptions(func(r *upjetconfig.Resource) {
			r.ExternalName, r.Kind = upjetconfig.IdentifierFromProvider, r.Name
		}))
	linked, err := terraform.Read(t.Context(), terraform.Provider{SDK: config.Terraform()}, scope)
	testkit.Must(t, err)
	asked, err := terraform.Find(t.Context(), scope)
	testkit.Must(t, err)

	flat := func(fields immutable.Fields) sets.Set[string] {
		all := sets.New[string]()
		for kind, paths := range fields {
			for _, path := range paths {
				all.Insert(kind + " " + path)
			}
		}
		return all
	}
	compare := func(name string, want, got sets.Set[string]) {
		missed, extra := sets.List(want.Difference(got)), sets.List(got.Difference(want))
		t.Logf("%s: %d agreed, %d missed %q, %d extra %q",
			name, len(want.Intersection(got)), len(missed), missed, len(extra), extra)
	}
	compare("immutable", flat(linked.Immutable), flat(asked.Immutable))
	compare("conditional", flat(linked.Conditional), flat(asked.Conditional))
	compare("normalized", flat(linked.Normalized), flat(asked.Normalized))
	t.Logf("%d resources, of which %d are undetermined", len(scope.Resources), len(asked.Undetermined))
	for _, kind := range slices.Sorted(maps.Keys(asked.Undetermined)) {
		t.Log(kind, asked.Undetermined[kind])
	}
	if wrong := flat(asked.Immutable).Difference(flat(linked.Immutable)); len(wrong) > 0 {
		t.Errorf("only the binary calls these immutable: %q", sets.List(wrong))
	}
	listed := flat(asked.Immutable).Union(flat(asked.Conditional))
	if missed := flat(linked.Immutable).Difference(listed); len(missed) > 0 {
		t.Errorf("the binary says that these update: %q", sets.List(missed))
	}
}
