package cloud

import (
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
)

// Attributes are a resource's settings as decoded JSON, under their Terraform names.
type Attributes map[string]any

// With returns a copy with changes laid over it. What changes leaves out keeps its value,
// also inside maps, blocks and list elements. A list takes the length it has in changes.
func (a Attributes) With(changes Attributes) Attributes {
	return Attributes(overlayMap(a, changes)).clone()
}

func (a Attributes) clone() Attributes {
	return runtime.DeepCopyJSON(a)
}

func overlay(base, change any) any {
	switch change := change.(type) {
	case map[string]any:
		baseMap, _ := base.(map[string]any)
		return overlayMap(baseMap, change)
	case []any:
		baseList, _ := base.([]any)
		result := append([]any{}, change...)
		for i := range min(len(baseList), len(change)) {
			result[i] = overlay(baseList[i], change[i])
		}
		return result
	default:
		return change
	}
}

func overlayMap(base, changes map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, base)
	for name, change := range changes {
		result[name] = overlay(base[name], change)
	}
	return result
}
