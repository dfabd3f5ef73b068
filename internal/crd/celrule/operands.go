package celrule

import (
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Operand is a value that a rule's result may depend on.
type Operand struct {
	// Path has [*] for a list's items and a map's values.
	Path fieldpath.Path
	// Old says that it is the stored object's.
	Old bool
	// Shallow says that the rule asks only whether it is there, or goes through its items.
	Shallow bool
}

// Operands returns those of the rule at a path. A rule that does not parse may depend on all of self.
func Operands(expression string, at fieldpath.Path) (found []Operand) {
	r, err := parse(expression, at)
	if err != nil {
		return []Operand{{Path: at}}
	}
	measures := strings.Contains(expression, "size(")
	for _, u := range r.uses() {
		found = append(found, Operand{u.path, u.old, u.kind == outline && !measures})
	}
	return found
}
