package tfplugin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	framework "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/dynamicplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/convgen/convgen/internal/testkit"
)

// TestMain is a Terraform provider when it is started under that name.
func TestMain(m *testing.M) {
	const address = "example.org/test/cloud"
	switch filepath.Base(os.Args[0]) {
	case "protocol5":
		panic(tf5server.Serve(address, sdkProvider().GRPCProvider))
	case "protocol6":
		panic(tf6server.Serve(address, providerserver.NewProtocol6(frameworkProvider{})))
	}
	m.Run()
}

func started(t *testing.T, name string) *Provider {
	t.Helper()
	self, err := os.Executable()
	testkit.Must(t, err)
	link := filepath.Join(t.TempDir(), name)
	testkit.Must(t, os.Symlink(self, link))
	p, err := Start(t.Context(), link, time.Minute)
	testkit.Must(t, err)
	t.Cleanup(p.Close)
	return p
}

type fields = map[string]*sdk.Schema

func text() *sdk.Schema  { return &sdk.Schema{Type: sdk.TypeString, Optional: true} }
func fixed() *sdk.Schema { return &sdk.Schema{Type: sdk.TypeString, Optional: true, ForceNew: true} }

func block(ty sdk.ValueType, forceNew bool, inner fields) *sdk.Schema {
	return &sdk.Schema{Type: ty, Optional: true, ForceNew: forceNew, Elem: &sdk.Resource{Schema: inner}}
}

func with(s *sdk.Schema, edit func(*sdk.Schema)) *sdk.Schema {
	edit(s)
	return s
}

func forceNewIf[T any](key string, condition func(before, now T) bool) sdk.CustomizeDiffFunc {
	return customdiff.ForceNewIfChange(key, func(_ context.Context, before, now, _ any) bool {
		return condition(before.(T), now.(T))
	})
}

// whenChanged is a resource whose field "odd" runs a function.
func whenChanged(run func() error) *sdk.Resource {
	return &sdk.Resource{
		Schema: fields{"a": fixed(), "odd": fixed(), "size": text(), "zone": fixed()},
		CustomizeDiff: func(_ context.Context, d *sdk.ResourceDiff, _ any) error {
			if d.HasChange("odd") && d.Id() != "" {
				return run()
			}
			return nil
		},
	}
}

func sdkProvider() *sdk.Provider {
	return &sdk.Provider{
		ConfigureFunc: func(*sdk.ResourceData) (any, error) { panic("configured") },
		ResourcesMap: map[string]*sdk.Resource{
			"plain": {Schema: fields{
				"name":   {Type: sdk.TypeString, Required: true, ForceNew: true},
				"note":   text(),
				"arn":    {Type: sdk.TypeString, Computed: true},
				"zone":   with(fixed(), func(s *sdk.Schema) { s.Computed = true }),
				"class":  with(fixed(), func(s *sdk.Schema) { s.Default = "small" }),
				"public": {Type: sdk.TypeBool, Optional: true, ForceNew: true},
				"port":   {Type: sdk.TypeInt, Optional: true, ForceNew: true, Default: 80},
				"labels": {Type: sdk.TypeMap, Optional: true, ForceNew: true, Elem: text()},
				"tags":   {Type: sdk.TypeMap, Optional: true, Elem: text()},
				"groups": {Type: sdk.TypeSet, Optional: true, ForceNew: true, Elem: &sdk.Schema{Type: sdk.TypeString}},
				"disk":   block(sdk.TypeList, true, fields{"image": fixed(), "size": text()}),
				"rule": block(sdk.TypeList, false, fields{
					"port": text(), "to": block(sdk.TypeList, false, fields{"host": fixed()}),
				}),
				"peer": block(sdk.TypeSet, false, fields{
					"host": {Type: sdk.TypeString, Required: true, ForceNew: true}, "note": text(),
				}),
				"route": block(sdk.TypeSet, false, fields{"host": text()}),
				"login": block(sdk.TypeList, false, fields{"user": fixed(), "password": text()}),
				"script": with(fixed(), func(s *sdk.Schema) {
					s.StateFunc = func(v any) string { return fmt.Sprintf("%x", v) }
				}),
				"host":     with(fixed(), suppressed(strings.EqualFold)),
				"only_new": with(fixed(), suppressed(func(_, _ string) bool { return true })),
			}},
			"conditional": {
				Schema: fields{
					"size": {Type: sdk.TypeInt, Optional: true}, "key": text(),
					"image": text(), "zone": text(), "note": text(),
					"engine_version": text(),
					"pinned":         {Type: sdk.TypeBool, Optional: true},
					"tier": {Type: sdk.TypeString, Required: true,
						ValidateFunc: validation.StringInSlice([]string{"Basic", "Premium", "Standard"}, false)},
					"disk": {Type: sdk.TypeString, Required: true, Description: "One of `gp2`, `gp3` and `io1`."},
				},
				CustomizeDiff: customdiff.All(
					forceNewIf("size", func(before, now int) bool { return now < before }),
					forceNewIf("engine_version", func(before, now string) bool {
						return before == "2.0.0" && now == "1.0.0"
					}),
					forceNewIf("key", func(before, now string) bool { return before != "" && before != now }),
					forceNewIf("tier", func(before, now string) bool {
						return before != now && before+now != "StandardPremium"
					}),
					forceNewIf("disk", func(before, now string) bool { return before == "io1" && before != now }),
					customdiff.ForceNewIf("zone", func(_ context.Context, d *sdk.ResourceDiff, _ any) bool {
						return d.HasChange("zone") && !d.Get("pinned").(bool)
					}),
					customdiff.ForceNewIf("image", func(_ context.Context, d *sdk.ResourceDiff, _ any) bool {
						return d.Id() != "" && d.HasChange("image")
					}),
				),
			},
			"defaults": {Schema: fields{
				"enabled": {Type: sdk.TypeBool, Optional: true, Default: true},
				"shared":  {Type: sdk.TypeBool, Optional: true, Default: false, ForceNew: true},
			}},
			"crashes": whenChanged(func() error { panic("no client") }),
			"refuses": whenChanged(func() error { return errors.New("no\nclient") }),
			"hangs":   whenChanged(func() error { time.Sleep(time.Hour); return nil }),
			"spies": whenChanged(func() error {
				request, _ := http.NewRequest(http.MethodGet, "https://cloud.invalid", nil)
				proxy, _ := http.ProxyFromEnvironment(request)
				network, _ := os.Readlink("/proc/self/ns/net")
				return fmt.Errorf("token=%s proxy=%s network=%s", os.Getenv("CLOUD_TOKEN"), proxy.Host, network)
			}),
			"never": {
				Schema:        fields{"zone": fixed(), "size": text()},
				CustomizeDiff: func(_ context.Context, _ *sdk.ResourceDiff, client any) error { return client.(error) },
			},
		},
	}
}

func suppressed(equal func(a, b string) bool) func(*sdk.Schema) {
	return func(s *sdk.Schema) {
		s.DiffSuppressFunc = func(_, before, now string, _ *sdk.ResourceData) bool { return equal(before, now) }
	}
}

type frameworkProvider struct{ provider.Provider }

func (frameworkProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}
func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource               { return nil }

func (frameworkProvider) Resources(context.Context) []func() framework.Resource {
	return []func() framework.Resource{func() framework.Resource { return server{} }}
}

type server struct{ framework.Resource }

func (server) Metadata(_ context.Context, _ framework.MetadataRequest, r *framework.MetadataResponse) {
	r.TypeName = "server"
}

func (server) Schema(_ context.Context, _ framework.SchemaRequest, r *framework.SchemaResponse) {
	type attributes = map[string]schema.Attribute
	modified := func(modifiers ...planmodifier.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, PlanModifiers: modifiers}
	}
	replace := stringplanmodifier.RequiresReplace()
	pair := attributes{"host": modified(replace), "note": modified()}
	item := schema.NestedAttributeObject{Attributes: pair}
	shrinks := func(
		_ context.Context, q planmodifier.Int64Request, r *int64planmodifier.RequiresReplaceIfFuncResponse,
	) {
		r.RequiresReplace = q.PlanValue.ValueInt64() < q.StateValue.ValueInt64()
	}
	differs := func(
		_ context.Context, q planmodifier.StringRequest, r *stringplanmodifier.RequiresReplaceIfFuncResponse,
	) {
		r.RequiresReplace = q.PlanValue.ValueString() != q.StateValue.ValueString()
	}
	r.Schema.Attributes = attributes{
		"blank": modified(stringplanmodifier.RequiresReplaceIf(differs, "", "")),
		"id":    schema.StringAttribute{Computed: true},
		"name":  schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{replace}},
		"note":  modified(),
		"key":   modified(stringplanmodifier.RequiresReplaceIfConfigured()),
		"zone": schema.StringAttribute{Optional: true, Computed: true,
			PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown(), replace}},
		"class": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("small"),
			PlanModifiers: []planmodifier.String{replace}},
		"size": schema.Int64Attribute{Optional: true,
			PlanModifiers: []planmodifier.Int64{int64planmodifier.RequiresReplaceIf(shrinks, "", "")}},
		"body": schema.DynamicAttribute{Optional: true,
			PlanModifiers: []planmodifier.Dynamic{dynamicplanmodifier.RequiresReplace()}},
		"single": schema.SingleNestedAttribute{Optional: true, Attributes: pair},
		"map":    schema.MapNestedAttribute{Optional: true, NestedObject: item},
		"set":    schema.SetNestedAttribute{Optional: true, NestedObject: item},
	}
	r.Schema.Blocks = map[string]schema.Block{"disk": schema.ListNestedBlock{
		NestedObject:  schema.NestedBlockObject{Attributes: attributes{"size": modified()}},
		PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()},
	}}
}
