package storage

import (
	"fmt"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

// manifests are what users apply. An object may have several, from several appliers.
type manifests map[manifestKey][]*object

type manifestKey struct {
	kind schema.GroupKind
	name string
}

func readManifests(path string) (manifests, error) {
	all := manifests{}
	if path == "" {
		return all, nil
	}
	documents, err := document.LoadAll([]string{path}, os.Stdin)
	if err != nil {
		return nil, fmt.Errorf("%w; --manifests takes them as they are applied, so render any templates first", err)
	}
	for _, d := range document.Objects(documents) {
		o := &object{}
		if json.Unmarshal([]byte(d.JSON), &o.Object) == nil && o.GetName() != "" { // else it is no manifest
			key := manifestKey{o.GroupVersionKind().GroupKind(), o.GetName()}
			all[key] = append(all[key], o)
		}
	}
	return all, nil
}

// of returns an object's manifests. One without a namespace may be applied in any.
func (m manifests) of(o *object) []*object {
	named := m[manifestKey{o.GroupVersionKind().GroupKind(), o.GetName()}]
	return slices.DeleteFunc(slices.Clone(named), func(manifest *object) bool {
		return o.GetNamespace() != "" && manifest.GetNamespace() != "" && manifest.GetNamespace() != o.GetNamespace()
	})
}

func (c *cluster) summarizeManifests() {
	switch {
	case c.compared > 0:
		c.summary = append(c.summary, plural.Count(c.compared, "object")+" compared with the --manifests")
	case c.safeguards.Manifests != "":
		c.warn(finding.NothingToDo.At(finding.Place{}, "the --manifests have none of the examined objects",
			"give them as they are applied, with their final names"))
	}
}
