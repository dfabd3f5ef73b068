package terraform

import (
	"strings"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/google/go-cmp/cmp"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/immutable"
)

const (
	serverResource = "cloud_compute_server"
	serverKind     = "Server.compute.cloud.upbound.io"
)

// upjetConfig configures one resource from its block in Terraform's JSON schema, given as YAML.
func upjetConfig(t *testing.T, block string, options ...config.ProviderOption) *config.Provider {
	t.Helper()
	block = strings.ReplaceAll(block, "TEXT", "{type: string, optional: true}")
	schema, err := yaml.YAMLToJSON([]byte(`{format_version: "1.0", provider_schemas: {cloud: {resource_schemas: {` + serverResource + `: {block: ` + block + `}}}}}`))
	testkit.Must(t, err)
	return config.NewProvider(schema, "cloud", testkit.ModulePath, nil, append(options, config.WithSchemaTraversers(&config.SingletonListEmbedder{}))...)
}

func wantFields(t *testing.T, got immutable.Fields, paths ...string) {
	t.Helper()
	want := immutable.Fields{}
	if len(paths) > 0 {
		want[serverKind] = paths
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryScopeHasItsKinds(t *testing.T) {
	const block = `{attributes: {zone_id: TEXT}}`
	namespaced := upjetConfig(t, block, config.WithRootGroup("cloud.m.upbound.io"))
	namespaced.Resources[serverResource].ShortGroup = ""
	namespaced.Resources[serverResource].Kind = "Machine"

	result, err := Read(t.Context(), Provider{SDK: sdkProvider()}, upjetConfig(t, block), namespaced)
	testkit.Must(t, err)
	want := immutable.Fields{serverKind: {"zoneId"}, "Machine.cloud.m.upbound.io": {"zoneId"}}
	if diff := cmp.Diff(want, result.Immutable); diff != "" {
		t.Error(diff)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	fromJSON := upjetConfig(t, sdkBlock)
	providerFromJSON := &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{serverResource: fromJSON.Resources[serverResource].TerraformResource}}
	badMarker := upjetConfig(t, `{attributes: {zone_id: {type: string, optional: true, description: "+upjet:crd:field:Nonsense"}}}`)
	for name, test := range map[string]struct {
		source  Provider
		configs []*config.Provider
		want    string
	}{
		"only JSON":            {Provider{}, []*config.Provider{fromJSON}, serverResource + ": its schema came from JSON"},
		"a provider from JSON": {Provider{SDK: providerFromJSON}, []*config.Provider{fromJSON}, "came from JSON"},
		"another provider":     {Provider{SDK: &sdk.Provider{}}, []*config.Provider{fromJSON}, serverResource + ": the Terraform provider has no such resource"},
		"no config":            {Provider{SDK: sdkProvider()}, nil, "an upjet config is missing"},
		"a nil config":         {Provider{SDK: sdkProvider()}, []*config.Provider{fromJSON, nil}, "an upjet config is missing"},
		"no schema":            {Provider{SDK: sdkProvider()}, []*config.Provider{{Resources: map[string]*config.Resource{serverResource: {}}}}, "config.NewProvider"},
		"a bad marker":         {Provider{SDK: sdkProvider()}, []*config.Provider{badMarker}, "the description of zone_id"},
		"a failing resource":   {Provider{Framework: frameworkProvider{server: frameworkServer{failure: "out of ink"}}}, []*config.Provider{fromJSON}, "out of ink"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read(t.Context(), test.source, test.configs...)
			if err == nil {
				t.Fatal("got no error")
			}
			testkit.Contains(t, err.Error(), test.want)
		})
	}
}
