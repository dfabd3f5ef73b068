package tfsource

import (
	"go/types"
	"strings"
)

const (
	sdkSchema         = "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	sdkTerraform      = "github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	frameworkResource = "github.com/hashicorp/terraform-plugin-framework/resource"
	frameworkPath     = "github.com/hashicorp/terraform-plugin-framework/path"
)

// isHandle reports whether a value of the type lets its holder require a replacement.
// Only code that gets one needs to be read.
func isHandle(of types.Type) bool {
	of = pointee(of)
	if methods, ok := of.Underlying().(*types.Interface); ok {
		for method := range methods.Methods() {
			if method.Name() == "ForceNew" {
				return true
			}
		}
	}
	named, ok := types.Unalias(of).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	switch home, name := named.Obj().Pkg().Path(), named.Obj().Name(); home {
	case sdkSchema:
		return name == "ResourceDiff"
	case sdkTerraform:
		return name == "InstanceDiff" || name == "ResourceAttrDiff"
	case frameworkResource:
		return name == "ModifyPlanResponse"
	default:
		return home == frameworkResource+"/schema/planmodifier" && strings.HasSuffix(name, "Response")
	}
}

func pointee(of types.Type) types.Type {
	if pointer, ok := types.Unalias(of).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return of
}

// These bound the search, since a struct or a function's type may refer to itself.
const structDepth, functionDepth = 3, 4

// holdsHandle is true of a handle, and of a struct with one in it, or in a struct that it holds.
func holdsHandle(of types.Type, depth int) bool {
	of = pointee(of)
	if fields, ok := of.Underlying().(*types.Struct); ok && depth > 0 {
		for field := range fields.Fields() {
			if holdsHandle(field.Type(), depth-1) {
				return true
			}
		}
	}
	return isHandle(of)
}

// takesHandle is true of a function that is given a handle, of a function that takes
// or makes such functions, and of a collection of them.
func takesHandle(of types.Type, depth int) bool {
	if depth == 0 {
		return false
	}
	switch of := of.Underlying().(type) {
	case *types.Signature:
		if of.Recv() != nil && holdsHandle(of.Recv().Type(), structDepth) {
			return true
		}
		for _, variables := range []*types.Tuple{of.Params(), of.Results()} {
			for variable := range variables.Variables() {
				if holdsHandle(variable.Type(), structDepth) || takesHandle(variable.Type(), depth-1) {
					return true
				}
			}
		}
	case interface{ Elem() types.Type }:
		return takesHandle(of.Elem(), depth-1)
	}
	return false
}
