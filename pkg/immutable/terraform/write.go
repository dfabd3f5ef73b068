package terraform

import (
	"slices"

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
	add := func(kind string) {
		kinds[kind] = kindInFile{
			Immutable:    sorted(r.Immutable[kind]),
			Conditional:  sorted(r.Conditional[kind]),
			Normalized:   sorted(r.Normalized[kind]),
			Undetermined: r.Undetermined[kind],
		}
	}
	for _, fields := range []immutable.Fields{r.Immutable, r.Conditional, r.Normalized} {
		for kind := range fields {
			add(kind)
		}
	}
	for kind := range r.Undetermined {
		add(kind)
	}
	text, err := yaml.Marshal(kinds)
	if err == nil {
		_, err = fileset.Set{path: text}.Write()
	}
	return err
}

func sorted(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
