package roundtrip

import "slices"

// judge is try, with a violation's object shrunk to what it needs to break that law.
func (c *Checker) judge(t trial) (object, *Violation) {
	result, violation := c.try(t)
	if violation == nil {
		return result, nil
	}
	t.object = clone(t.object)
	minimize(t.object, func() bool {
		_, smaller := c.try(t)
		if smaller == nil || smaller.Law != violation.Law {
			return false
		}
		violation = smaller
		return true
	})
	return nil, violation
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
	if block, ok := value.(object); ok {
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
