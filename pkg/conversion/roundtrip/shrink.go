package roundtrip

import "slices"

// shrink removes from an object whatever the violation does not need.
func (c *Checker) shrink(t trial, smallest *Violation) *Violation {
	t.object = clone(t.object)
	minimize(t.object, func() bool {
		_, violation := c.try(t)
		if violation == nil || violation.Law != smallest.Law {
			return false
		}
		smallest = violation
		return true
	})
	return smallest
}

// minimize removes one member or item after another, and puts back each
// without which the object no longer fails.
func minimize(root object, fails func() bool) {
	for minimizeBlock(root, true, fails) {
		continue // a removal can free what was needed before
	}
}

func minimizeBlock(block object, isRoot bool, fails func() bool) (shrunk bool) {
	for _, name := range sortedKeys(block) {
		if isRoot && (name == "apiVersion" || name == "kind") {
			continue
		}
		value := block[name]
		if delete(block, name); fails() {
			shrunk = true
			continue
		}
		block[name] = value
		shrunk = minimizeValue(value, func(smaller any) { block[name] = smaller }, fails) || shrunk
	}
	return shrunk
}

func minimizeValue(value any, set func(any), fails func() bool) (shrunk bool) {
	if block, ok := value.(object); ok {
		return minimizeBlock(block, false, fails)
	}
	list, _ := value.([]any)
	for i := len(list) - 1; i >= 0; i-- {
		shorter := slices.Delete(slices.Clone(list), i, i+1)
		if set(shorter); fails() {
			list, shrunk = shorter, true
			continue
		}
		set(list)
		shrunk = minimizeValue(list[i], func(smaller any) { list[i] = smaller }, fails) || shrunk
	}
	return shrunk
}
