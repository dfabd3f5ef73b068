package roundtrip

import "github.com/convgen/convgen/internal/tree/shrink"

// judge is try, with a violation's object shrunk to what it needs to break that law.
func (c *Checker) judge(t trial) (object, *Violation) {
	result, violation := c.try(t)
	if violation == nil {
		return result, nil
	}
	t.object = clone(t.object)
	shrink.Object(t.object, func() bool {
		_, smaller := c.try(t)
		if smaller == nil || smaller.Law != violation.Law {
			return false
		}
		violation = smaller
		return true
	})
	return nil, violation
}
