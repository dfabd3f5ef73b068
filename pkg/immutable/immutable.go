// Package immutable says which fields of a kind force its replacement. Package
// terraform reads that from a real Terraform provider, and [FromDescriptions]
// guesses it where only CRDs are at hand.
package immutable

import (
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Fields maps Kind.group to the paths of its immutable leaves under forProvider,
// such as zone, disk.type and rules[*].id. A list or map of scalars is a leaf,
// and so is a secret reference.
type Fields map[string][]string

// Write saves the file that `convgen bump --immutable` reads.
func (f Fields) Write(path string) error {
	sorted := make(Fields, len(f))
	for kind, paths := range f {
		if len(paths) > 0 {
			sorted[kind] = xslices.SortedSet(paths)
		}
	}
	text, err := yaml.Marshal(sorted)
	if err == nil {
		_, err = fileset.Set{path: text}.Write()
	}
	return err
}
