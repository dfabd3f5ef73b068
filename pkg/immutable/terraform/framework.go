package terraform

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/convgen/convgen/internal/crossplane/tfsource"
)

func frameworkResources(ctx context.Context, source provider.Provider) map[string]resource.Resource {
	if source == nil {
		return nil
	}
	var metadata provider.MetadataResponse
	source.Metadata(ctx, provider.MetadataRequest{}, &metadata)
	byName := map[string]resource.Resource{}
	for _, create := range source.Resources(ctx) {
		created := create()
		var named resource.MetadataResponse
		created.Metadata(ctx, resource.MetadataRequest{ProviderTypeName: metadata.TypeName}, &named)
		byName[named.TypeName] = created
	}
	return byName
}

func frameworkEffects(ctx context.Context, code *tfsource.Reader, source resource.Resource) (*effects, error) {
	var response resource.SchemaResponse
	source.Schema(ctx, resource.SchemaRequest{}, &response)
	if failures := response.Diagnostics.Errors(); len(failures) > 0 {
		return nil, fmt.Errorf("the Terraform provider gives no schema for it: %s: %s",
			failures[0].Summary(), failures[0].Detail())
	}
	s := frameworkSchema{effects: newEffects(), code: code, computed: map[string]bool{}}
	for name, attribute := range response.Schema.Attributes {
		s.addAttribute(ctx, name, attribute)
	}
	for name, block := range response.Schema.Blocks {
		s.addBlock(ctx, name, block)
	}
	if _, ok := source.(resource.ResourceWithModifyPlan); ok {
		s.addModifyPlan(code.Method(ctx, reflect.TypeOf(source), "ModifyPlan"))
	}
	return s.effects, nil
}

// frameworkSchema gathers a resource's effects.
type frameworkSchema struct {
	*effects
	code *tfsource.Reader
	// computed has the attributes that users cannot set.
	computed map[string]bool
}

func (s frameworkSchema) addModifyPlan(code tfsource.Findings) {
	s.cannotTell("ModifyPlan", code.Unclear)
	for _, forced := range code.Forced {
		s.raise(forced.Path, mayReplace)
		if s.computed[forced.Path] {
			s.cannotTell("ModifyPlan", "forces "+forced.Path+", which follows from other fields")
		}
	}
}

// Unlike ForceNew, a modifier of a block or of its element compares the whole value.
func (s frameworkSchema) addAttribute(ctx context.Context, path string, attribute schema.Attribute) {
	s.addModifiers(ctx, path, attribute)
	s.computed[path] = !attribute.IsOptional() && !attribute.IsRequired()
	nested, isNested := attribute.(schema.NestedAttribute)
	if hasSemanticEquality(ctx, attribute.GetType(), !isNested) {
		s.normalized[path] = true
	}
	if isNested {
		element := nested.GetNestedObject()
		s.addModifiers(ctx, path, element)
		for name, inner := range element.GetAttributes() {
			s.addAttribute(ctx, path+"."+name, inner)
		}
	}
}

func (s frameworkSchema) addBlock(ctx context.Context, path string, block schema.Block) {
	element := block.GetNestedObject()
	s.addModifiers(ctx, path, block)
	s.addModifiers(ctx, path, element)
	if hasSemanticEquality(ctx, block.Type(), false) || hasSemanticEquality(ctx, element.Type(), false) {
		s.normalized[path] = true
	}
	for name, inner := range element.GetAttributes() {
		s.addAttribute(ctx, path+"."+name, inner)
	}
	for name, inner := range element.GetBlocks() {
		s.addBlock(ctx, path+"."+name, inner)
	}
}

// hasSemanticEquality leaves out the framework's own floats, whose equality is that of numbers.
func hasSemanticEquality(ctx context.Context, of attr.Type, inElements bool) bool {
	if of == nil {
		return false
	}
	value := reflect.TypeOf(of.ValueType(ctx))
	if value != nil && !strings.HasPrefix(value.PkgPath(), frameworkModule) {
		for method := range value.Methods() {
			if strings.HasSuffix(method.Name, "SemanticEquals") {
				return true
			}
		}
	}
	var inner []attr.Type
	switch of := of.(type) {
	case attr.TypeWithElementType:
		inner = append(inner, of.ElementType())
	case attr.TypeWithAttributeTypes:
		inner = slices.Collect(maps.Values(of.AttributeTypes()))
	}
	return inElements &&
		slices.ContainsFunc(inner, func(of attr.Type) bool { return hasSemanticEquality(ctx, of, true) })
}
