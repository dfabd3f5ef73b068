package terraform

import (
	"context"
	"reflect"
	"strings"

	"github.com/crossplane/upjet/v2/pkg/config"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/internal/crossplane/tfsource"
)

// isImplemented tells a real resource, which the SDK requires to have a read
// function, from one that upjet made from JSON. ForceNew cannot tell them apart,
// since a real one may have none.
func isImplemented(resource *sdk.Resource) bool {
	//nolint:staticcheck // Many providers still use the deprecated Read.
	return resource != nil &&
		(resource.Read != nil || resource.ReadContext != nil || resource.ReadWithoutTimeout != nil)
}

func sdkEffects(ctx context.Context, code *tfsource.Reader, given *sdk.Resource, configured *config.Resource) *effects {
	// The functions that run are those of upjet's copy, which its config may have changed.
	running := given
	if isImplemented(configured.TerraformResource) {
		running = configured.TerraformResource
	}
	found, fields := newEffects(), sdkFieldsOf(given)
	for path, field := range fields {
		if field.ForceNew {
			found.force(path, field, replaces)
		}
	}
	for path, field := range sdkFieldsOf(running) {
		found.normalized[path] = normalizes(field)
	}
	if running.CustomizeDiff != nil {
		found.addCustomizeDiff(code.CustomizeDiff(ctx, running), fields)
	}
	if configured.TerraformCustomDiff != nil {
		custom := code.Function(ctx, reflect.ValueOf(configured.TerraformCustomDiff))
		found.cannotTell("TerraformCustomDiff", custom.Unclear)
	}
	// Any change to a set's item makes it another item, in which every field is new.
	for path, field := range fields {
		if field.Type == sdk.TypeSet && sdkBlockIn(field) != nil && found.forcesInItems(path, field) {
			found.raise(path, mayReplace)
		}
	}
	return found
}

// force goes by the SDK's rule that ForceNew on a block covers only the number of its items.
func (e *effects) force(path string, field *sdk.Schema, to effect) {
	if sdkBlockIn(field) != nil {
		path += count
	}
	e.raise(path, to)
}

func (e *effects) forcesInItems(path string, set *sdk.Schema) bool {
	for name := range sdkBlockIn(set).SchemaMap() {
		if e.forcesWithin(path + "." + name) {
			return true
		}
	}
	return false
}

func (e *effects) addCustomizeDiff(code tfsource.Findings, fields map[string]*sdk.Schema) {
	const function = "CustomizeDiff"
	e.cannotTell(function, code.Unclear)
	for _, forced := range code.Forced {
		path := enclosingField(forced.Path, fields)
		switch field := fields[path]; {
		case field == nil: // the function is shared with other resources
		case !field.Optional && !field.Required:
			e.cannotTell(function, "forces "+path+", which follows from other fields")
		case forced.Inside:
			e.raise(path, mayReplace)
		default:
			e.force(path, field, mayReplace)
		}
	}
	for _, cleared := range code.Cleared {
		e.normalized[cleared.Path] = true
	}
	for _, set := range code.Set {
		e.normalized[set.Path] = true
		if e.forcesWithin(set.Path) {
			e.cannotTell(function, "sets "+set.Path+", which forces a replacement")
		}
	}
}

// enclosingField drops a map's key from the end of a path.
func enclosingField(path string, fields map[string]*sdk.Schema) string {
	for outer := path; strings.Contains(outer, "."); {
		outer = outer[:strings.LastIndexByte(outer, '.')]
		if field := fields[outer]; field != nil && sdkBlockIn(field) == nil {
			return outer
		}
	}
	return path
}

// sdkFieldsOf returns the fields at every depth, by their paths.
func sdkFieldsOf(block *sdk.Resource) map[string]*sdk.Schema {
	fields := map[string]*sdk.Schema{}
	for name, field := range block.SchemaMap() {
		fields[name] = field
		if inner := sdkBlockIn(field); inner != nil {
			for path, nested := range sdkFieldsOf(inner) {
				fields[name+"."+path] = nested
			}
		}
	}
	return fields
}

// sdkBlockIn returns nil for a leaf. The SDK has no maps of blocks: it takes one for a map of strings.
func sdkBlockIn(field *sdk.Schema) *sdk.Resource {
	if inner, ok := field.Elem.(*sdk.Resource); ok && field.Type != sdk.TypeMap {
		return inner
	}
	return nil
}

// normalizes counts a set's own hash function, since items with one hash are the same to the SDK.
func normalizes(field *sdk.Schema) bool {
	element, _ := field.Elem.(*sdk.Schema)
	return field.StateFunc != nil || field.DiffSuppressFunc != nil || element != nil && normalizes(element) ||
		field.Set != nil && !strings.HasSuffix(fileOf(reflect.ValueOf(field.Set)), "/helper/schema/set.go")
}
