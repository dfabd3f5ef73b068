package namespaced

import (
	"fmt"
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// kind is a kind of managed resource.
type kind struct {
	*migration.Kind
	group, short string
	namespaced   bool
	schemas      map[string]*schema.Node
	served       []string
	converter    *conversion.Converter

	// twin is the namespaced kind of a cluster-scoped one, or nil. Its twinVersion
	// has the fields of this kind's pairedVersion.
	twin                       *kind
	pairedVersion, twinVersion string
}

// kinds reads a catalog's kinds on first use.
type kinds struct {
	catalog *migration.Catalog
	// twinNames and oldNames pair the kinds by name, and groups has those of each short name.
	twinNames map[string][]string
	oldNames  map[string]string
	groups    map[string][]string
	read      map[string]*kind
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
				all.twinNames[old], all.oldNames[name] = append(all.twinNames[old], name), old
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
	if all.read[name] = k; k != nil && k.namespaced && all.oldNames[name] != "" {
		// References name the cluster-scoped kind, even when all of its objects have moved.
		_, err := all.find(all.oldNames[name])
		return k, err
	}
	if k == nil || k.namespaced || len(all.twinNames[name]) != 1 {
		return k, nil
	}
	twin, err := all.find(all.twinNames[name][0])
	if twin != nil && twin.namespaced && len(twin.served) > 0 {
		k.pairWith(twin)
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
	k := &kind{
		Kind: planned, group: definition.Spec.Group, short: definition.Spec.Names.Kind,
		namespaced: definition.Spec.Scope == apiextensionsv1.NamespaceScoped, schemas: map[string]*schema.Node{},
	}
	managed := slices.Contains(definition.Spec.Names.Categories, "managed")
	for _, versionName := range planned.Versions() {
		version := crd.Version(definition, versionName)
		if k.schemas[versionName], err = schema.FromVersion(version); err != nil {
			file, line := planned.Source()
			return nil, fmt.Errorf("%s:%d: %w", file, line, err)
		}
		managed = managed || k.schemas[versionName].Field("spec").Field("forProvider") != nil
		if version.Served {
			k.served = append(k.served, versionName)
		}
	}
	if !managed {
		return nil, nil
	}
	if planned.Plan != nil {
		k.converter = conversion.New(planned.Plan)
	}
	return k, nil
}

// pairWith picks the two versions whose parameters differ least, and of those the newest.
func (k *kind) pairWith(twin *kind) {
	k.twin = twin
	least := math.MaxInt
	for _, twinVersion := range twin.served {
		for _, version := range k.Versions() {
			ours, theirs := k.schemas[version].Field("spec"), twin.schemas[twinVersion].Field("spec")
			count := 0
			for _, name := range parameterBlocks {
				count += differences(name, ours.Field(name), theirs.Field(name))
			}
			if count <= least {
				least, k.pairedVersion, k.twinVersion = count, version, twinVersion
			}
		}
	}
}

var parameterBlocks = []string{"forProvider", "initProvider"}

// differences counts the fields that one side lacks or has with another type.
// References differ between any two twins, so it does not look inside them.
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
