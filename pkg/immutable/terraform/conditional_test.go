package terraform

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tf "github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/convgen/convgen/internal/crossplane/tfsource"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/immutable"
	"github.com/convgen/convgen/pkg/immutable/terraform/testdata/cloud"
)

const diskBlock = `{
	attributes: {zone: TEXT, size: TEXT, tier: TEXT, arn: {type: string, computed: true},
		labels: {type: [map, string], optional: true}},
	block_types: {rule: {nesting_mode: list, block: {attributes: {port: TEXT, note: TEXT}}}}}`

func diskFields() sdkFields {
	text := func() *sdk.Schema { return &sdk.Schema{Type: sdk.TypeString, Optional: true} }
	return sdkFields{
		"zone":   {Type: sdk.TypeString, Optional: true, ForceNew: true},
		"size":   text(),
		"tier":   text(),
		"arn":    {Type: sdk.TypeString, Computed: true},
		"labels": {Type: sdk.TypeMap, Optional: true},
		"rule": {Type: sdk.TypeList, Optional: true, Elem: &sdk.Resource{
			Schema: sdkFields{"port": text(), "note": text()},
		}},
	}
}

// code is shared, so that each package is loaded once.
var code tfsource.Reader

// summary has the conditional paths, the normalized ones after a tilde, and why the kind is undetermined.
func summary(t *testing.T, configured *upjetconfig.Resource, found *effects) string {
	t.Helper()
	r := Result{immutable.Fields{}, immutable.Fields{}, immutable.Fields{}, map[string]string{}}
	testkit.Must(t, r.add(serverKind, configured, found))
	words := r.Conditional[serverKind]
	for _, path := range r.Normalized[serverKind] {
		words = append(words, "~"+path)
	}
	why, _, _ := strings.Cut(r.Undetermined[serverKind], " (")
	return strings.TrimSpace(strings.Join(append(words, why), " "))
}

func TestCustomizeDiff(t *testing.T) {
	with := func(function sdk.CustomizeDiffFunc) *sdk.Resource {
		return &sdk.Resource{ReadContext: sdk.NoopContext, CustomizeDiff: function}
	}
	extended := cloud.Composed()
	extended.CustomizeDiff = customdiff.All(extended.CustomizeDiff, cloud.Held)
	const atRunTime = "its CustomizeDiff calls a function that is only known at run time"
	for name, test := range map[string]struct {
		resource *sdk.Resource
		want     string
	}{
		"composed":  {cloud.Composed(), "rule.# size tier"},
		"wrapped":   {cloud.Wrapped(cloud.Held), atRunTime},
		"extended":  {extended, "its CustomizeDiff cannot be found in the source"},
		"validates": {with(cloud.Validates), ""},
		"nothing":   {with(cloud.Nothing), ""},
		"shared":    {with(cloud.Shared), "labels tier"},
		"indexed":   {with(cloud.Indexed), "rule[*].port"},
		"partial":   {with(cloud.Partial), "rule.# rule[*].note rule[*].port"},
		"held":      {with(cloud.Held), "tier"},
		"computes":  {with(cloud.Computes), "size its CustomizeDiff forces a field whose name it computes"},
		"delegates": {with(cloud.Delegates), atRunTime},
		"derives":   {with(cloud.Derives), "its CustomizeDiff forces arn, which follows from other fields"},
		"clears":    {with(cloud.Clears), "~zone"},
		"sets":      {with(cloud.Sets), "~zone its CustomizeDiff sets zone, which forces a replacement"},

		"held deeper": {with(cloud.HeldDeeper), "tier"},
		"later keys":  {with(cloud.LaterKeys), "its CustomizeDiff forces a field whose name it computes"},
		"later hooks": {with(cloud.LaterHooks), atRunTime},
		"one line":    {with(cloud.OneLine(cloud.Held)), "its CustomizeDiff shares its line with another function"},
	} {
		configured := upjetConfig(t, diskBlock).Resources[serverResource]
		test.resource.Schema = diskFields()
		if got := summary(t, configured, sdkEffects(t.Context(), &code, test.resource, configured)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTerraformCustomDiff(t *testing.T) {
	for want, function := range map[string]upjetconfig.CustomDiff{
		"": cloud.Trims, "its TerraformCustomDiff uses RequiresNew in a way of its own": cloud.Requires,
	} {
		configured := upjetConfig(t, diskBlock).Resources[serverResource]
		configured.TerraformCustomDiff = function
		found := sdkEffects(t.Context(), &code, &sdk.Resource{Schema: diskFields()}, configured)
		if got := summary(t, configured, found); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSDKFunctionsThatNormalize(t *testing.T) {
	suppress := func(string, string, string, *sdk.ResourceData) bool { return true }
	state := func(any) string { return "" }
	asSet := func(hash sdk.SchemaSetFunc) func(sdkFields) {
		return func(f sdkFields) {
			f["zone"].Type, f["zone"].Elem, f["zone"].Set = sdk.TypeSet, &sdk.Schema{Type: sdk.TypeString}, hash
		}
	}
	for name, test := range map[string]struct {
		edit func(sdkFields)
		want string
	}{
		"StateFunc":        {func(f sdkFields) { f["zone"].StateFunc = state }, "~zone"},
		"DiffSuppressFunc": {func(f sdkFields) { f["zone"].DiffSuppressFunc = suppress }, "~zone"},
		"a mutable field":  {func(f sdkFields) { f["size"].StateFunc = state }, ""},
		"an element":       {func(f sdkFields) { f["zone"].Elem = &sdk.Schema{StateFunc: state} }, "~zone"},
		"the SDK's hash":   {asSet(sdk.HashString), ""},
		"another hash":     {asSet(func(any) int { return 0 }), "~zone"},
		"a block": {func(f sdkFields) {
			f["rule"].DiffSuppressFunc, sdkBlockIn(f["rule"]).Schema["port"].ForceNew = suppress, true
		}, "~rule[*].port"},
	} {
		configured, fields := upjetConfig(t, diskBlock).Resources[serverResource], diskFields()
		test.edit(fields)
		found := sdkEffects(t.Context(), &code, &sdk.Resource{Schema: fields}, configured)
		if got := summary(t, configured, found); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// The judge is the SDK's own diff.
func TestBlocksAreConditionalWhereTheSDKReplaces(t *testing.T) {
	type items = []any
	rule := func(note string) any { return map[string]any{"port": "80", "note": note} }
	for _, collection := range []sdk.ValueType{sdk.TypeList, sdk.TypeSet} {
		for _, forced := range []string{"", "rule", "rule.port"} {
			disk := &sdk.Resource{Schema: diskFields()}
			disk.Schema["rule"].Type = collection
			if field := sdkFieldsOf(disk)[forced]; field != nil {
				field.ForceNew = true
			}
			live := sdk.TestResourceDataRaw(t, disk.Schema, map[string]any{"rule": items{rule("a")}})
			live.SetId("disk")
			found := sdkEffects(t.Context(), &code, disk, &upjetconfig.Resource{})
			for path, rules := range map[string]items{
				"rule.note": {rule("b")},
				"rule.#":    {rule("a"), map[string]any{"note": "b"}},
			} {
				wanted := tf.NewResourceConfigRaw(map[string]any{"rule": rules})
				diff, err := disk.SimpleDiff(t.Context(), live.State(), wanted, nil)
				testkit.Must(t, err)
				// An item of a set that lacks the immutable field is one of the changes that do not replace.
				exact := collection != sdk.TypeSet || forced != "rule.port" || path != "rule.#"
				if listed := found.at(path) != updates; listed != diff.RequiresNew() && (exact || !listed) {
					t.Errorf("%s with ForceNew on %q: %s is listed: %t, and the SDK disagrees",
						collection, forced, path, listed)
				}
			}
		}
	}
}

type frameworkDisk struct {
	resource.Resource
	attributes attributes
}

func (d frameworkDisk) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = d.attributes
}

type (
	caselessType  struct{ basetypes.StringType }
	caselessValue struct{ basetypes.StringValue }
)

func (caselessType) ValueType(context.Context) attr.Value { return caselessValue{} }

func (caselessValue) StringSemanticEquals(context.Context, basetypes.StringValuable) (bool, diag.Diagnostics) {
	return true, nil
}

func TestFrameworkFunctions(t *testing.T) {
	plain, disk := stringplanmodifier.RequiresReplace(), frameworkDisk{}
	zone := func(attribute schema.Attribute) frameworkDisk {
		return frameworkDisk{attributes: attributes{"zone": attribute}}
	}
	modified := func(modifiers ...planmodifier.String) frameworkDisk {
		return zone(schema.StringAttribute{PlanModifiers: modifiers})
	}
	for name, test := range map[string]struct {
		resource resource.Resource
		want     string
	}{
		"quiet":   {cloud.Quiet{Resource: disk}, ""},
		"appends": {&cloud.Appends{Resource: disk}, "rule[*].port size"},
		"lends":   {cloud.Lends{Resource: disk}, "its ModifyPlan uses RequiresReplace in a way of its own"},
		"wraps": {
			cloud.Wraps{ResourceWithModifyPlan: cloud.Quiet{Resource: disk}},
			"its ModifyPlan is only known at run time",
		},
		"a modifier that replaces": {modified(cloud.OnShrink{}), "zone"},
		"a modifier that does not": {modified(cloud.KeepsOld{}), ""},
		"a modifier before":        {modified(cloud.KeepsOld{}, plain), "~zone"},
		"semantic equality": {
			zone(schema.StringAttribute{CustomType: caselessType{}, PlanModifiers: []planmodifier.String{plain}}),
			"~zone",
		},
		"that of elements": {zone(schema.MapAttribute{
			ElementType: caselessType{}, PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()},
		}), "~zone"},
		"a float": {
			zone(schema.Float64Attribute{
				PlanModifiers: []planmodifier.Float64{float64planmodifier.RequiresReplace()},
			}), "",
		},
	} {
		found, err := frameworkEffects(t.Context(), &code, test.resource)
		testkit.Must(t, err)
		if got := summary(t, upjetConfig(t, diskBlock).Resources[serverResource], found); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWrittenResultIsReadBack(t *testing.T) {
	file := filepath.Join(t.TempDir(), "immutable.yaml")
	testkit.Must(t, Result{
		Immutable:    immutable.Fields{"A.x": {"zone", "name"}},
		Conditional:  immutable.Fields{"A.x": {"rule.#"}},
		Normalized:   immutable.Fields{"A.x": {"name"}},
		Undetermined: map[string]string{"B.x": "why"},
	}.Write(file))
	entries, err := config.LoadImmutable(file)
	testkit.Must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Kind.Text)
		said := entry.Immutable
		for _, path := range slices.Concat(said.Add, said.Conditional, said.Normalized) {
			got = append(got, path.Text)
		}
		got = append(got, entry.Immutable.Undetermined)
	}
	if want := []string{"A.x", "name", "zone", "rule.#", "name", "", "B.x", "why"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
