package step

import (
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Rule is a step that computes some fields of a block from others.
type Rule interface {
	// Gives returns the block's type after the step, or says why the step cannot work there. It shares the
	// types of the fields that stay. newer has the newer version's type for each result, or nil where it has none.
	Gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error)
	// Up checks the step both ways, and returns what applies it to a block. types are the block's, before and after.
	Up(types [2]*shape.Shape) (func(block *jsontree.Node), error)
}

// RuleOf returns such a conversion.Step as a rule. That package sets it.
var RuleOf func(step any) Rule

// Spelling is the keys that a rule must have in convgen.yaml, and those that it may.
type Spelling struct{ Keys, Optional []string }

var places = []string{"path", "from", "to"}

// Rules has each rule by the name of its step. All settings but paths and default's values are text.
var Rules = map[string]Spelling{
	"duration": {[]string{"unit"}, places},
	"split":    {[]string{"separator"}, places},
	"join":     {[]string{"separator"}, places},
	"pairs":    {[]string{"key"}, append([]string{"value"}, places...)},
	"parse":    {[]string{"format"}, places},
	"default":  {[]string{"path"}, []string{"value", "oldValue"}},
	"copy":     {[]string{"from", "to"}, nil},
	"union":    {[]string{"from", "to"}, []string{"discriminator"}},
	"cel":      {[]string{"up", "down"}, append([]string{"in"}, places...)},
}
