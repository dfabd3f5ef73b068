package terraform

import (
	"slices"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/internal/testkit"
)

type sdkFields = map[string]*sdk.Schema

func sdkProvider() *sdk.Provider {
	text := func() *sdk.Schema { return &sdk.Schema{Type: sdk.TypeString, Optional: true} }
	fixed := func() *sdk.Schema { return &sdk.Schema{Type: sdk.TypeString, Optional: true, ForceNew: true} }
	fields := sdkFields{
		"name":         fixed(),
		"zone_id":      fixed(),
		"size":         text(),
		"arn":          {Type: sdk.TypeString, Computed: true, ForceNew: true},
		"root_api_key": {Type: sdk.TypeString, Optional: true, ForceNew: true, Sensitive: true},
		"labels":       {Type: sdk.TypeMap, Optional: true, ForceNew: true},
		"groups":       {Type: sdk.TypeSet, Optional: true, ForceNew: true, Elem: &sdk.Schema{Type: sdk.TypeString}},
		"boot_disk": {Type: sdk.TypeList, Optional: true, MaxItems: 1, ForceNew: true, Elem: &sdk.Resource{
			Schema: sdkFields{"image": fixed(), "size": text()},
		}},
		"rule": {Type: sdk.TypeList, Optional: true, Elem: &sdk.Resource{Schema: sdkFields{
			"id":     fixed(),
			"port":   text(),
			"target": {Type: sdk.TypeList, Optional: true, MaxItems: 1, Elem: &sdk.Resource{Schema: sdkFields{"host": fixed()}}},
		}}},
	}
	return &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{
		serverResource: {ReadContext: sdk.NoopContext, SchemaFunc: func() sdkFields { return fields }},
	}}
}

const sdkBlock = `{
	attributes: {
		id: TEXT, name: TEXT, zone_id: TEXT, size: TEXT,
		arn: {type: string, computed: true},
		root_api_key: {type: string, optional: true, sensitive: true},
		labels: {type: [map, string], optional: true},
		groups: {type: [set, string], optional: true}},
	block_types: {
		boot_disk: {nesting_mode: list, max_items: 1, block: {attributes: {image: TEXT, size: TEXT}}},
		rule: {nesting_mode: list, block: {
			attributes: {id: TEXT, port: TEXT},
			block_types: {target: {nesting_mode: list, max_items: 1, block: {attributes: {host: TEXT}}}}}}}}`

// By default upjet leaves name out, since the external name gives it.
var sdkLeaves = []string{"bootDisk.image", "groups", "labels", "rootApiKeySecretRef", "rule[*].id", "rule[*].target.host", "zoneId"}

func TestForceNewBesideAConfigFromJSON(t *testing.T) {
	result, err := Read(t.Context(), Provider{SDK: sdkProvider()}, upjetConfig(t, sdkBlock))
	testkit.Must(t, err)
	wantFields(t, result.Immutable, sdkLeaves...)
	wantFields(t, result.Conditional, "bootDisk.#")
}

func TestForceNewInTheConfigsOwnProvider(t *testing.T) {
	result, err := Read(t.Context(), Provider{}, upjetConfig(t, sdkBlock,
		config.WithIncludeList(nil), config.WithTerraformPluginSDKIncludeList([]string{".+"}), config.WithTerraformProvider(sdkProvider())))
	testkit.Must(t, err)
	wantFields(t, result.Immutable, sdkLeaves...)
}

func TestRealResourceMayHaveNothingImmutable(t *testing.T) {
	source := sdkProvider()
	source.ResourcesMap[serverResource].SchemaFunc = func() sdkFields { return sdkFields{"size": {Type: sdk.TypeString, Optional: true}} }
	result, err := Read(t.Context(), Provider{SDK: source}, upjetConfig(t, sdkBlock))
	testkit.Must(t, err)
	wantFields(t, result.Immutable)
}

func TestConfigDecidesFieldsAndNames(t *testing.T) {
	describeZone := func(text string) func(*config.Resource) {
		return func(r *config.Resource) { r.TerraformResource.Schema["zone_id"].Description = text }
	}
	for name, test := range map[string]struct {
		configure   func(*config.Resource)
		gone, added string
	}{
		"name is a parameter": {func(r *config.Resource) { r.ExternalName = config.IdentifierFromProvider }, "", "name"},
		"omitted in a block":  {func(r *config.Resource) { r.ExternalName.OmittedFields = []string{"name", "rule.id"} }, "rule[*].id", ""},
		"moved to status":     {func(r *config.Resource) { config.MoveToStatus(r.TerraformResource, "boot_disk") }, "bootDisk.image", ""},
		"deleted":             {func(r *config.Resource) { delete(r.TerraformResource.Schema, "labels") }, "labels", ""},
		"made sensitive":      {func(r *config.Resource) { r.TerraformResource.Schema["groups"].Sensitive = true }, "groups", "groupsSecretRef"},
		"kept as a list":      {func(r *config.Resource) { r.RemoveSingletonListConversion("boot_disk") }, "bootDisk.image", "bootDisk[*].image"},
		"renamed by a marker": {describeZone("+upjet:crd:field:JSONTag=place,omitempty"), "zoneId", "place"},
		"hidden by a marker":  {describeZone("+upjet:crd:field:JSONTag=-"), "zoneId", ""},
	} {
		t.Run(name, func(t *testing.T) {
			scope := upjetConfig(t, sdkBlock)
			test.configure(scope.Resources[serverResource])
			result, err := Read(t.Context(), Provider{SDK: sdkProvider()}, scope)
			testkit.Must(t, err)

			want := slices.DeleteFunc(append([]string{test.added}, sdkLeaves...), func(path string) bool { return path == "" || path == test.gone })
			slices.Sort(want)
			slices.Sort(result.Immutable[serverKind])
			wantFields(t, result.Immutable, want...)
		})
	}
}
