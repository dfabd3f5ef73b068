package upjet_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config"
	ujcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/resource"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	apis "github.com/convgen/convgen/examples/upjet/apis/cluster"
	"github.com/convgen/convgen/examples/upjet/cloud"
	"github.com/convgen/convgen/examples/upjet/config"
	"github.com/convgen/convgen/internal/testkit"
)

const observedGroup = "cloud.loopback.convgen.dev"

// observer is one of upjet's clients, on a cloud of its own.
type observer struct {
	t        *testing.T
	kind     string
	resource *ujconfig.Resource
	scheme   *runtime.Scheme
	cloud    cloud.Server
	url      string
}

func newObserver(t *testing.T, kind, terraformName string) *observer {
	provider, _, err := config.Providers(t.Context())
	testkit.Must(t, err)
	o := &observer{t: t, kind: kind, resource: provider.Resources[terraformName], scheme: runtime.NewScheme()}
	testkit.Must(t, apis.AddToScheme(o.scheme))
	server := httptest.NewServer(&o.cloud)
	t.Cleanup(server.Close)
	o.url = server.URL
	return o
}

// observe returns the object as a provider that has just started leaves it, and what that finds to differ.
// The Framework client does not say where.
func (o *observer) observe(given object) (after object, differences []string) {
	t := o.t
	typed, err := o.scheme.New((&unstructured.Unstructured{Object: given}).GroupVersionKind())
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal([]byte(testkit.JSON(t, given)), typed))
	mg := typed.(resource.Terraformed)

	var diff *sdk.InstanceDiff // upjet takes what it ignores out of this
	o.resource.TerraformCustomDiff = func(
		d *sdk.InstanceDiff, _ *sdk.InstanceState, _ *sdk.ResourceConfig,
	) (*sdk.InstanceDiff, error) {
		diff = d
		return d, nil
	}
	external, err := o.connector().Connect(t.Context(), mg)
	testkit.Must(t, err)
	seen, err := external.Observe(t.Context(), mg)
	if err != nil || !seen.ResourceExists {
		t.Fatalf("upjet does not find %s: %v", testkit.JSON(t, given), err)
	}
	if diff != nil {
		for key, change := range diff.Attributes {
			if change.Old != change.New || change.NewRemoved {
				differences = append(differences, fmt.Sprintf("%s: %q to %q", key, change.Old, change.New))
			}
		}
	}
	if !seen.ResourceUpToDate {
		differences = append(differences, "not up to date")
	}
	return testkit.Decode(t, testkit.JSON(t, mg)), differences
}

func (o *observer) connector() managed.ExternalConnector {
	log, setup := logging.NewNopLogger(), config.Setup(o.url)
	store := ujcontroller.NewOperationStore(log)
	if o.resource.ShouldUseTerraformPluginFrameworkClient() {
		return ujcontroller.NewTerraformPluginFrameworkConnector(nil, setup, o.resource, store,
			ujcontroller.WithTerraformPluginFrameworkLogger(log),
			ujcontroller.WithTerraformPluginFrameworkManagementPolicies(true))
	}
	return ujcontroller.NewTerraformPluginSDKConnector(nil, setup, o.resource, store,
		ujcontroller.WithTerraformPluginSDKLogger(log), ujcontroller.WithTerraformPluginSDKManagementPolicies(true))
}

// sample is a manifest in v1beta1, its live object, and the differences that upjet finds before any move.
type sample struct {
	name           string
	manifest, live object
	differences    []string
}

// adopt stores a resource, and lets upjet observe a manifest for it. The state has only what is never read back.
func (o *observer) adopt(name string, stored, spec, state object) sample {
	o.cloud.Set(name, json.RawMessage(testkit.JSON(o.t, stored)))
	s := sample{name: name, manifest: object{
		"apiVersion": observedGroup + "/v1beta1", "kind": o.kind, "spec": spec,
		"metadata": object{"name": name, "annotations": object{"crossplane.io/external-name": name}},
	}}
	state["id"] = name
	s.live, _ = o.observe(o.patched(s.manifest, object{"status": object{"atProvider": state}}))
	s.live, s.differences = o.observe(s.live) // late initialization is over now
	return s
}

func (o *observer) patched(base, patch object) object {
	clone := func(value object) object { return testkit.Decode(o.t, testkit.JSON(o.t, value)) }
	return testkit.Patched(clone(base), clone(patch))
}

// gained returns the differences that upjet finds in an object, and did not in the sample.
func (o *observer) gained(s sample, changed object) []string {
	_, differences := o.observe(changed)
	return slices.DeleteFunc(differences, func(d string) bool { return slices.Contains(s.differences, d) })
}
