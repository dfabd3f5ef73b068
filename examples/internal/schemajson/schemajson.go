// Package schemajson stands in for `terraform providers schema -json`, so that
// generating the examples needs no terraform binary.
package schemajson

import (
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// Marshal asks a provider's servers for their resources' schemas, as Terraform would.
func Marshal(ctx context.Context, name string, servers ...tfprotov5.ProviderServer) ([]byte, error) {
	resources := map[string]*tfjson.Schema{}
	for _, server := range servers {
		response, err := server.GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
		if err != nil {
			return nil, fmt.Errorf("get the schema of %s: %w", name, err)
		}
		for resourceName, resource := range response.ResourceSchemas {
			block, err := convertBlock(resource.Block)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", resourceName, err)
			}
			resources[resourceName] = &tfjson.Schema{Version: uint64(resource.Version), Block: block}
		}
	}
	return json.Marshal(tfjson.ProviderSchemas{
		FormatVersion: "1.0",
		Schemas:       map[string]*tfjson.ProviderSchema{name: {ResourceSchemas: resources}},
	})
}

var nestingModes = map[tfprotov5.SchemaNestedBlockNestingMode]tfjson.SchemaNestingMode{
	tfprotov5.SchemaNestedBlockNestingModeSingle: tfjson.SchemaNestingModeSingle,
	tfprotov5.SchemaNestedBlockNestingModeGroup:  tfjson.SchemaNestingModeGroup,
	tfprotov5.SchemaNestedBlockNestingModeList:   tfjson.SchemaNestingModeList,
	tfprotov5.SchemaNestedBlockNestingModeSet:    tfjson.SchemaNestingModeSet,
	tfprotov5.SchemaNestedBlockNestingModeMap:    tfjson.SchemaNestingModeMap,
}

func convertBlock(source *tfprotov5.SchemaBlock) (*tfjson.SchemaBlock, error) {
	block := &tfjson.SchemaBlock{
		Attributes:   map[string]*tfjson.SchemaAttribute{},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{},
		Description:  source.Description,
		Deprecated:   source.Deprecated,
	}
	for _, attribute := range source.Attributes {
		converted, err := convertAttribute(attribute)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", attribute.Name, err)
		}
		block.Attributes[attribute.Name] = converted
	}
	for _, nested := range source.BlockTypes {
		converted, err := convertBlock(nested.Block)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", nested.TypeName, err)
		}
		block.NestedBlocks[nested.TypeName] = &tfjson.SchemaBlockType{
			Block:       converted,
			NestingMode: nestingModes[nested.Nesting],
			MinItems:    uint64(nested.MinItems),
			MaxItems:    uint64(nested.MaxItems),
		}
	}
	return block, nil
}

func convertAttribute(source *tfprotov5.SchemaAttribute) (*tfjson.SchemaAttribute, error) {
	attribute := &tfjson.SchemaAttribute{
		Description: source.Description,
		Deprecated:  source.Deprecated,
		Required:    source.Required,
		Optional:    source.Optional,
		Computed:    source.Computed,
		Sensitive:   source.Sensitive,
	}
	// The two libraries share only the JSON form of a type.
	typeText, err := json.Marshal(source.Type)
	if err != nil {
		return nil, err
	}
	return attribute, json.Unmarshal(typeText, &attribute.AttributeType)
}
