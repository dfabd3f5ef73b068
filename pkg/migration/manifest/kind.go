package manifest

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

var forProvider, initProvider, atProvider = observed.ForProvider, observed.InitProvider, observed.AtProvider

// kinds prepares each kind on first use. It is safe for concurrent use.
type kinds struct {
	catalog *migration.Catalog
	byName  map[string]func() (*kind, error)
	// byGroup has the kinds' own names.
	byGroup map[string][]string
}

// kind is a CRD with the version that its objects go to.
type kind struct {
	*migration.Kind
	ownName  string
	versions []string
	// target is "" if the kind lacks the version that was asked for.
	target        string
	schemas       map[string]*schema.Node
	converter     *conversion.Converter
	clusterScoped bool
}

func newKinds(catalog *migration.Catalog, to string) *kinds {
	all := &kinds{catalog: catalog, byName: map[string]func() (*kind, error){}, byGroup: map[string][]string{}}
	for _, name := range catalog.Names() {
		all.byName[name] = sync.OnceValues(func() (*kind, error) { return loadKind(catalog, name, to) })
		own, group, _ := strings.Cut(name, ".")
		all.byGroup[group] = append(all.byGroup[group], own)
	}
	return all
}

func loadKind(catalog *migration.Catalog, name, to string) (*kind, error) {
	planned, err := catalog.Kind(name)
	if err != nil {
		return nil, err
	}
	definition, err := planned.Definition()
	if err != nil {
		return nil, err
	}
	k := &kind{Kind: planned, ownName: definition.Spec.Names.Kind, versions: planned.Versions(), schemas: map[string]*schema.Node{}, clusterScoped: definition.Spec.Scope == apiextensionsv1.ClusterScoped}
	if k.Plan != nil {
		k.converter = conversion.New(k.Plan)
	}
	for _, name := range k.versions {
		v := crd.Version(definition, name)
		if k.schemas[name], err = schema.FromVersion(v); err != nil {
			return nil, err
		}
		if name == to || to == "" && v.Served {
			k.target = name
		}
	}
	return k, nil
}

// named returns the kind of that name in a group, or nil.
func (all *kinds) named(name, group string) (*kind, error) {
	if load := all.byName[name+"."+group]; load != nil {
		return load()
	}
	return nil, nil
}

// of returns an object's kind, or nil, and its version.
func (all *kinds) of(object *jsontree.Node) (*kind, string, error) {
	group, version, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	k, err := all.named(object.Get("kind").Text(), group)
	return k, version, err
}

// isBehind reports whether a version, which the kind need not have, is older than the target.
func (k *kind) isBehind(name string) bool {
	if at := slices.Index(k.versions, name); at >= 0 {
		return at < slices.Index(k.versions, k.target)
	}
	return k.target != "" && apiversion.ByAge(name, k.target) < 0
}

// hops returns the way from one of the kind's versions up to the target.
func (k *kind) hops(from string) []conversion.Hop {
	if from == k.target {
		return nil
	}
	return k.Plan.Hops[slices.Index(k.versions, from):slices.Index(k.versions, k.target)]
}

func (k *kind) convert(object *jsontree.Node, version string) (*jsontree.Node, error) {
	if k.converter == nil {
		return object.Clone(), nil
	}
	converted, err := k.converter.Convert(object.Append(nil), version)
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(string(converted))
}

// schemaAt returns a version's schema at exactly this path, or nil. As in
// Crossplane, either wildcard stands for a list's items or a map's values.
func (k *kind) schemaAt(version string, path fieldpath.Path) *schema.Node {
	n := k.schemas[version]
	for _, segment := range path {
		switch {
		case n == nil || n.Type == shape.Any:
			return n
		case segment.Kind == fieldpath.Field:
			n = n.Member(segment.Name)
		case segment.Kind == fieldpath.Index:
			n = n.Items
		default:
			n = cmp.Or(n.Items, n.Others)
		}
	}
	return n
}
