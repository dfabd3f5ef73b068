package terraform

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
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

func frameworkEffects(ctx context.Context, source resource.Resource) (effects, error) {
	var response resource.SchemaResponse
	source.Schema(ctx, resource.SchemaRequest{}, &response)
	if failures := response.Diagnostics.Errors(); len(failures) > 0 {
		return nil, fmt.Errorf("the Terraform provider gives no schema for it: %s: %s", failures[0].Summary(), failures[0].Detail())
	}
	found := effects{}
	for name, attribute := range response.Schema.Attributes {
		found.addAttribute(ctx, name, attribute)
	}
	for name, block := range response.Schema.Blocks {
		found.addFrameworkBlock(ctx, name, block)
	}
	return found, nil
}

// Unlike ForceNew, a modifier of a block or of its element compares the whole value.
func (e effects) addAttribute(ctx context.Context, path string, attribute schema.Attribute) {
	e[path] = effectOfModifiers(ctx, attribute)
	if nested, ok := attribute.(schema.NestedAttribute); ok {
		element := nested.GetNestedObject()
		e[path] = max(e[path], effectOfModifiers(ctx, element))
		for name, inner := range element.GetAttributes() {
			e.addAttribute(ctx, path+"."+name, inner)
		}
	}
}

func (e effects) addFrameworkBlock(ctx context.Context, path string, block schema.Block) {
	element := block.GetNestedObject()
	e[path] = max(effectOfModifiers(ctx, block), effectOfModifiers(ctx, element))
	for name, inner := range element.GetAttributes() {
		e.addAttribute(ctx, path+"."+name, inner)
	}
	for name, inner := range element.GetBlocks() {
		e.addFrameworkBlock(ctx, path+"."+name, inner)
	}
}
