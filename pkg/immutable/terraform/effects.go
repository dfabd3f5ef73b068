package terraform

import (
	"cmp"
	"strings"
)

// effect is what a change does. That of a block holds for all that is in it.
type effect int

const (
	updates effect = iota
	mayReplace
	replaces
)

// count ends the path of the number of a block's items, as in Terraform's diffs.
const count = ".#"

// effects are those of one resource. Its keys are Terraform's names without indexes, as in boot_disk.image.
type effects struct {
	of map[string]effect
	// normalized holds for all that is in a block too.
	normalized   map[string]bool
	undetermined string
}

func newEffects() *effects {
	return &effects{of: map[string]effect{}, normalized: map[string]bool{}}
}

func (e *effects) raise(path string, to effect) { e.of[path] = max(e.of[path], to) }

func (e *effects) cannotTell(function, why string) {
	if why != "" {
		e.undetermined = cmp.Or(e.undetermined, "its "+function+" "+why)
	}
}

// at returns the strongest effect of a field and the blocks around it.
func (e *effects) at(path string) effect {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return max(e.of[path], e.at(path[:dot]))
	}
	return e.of[path]
}

// forcesWithin reports whether a field, or one inside it, can force a replacement.
func (e *effects) forcesWithin(path string) bool {
	for other, found := range e.of {
		if found != updates && strings.HasPrefix(other+".", path+".") {
			return true
		}
	}
	return false
}

func (e *effects) isNormalized(path string) bool {
	dot := strings.LastIndexByte(path, '.')
	return e.normalized[path] || dot >= 0 && e.isNormalized(path[:dot])
}
