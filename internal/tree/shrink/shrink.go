// Package shrink makes a decoded object as small as it can be while it still shows a fault.
package shrink

import (
	"maps"
	"slices"
)

// Object removes one member or item after another, and puts back each
// without which the object no longer fails.
func Object(root map[string]any, fails func() bool) {
	for minimizeBlock(root, true, fails) {
		continue // a removal can free what was needed before
	}
}

func minimizeBlock(block map[string]any, isRoot bool, fails func() bool) (shrunk bool) {
	for _, name := range slices.Sorted(maps.Keys(block)) {
		if isRoot && (name == "apiVersion" || name == "kind") {
			continue
		}
		value := block[name]
		delete(block, name)
		if fails() {
			shrunk = true
			continue
		}
		block[name] = value
		shrunk = minimizeValue(value, func(smaller any) { block[name] = smaller }, fails) || shrunk
	}
	return shrunk
}

func minimizeValue(value any, set func(any), fails func() bool) (shrunk bool) {
	if block, ok := value.(map[string]any); ok {
		return minimizeBlock(block, false, fails)
	}
	list, _ := value.([]any)
	for i := len(list) - 1; i >= 0; i-- {
		shorter := slices.Delete(slices.Clone(list), i, i+1)
		set(shorter)
		if fails() {
			list, shrunk = shorter, true
			continue
		}
		set(list)
		shrunk = minimizeValue(list[i], func(smaller any) { list[i] = smaller }, fails) || shrunk
	}
	return shrunk
}
