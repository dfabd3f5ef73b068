package step

import "github.com/convgen/convgen/internal/tree/shape"

// Rule is a step at one field that convgen.yaml spells as a plan does: {name: {path: ..., key: text}}.
type Rule struct {
	// Keys are path and the step's other settings.
	Keys []string
	// Fits says why the step with these settings cannot join a field's two types, or returns nil.
	Fits func(settings map[string]string, old, next *shape.Shape) error
}

// Rules has each by its name. Package conversion sets it.
var Rules map[string]Rule
