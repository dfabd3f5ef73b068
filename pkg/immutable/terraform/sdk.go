package terraform

import sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// isImplemented tells a real resource, which the SDK requires to have a read
// function, from one that upjet made from JSON. ForceNew cannot tell them apart,
// since a real one may have none.
func isImplemented(resource *sdk.Resource) bool {
	//nolint:staticcheck // Many providers still use the deprecated Read.
	return resource != nil && (resource.Read != nil || resource.ReadContext != nil || resource.ReadWithoutTimeout != nil)
}

func sdkEffects(resource *sdk.Resource) effects {
	found := effects{}
	found.addSDKBlock("", resource)
	return found
}

func (e effects) addSDKBlock(prefix string, block *sdk.Resource) {
	for name, field := range block.SchemaMap() {
		// ForceNew on a block covers only the number of its elements. The SDK
		// has no maps of blocks: it takes one for a map of strings.
		if inner, isBlock := field.Elem.(*sdk.Resource); isBlock && field.Type != sdk.TypeMap {
			e.addSDKBlock(prefix+name+".", inner)
		} else if field.ForceNew {
			e[prefix+name] = replaces
		}
	}
}
