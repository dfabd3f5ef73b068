package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// site is where the text has a node.
type site struct {
	// value gives it. It is nil for a block that only a dotted key or the target of an assignment spells.
	value *expr
	route
	// through has all the expressions that give it, from the value outwards.
	through []*expr
	// entry has its name as its key-th, and entryRoute leads to that.
	entry      *expr
	key        int
	entryRoute route
	// home is the config that can take more fields, and models are the schemas that the block is an instance of.
	home   *expr
	models []*expr
	// twins repeat an apiVersion or a kind.
	twins []*node
	// isPinned says that an annotation fixes its type, isTarget that the flow edits its name and index,
	// and isGuess that it is what a spread may give.
	isPinned, isTarget, isGuess bool
}

// route is how a declaration gets to an expression.
type route struct {
	// trail has the uses that were followed. Only a part of the value is taken from those after the first cut.
	trail []*expr
	cut   int
	// guards must all hold for an edit to change nothing else.
	guards []guard
}

// guard has one field set.
type guard struct {
	// variable must have no use that is not taken.
	variable *variable
	// merged must hold nothing but declarations.
	merged *expr
	// obstacle is why there can be no edit.
	obstacle string
}

// frame is what is around an expression that is being read.
type frame struct {
	route
	branches []declaration.Branch
	calls    *binding
	// opensRoots is false where another declaration is a plain value. In a Composition a base is not.
	opensRoots, inComposition bool
}

// binding gives the parameters of a lambda the arguments of one call.
type binding struct {
	call  *expr
	outer *binding
}

func (c frame) with(g guard) frame {
	c.guards = append(slices.Clip(c.guards), g)
	return c
}

func (c frame) in(branch declaration.Branch) frame {
	c.branches = append(slices.Clip(c.branches), branch)
	return c
}
