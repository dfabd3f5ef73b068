package namespaced

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/pkg/migration"
)

// kind is a kind of managed resource.
type kind struct {
	*resource.API
	// newKind is the namespaced kind of a cluster-scoped one, or nil. Its newVersion
	// has the fields of this kind's pairedVersion.
	newKind                   *kind
	pairedVersion, newVersion string
}

// kinds reads a catalog's kinds on first use.
type kinds struct {
	catalog *migration.Catalog
	// newNames and oldNames pair the kinds by name, and groups has those of each short name.
	newNames map[string][]string
	oldNames map[string]string
	groups   map[string][]string
	read     map[string]*kind
}

func newKinds(catalog *migration.Catalog) *kinds {
	all := &kinds{catalog, map[string][]string{}, map[string]string{}, map[string][]string{}, map[string]*kind{}}
	for _, name := range catalog.Names() {
		short, group, _ := strings.Cut(name, ".")
		all.groups[short] = append(all.groups[short], group)
		// Crossplane's convention adds the label m to a group, at a place that the provider chooses.
		labels := strings.Split(name, ".")
		for i, label := range labels {
			if label == "m" {
				old := strings.Join(slices.Concat(labels[:i], labels[i+1:]), ".")
				all.newNames[old], all.oldNames[name] = append(all.newNames[old], name), old
			}
		}
	}
	return all
}

// find returns nil unless the catalog has the kind, and it is a managed resource.
func (all *kinds) find(name string) (*kind, error) {
	if k, seen := all.read[name]; seen {
		return k, nil
	}
	k, err := all.load(name)
	if err != nil {
		return nil, err
	}
	all.read[name] = k
	if k != nil && k.Namespaced && all.oldNames[name] != "" {
		// References name the cluster-scoped kind, even when all of its objects have moved.
		_, err := all.find(all.oldNames[name])
		return k, err
	}
	if k == nil || k.Namespaced || len(all.newNames[name]) != 1 {
		return k, nil
	}
	next, err := all.find(all.newNames[name][0])
	if next != nil && next.Namespaced && len(next.Served) > 0 {
		k.pairWith(next)
	}
	return k, err
}

func (all *kinds) load(name string) (*kind, error) {
	planned, err := all.catalog.Kind(name)
	if planned == nil {
		return nil, err
	}
	definition, err := planned.Definition()
	if err != nil {
		return nil, err
	}
	api, err := resource.New(planned).API()
	if err != nil {
		file, line := planned.Source()
		return nil, fmt.Errorf("%s:%d: %w", file, line, err)
	}
	hasForProvider := func(v string) bool { return api.Schemas[v].Field("spec").Field("forProvider") != nil }
	if slices.Contains(definition.Spec.Names.Categories, "managed") ||
		slices.ContainsFunc(api.Versions(), hasForProvider) {
		return &kind{API: api}, nil
	}
	return nil, nil
}

// pairWith picks the two versions whose parameters differ least, and of those the newest.
func (k *kind) pairWith(next *kind) {
	k.newKind = next
	least := math.MaxInt
	for _, newVersion := range next.Served {
		for _, version := range k.Versions() {
			ours, theirs := k.Schemas[version].Field("spec"), next.Schemas[newVersion].Field("spec")
			count := 0
			for _, name := range parameterBlocks {
				count += differences(name, ours.Field(name), theirs.Field(name))
			}
			if count <= least {
				least, k.pairedVersion, k.newVersion = count, version, newVersion
			}
		}
	}
}

var parameterBlocks = []string{"forProvider", "initProvider"}

// differences counts the fields that one side lacks or has with another type.
// References differ between the scopes, so it does not look inside them.
func differences(name string, a, b *schema.Node) (count int) {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil || b == nil || a.Type != b.Type:
		return 1
	case isReference(name, a) || isSelector(name, a) || isSecretReference(name, a):
		return 0
	}
	for field := range a.Fields {
		count += differences(field, a.Fields[field], b.Fields[field])
	}
	for field := range b.Fields {
		if a.Fields[field] == nil {
			count++
		}
	}
	return count + differences(name, a.Items, b.Items) + differences(name, a.Others, b.Others)
}
