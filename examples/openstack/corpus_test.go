package openstack

import (
	"maps"
	"slices"
	"testing"

	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/examples/internal/schemajson"
	"github.com/convgen/convgen/examples/openstack/config"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/immutable"
	"github.com/convgen/convgen/pkg/immutable/terraform"
)

func TestImmutableFieldsAgreeWithAListMadeElsewhere(t *testing.T) {
	// Read off the resource's ForceNew fields by hand.
	keypair := []string{"name", "publicKey", "region", "userId", "valueSpecs"}
	compareImmutable(t, immutable.Fields{
		"KeypairV2.compute.openstack.crossplane.io":   keypair,
		"KeypairV2.compute.openstack.m.crossplane.io": keypair,
	}, "openstack_compute_keypair_v2")

	testkit.WithCorpus(t, "openstack", func(t *testing.T, corpus string) {
		var want immutable.Fields
		testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, corpus, "immutable.yaml")), &want))
		var resourceOfKind map[string]string
		testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, corpus, "terraform-resources.yaml")), &resourceOfKind))
		conditional := compareImmutable(t, want, slices.Collect(maps.Values(resourceOfKind))...)

		// The instance's CustomizeDiff forces its flavor. No other forces anything.
		instance := conditional["InstanceV2.compute.openstack.crossplane.io"]
		for _, path := range []string{"flavorId", "flavorName", "network.#"} {
			if !slices.Contains(instance, path) {
				t.Errorf("%s is not among the instance's conditional fields: %v", path, instance)
			}
		}
	})
}

func compareImmutable(t *testing.T, want immutable.Fields, resources ...string) (conditional immutable.Fields) {
	t.Helper()
	var included []string
	for _, resource := range resources {
		included = append(included, "^"+resource+"$")
	}
	included = slices.Compact(slices.Sorted(slices.Values(included)))

	// The corpus's provider generates from JSON, embeds singleton lists and keeps upjet's names.
	schema, err := schemajson.Marshal(t.Context(), "openstack", config.Terraform().GRPCProvider())
	testkit.Must(t, err)
	scope := func(rootGroup string) *upjetconfig.Provider {
		return upjetconfig.NewProvider(schema, "openstack", testkit.ModulePath, nil,
			upjetconfig.WithRootGroup(rootGroup),
			upjetconfig.WithIncludeList(included),
			upjetconfig.WithSchemaTraversers(&upjetconfig.SingletonListEmbedder{}),
			upjetconfig.WithDefaultResourceOptions(func(r *upjetconfig.Resource) { r.ExternalName = upjetconfig.IdentifierFromProvider }))
	}
	found, err := terraform.Read(t.Context(), terraform.Provider{SDK: config.Terraform()}, scope("openstack.crossplane.io"), scope("openstack.m.crossplane.io"))
	testkit.Must(t, err)

	leaves := 0
	for _, paths := range found.Immutable {
		leaves += len(paths)
	}
	t.Logf("%d immutable leaves in %d kinds, from %d resources", leaves, len(found.Immutable), len(included))
	if diff := cmp.Diff(want, found.Immutable, cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
		t.Errorf("-corpus +found:\n%s", diff)
	}
	if len(found.Undetermined) > 0 {
		t.Errorf("undetermined: %v", found.Undetermined)
	}
	return found.Conditional
}
