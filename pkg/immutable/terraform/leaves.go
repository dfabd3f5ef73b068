package terraform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/upjet/v2/pkg/config"
	upjettypes "github.com/crossplane/upjet/v2/pkg/types"
	"github.com/crossplane/upjet/v2/pkg/types/comments"
	"github.com/crossplane/upjet/v2/pkg/types/name"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// leaf is a field under forProvider that is not a block, or the number of a block's items.
type leaf struct {
	terraformPath, crdPath string
}

// leavesIn lists the leaves that upjet generates for a block of a resource.
func leavesIn(configured *config.Resource, block *sdk.Resource, prefix leaf) ([]leaf, error) {
	var leaves []leaf
	fields := block.SchemaMap()
	for _, terraformName := range slices.Sorted(maps.Keys(fields)) {
		field, path := fields[terraformName], prefix.terraformPath+terraformName
		// upjet makes the top-level id an observation, whatever the schema says.
		if path == "id" || upjettypes.IsObservation(field) ||
			slices.Contains(configured.ExternalName.OmittedFields, path) {
			continue
		}
		fieldName, err := crdName(terraformName, field)
		if err != nil {
			return nil, fmt.Errorf("the description of %s has a marker that upjet cannot read: %w", path, err)
		}
		if fieldName == "" {
			continue
		}
		inner, wildcards := blockIn(field)
		if inner == nil || field.Sensitive {
			leaves = append(leaves, leaf{path, prefix.crdPath + fieldName})
			continue
		}
		if configured.SchemaElementOptions.EmbeddedObject(path) {
			wildcards = ""
		}
		nested, err := leavesIn(configured, inner, leaf{path + ".", prefix.crdPath + fieldName + wildcards + "."})
		if err != nil {
			return nil, err
		}
		leaves = append(append(leaves, leaf{path + count, prefix.crdPath + fieldName + count}), nested...)
	}
	return leaves, nil
}

// crdName is empty for a field that a marker hides.
func crdName(terraformName string, field *sdk.Schema) (string, error) {
	comment, err := comments.New(field.Description)
	if err != nil {
		return "", err
	}
	switch tag, spelled := comment.FieldJSONTag, name.NewFromSnake(terraformName); {
	case tag != nil && tag.AlwaysOmitted():
		return "", nil
	case tag != nil:
		return tag.Name(), nil
	case field.Sensitive:
		return name.NewFromCamel(spelled.Camel + "SecretRef").LowerCamelComputed, nil
	default:
		return spelled.LowerCamelComputed, nil
	}
}

// blockIn returns the block in a field, if any, and the path through its lists and maps.
func blockIn(field *sdk.Schema) (block *sdk.Resource, wildcards string) {
	switch element := field.Elem.(type) {
	case *sdk.Resource:
		block = element
	case *sdk.Schema:
		block, wildcards = blockIn(element)
	}
	switch field.Type {
	case sdk.TypeList, sdk.TypeSet:
		return block, "[*]" + wildcards
	case sdk.TypeMap:
		return block, ".*" + wildcards
	default:
		return block, wildcards
	}
}
