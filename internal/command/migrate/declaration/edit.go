package declaration

import (
	"fmt"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Op is a kind of edit.
type Op int

// The edits. One node may get several, and a node that moves takes the edits inside it along.
const (
	// Set gives a literal another Value.
	Set Op = iota
	// Unwrap puts a list's item in the list's place. There is one item, or one in each arm of a condition,
	// and it may be in a loop. A spread or computed item has its own Convert.
	Unwrap
	// Wrap puts a list of one in a value's place.
	Wrap
	// Convert has a computed value or a spread go through a Change when the text runs.
	Convert
	// Rename gives a field the first of Names.
	Rename
	// Move takes a field, with the conditions around it, Into a block. It is the last of Names there, and the
	// others are blocks to make, once for all that share them. It goes before any spread, which wins over it.
	Move
	// Add gives a block the field Names[0] with a Value, before any spread.
	Add
	// Remove takes a field out. Fields may have moved out of it.
	Remove
)

// Edit is one change to a declaration's text.
type Edit struct {
	Op   Op
	Node *Node
	// Path is the node's in the old version, and To in the new one, from the root of the declaration.
	Path, To fieldpath.Path

	Value  *jsontree.Node
	Change *Change
	Names  []string
	Into   *Node
}

// String tells a person what to do.
func (e Edit) String() string {
	switch e.Op {
	case Set:
		return fmt.Sprintf("set %s to %s", e.Path, e.Value)
	case Unwrap:
		return fmt.Sprintf("replace the list %s by its item", e.Path)
	case Wrap:
		return fmt.Sprintf("make %s a list of one", e.Path)
	case Convert:
		return fmt.Sprintf("in the value for %s, %s", e.Path, e.Change)
	case Rename:
		return fmt.Sprintf("rename %s to %s", e.Path, e.Names[0])
	case Move:
		return fmt.Sprintf("move %s to %s", e.Path, e.To)
	case Add:
		return fmt.Sprintf("add %s: %s", e.To.Child(e.Names[0]), e.Value)
	}
	return fmt.Sprintf("remove %s", e.Path)
}

// Steps tells a person all that there is to do. The offset is added to each line.
func Steps(edits []Edit, offset int) string {
	steps := make([]string, len(edits))
	for i, e := range edits {
		steps[i] = fmt.Sprintf("line %d: %s", e.Node.Line+offset, e)
	}
	return strings.Join(steps, "; ")
}
