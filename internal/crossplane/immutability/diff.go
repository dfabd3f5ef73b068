package immutability

import (
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Differ is an external client that runs Terraform.
type Differ interface {
	// Diff returns what Terraform planned in the last Observe.
	Diff() (Diff, error)
}

// Diff is Terraform's own answer to what takes a new resource. Its paths are under
// forProvider, and leave out list items.
type Diff struct {
	// RequiresNew has the attributes and blocks for which Terraform requires a replacement.
	RequiresNew []fieldpath.Path
	// Unknown has those that Terraform could not be asked about. It outranks RequiresNew.
	Unknown []fieldpath.Path
}

// Everything stands for all of forProvider in a [Diff].
var Everything = []fieldpath.Path{nil}

// Overlaps reports whether the leaf is at, around or inside one of the paths.
func (l Leaf) Overlaps(paths []fieldpath.Path) bool {
	own := l.Path.Names()
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool {
		return own.StartsWith(path) || path.StartsWith(own)
	})
}
