package terraform

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/pkg/immutable"
)

// kindInFile is what config.LoadImmutable reads.
type kindInFile struct {
	Immutable    []string `json:"immutable,omitempty"`
	Conditional  []string `json:"conditional,omitempty"`
	Normalized   []string `json:"normalized,omitempty"`
	Undetermined string   `json:"undetermined,omitempty"`
}

// Write saves all of the result, as the file for convgen's --immutable.
func (r Result) Write(path string) error {
	kinds := map[string]kindInFile{}
	names := sets.KeySet(r.Undetermined)
	for _, fields := range []immutable.Fields{r.Immutable, r.Conditional, r.Normalized} {
		names = names.Union(sets.KeySet(fields))
	}
	sorted := func(paths []string) []string { return sets.List(sets.New(paths...)) }
	for kind := range names {
		kinds[kind] = kindInFile{
			sorted(r.Immutable[kind]), sorted(r.Conditional[kind]), sorted(r.Normalized[kind]), r.Undetermined[kind],
		}
	}
	text, err := yaml.Marshal(kinds)
	if err == nil {
		_, err = fileset.Set{path: text}.Write()
	}
	return err
}
