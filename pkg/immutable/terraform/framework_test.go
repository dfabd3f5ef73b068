package terraform

import (
	"context"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/dynamicplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float32planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int32planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/numberplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/convgen/convgen/internal/testkit"
)

// The embedded interfaces are nil, so a call that could reach a cloud fails the test.
type (
	frameworkProvider struct {
		provider.Provider
		server frameworkServer
	}
	frameworkServer struct {
		resource.Resource
		failure string
	}
)

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "cloud"
}

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.server }}
}

func (frameworkServer) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = request.ProviderTypeName + "_compute_server"
}

type replaceOnShrink struct{ planmodifier.String }

func (replaceOnShrink) Description(context.Context) string { return "" }

type attributes = map[string]schema.Attribute

func (s frameworkServer) Schema(ctx context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	if s.failure != "" {
		response.Diagnostics.AddError("no schema", s.failure)
		return
	}
	text := func(modifiers ...planmodifier.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, PlanModifiers: modifiers}
	}
	plain, wholeObject := stringplanmodifier.RequiresReplace(), []planmodifier.Object{objectplanmodifier.RequiresReplace()}
	whenEmptied := func(_ context.Context, request planmodifier.StringRequest, response *stringplanmodifier.RequiresReplaceIfFuncResponse) {
		response.RequiresReplace = request.PlanValue.ValueString() == ""
	}
	response.Schema.Attributes = attributes{
		"zone":       text(stringplanmodifier.UseStateForUnknown(), stringplanmodifier.RequiresReplaceIfConfigured(), plain),
		"size":       text(stringplanmodifier.UseStateForUnknown()),
		"configured": text(stringplanmodifier.RequiresReplaceIfConfigured()),
		"disguised":  text(stringplanmodifier.RequiresReplaceIf(whenEmptied, plain.Description(ctx), plain.MarkdownDescription(ctx))),
		"custom":     text(replaceOnShrink{}),
		"token":      schema.StringAttribute{Optional: true, Sensitive: true, PlanModifiers: []planmodifier.String{plain}},
		"place":      schema.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{"rack": types.StringType}, PlanModifiers: wholeObject},
		"boot":       schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"image": text(plain), "size": text()}},
		"mounts": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
			Attributes: attributes{"path": text()}, PlanModifiers: wholeObject,
		}},
	}
	response.Schema.Blocks = map[string]schema.Block{
		"nic": schema.ListNestedBlock{
			NestedObject:  schema.NestedBlockObject{Attributes: attributes{"subnet": text()}},
			PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()},
		},
		"rule": schema.SetNestedBlock{
			NestedObject: schema.NestedBlockObject{
				Attributes: attributes{"port": text()},
				Blocks:     map[string]schema.Block{"target": schema.SingleNestedBlock{Attributes: attributes{"host": text(plain)}}},
			},
			PlanModifiers: []planmodifier.Set{setplanmodifier.RequiresReplaceIfConfigured()},
		},
	}
}

const frameworkBlock = `{
	attributes: {
		zone: TEXT, size: TEXT, configured: TEXT, disguised: TEXT, custom: TEXT,
		token: {type: string, optional: true, sensitive: true},
		place: {type: [object, {rack: string}], optional: true},
		boot: {optional: true, nested_type: {nesting_mode: single, attributes: {image: TEXT, size: TEXT}}},
		mounts: {optional: true, nested_type: {nesting_mode: map, attributes: {path: TEXT}}}},
	block_types: {
		nic: {nesting_mode: list, block: {attributes: {subnet: TEXT}}},
		rule: {nesting_mode: set, block: {
			attributes: {port: TEXT},
			block_types: {target: {nesting_mode: single, block: {attributes: {host: TEXT}}}}}}}}`

func TestRequiresReplace(t *testing.T) {
	for name, test := range map[string]struct {
		source  Provider
		options []config.ProviderOption
	}{
		"beside the config": {source: Provider{Framework: frameworkProvider{}}},
		"in the config": {options: []config.ProviderOption{
			config.WithIncludeList(nil),
			config.WithTerraformPluginFrameworkIncludeList([]string{".+"}),
			config.WithTerraformPluginFrameworkProvider(frameworkProvider{}),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Read(t.Context(), test.source, upjetConfig(t, frameworkBlock, test.options...))
			testkit.Must(t, err)
			wantFields(t, result.Immutable, "boot.image", "mounts.*.path", "nic[*].subnet", "place.rack", "rule[*].target.host", "tokenSecretRef", "zone")
			wantFields(t, result.Conditional,
				"configured", "custom", "disguised", "mounts.#", "nic.#", "place.#",
				"rule.#", "rule[*].port", "rule[*].target.#")
		})
	}
}

func TestRequiresReplaceOfEveryType(t *testing.T) {
	for _, attribute := range []schema.Attribute{
		schema.BoolAttribute{PlanModifiers: []planmodifier.Bool{boolplanmodifier.RequiresReplace()}},
		schema.DynamicAttribute{PlanModifiers: []planmodifier.Dynamic{dynamicplanmodifier.RequiresReplace()}},
		schema.Float32Attribute{PlanModifiers: []planmodifier.Float32{float32planmodifier.RequiresReplace()}},
		schema.Float64Attribute{PlanModifiers: []planmodifier.Float64{float64planmodifier.RequiresReplace()}},
		schema.Int32Attribute{PlanModifiers: []planmodifier.Int32{int32planmodifier.RequiresReplace()}},
		schema.Int64Attribute{PlanModifiers: []planmodifier.Int64{int64planmodifier.RequiresReplace()}},
		schema.ListAttribute{PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()}},
		schema.MapAttribute{PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()}},
		schema.NumberAttribute{PlanModifiers: []planmodifier.Number{numberplanmodifier.RequiresReplace()}},
		schema.ObjectAttribute{PlanModifiers: []planmodifier.Object{objectplanmodifier.RequiresReplace()}},
		schema.SetAttribute{PlanModifiers: []planmodifier.Set{setplanmodifier.RequiresReplace()}},
		schema.StringAttribute{PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	} {
		found := frameworkSchema{effects: newEffects()}
		if found.addModifiers(t.Context(), "field", attribute); found.at("field") != replaces {
			t.Errorf("RequiresReplace on a %T does not count", attribute)
		}
	}
}
