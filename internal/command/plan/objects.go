package plan

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// identity is what stays the same across API versions.
type identity struct{ kind, name string }

type object struct {
	document.Position
	root    *jsontree.Node
	version string
}

type objects map[identity][]*object

type inputs struct {
	older, newer, live objects
	hasLive            bool
}

func readInputs(options Options) (in inputs, err error) {
	all := append([]string{options.Old, options.New}, options.Objects...)
	if first := slices.Index(all, "-"); first >= 0 && slices.Contains(all[first+1:], "-") {
		return in, errors.New("stdin can be read only once; give a file for the other")
	}
	in.hasLive = len(options.Objects) > 0
	var errs [3]error
	in.older, errs[0] = readObjects(options, options.Old)
	in.newer, errs[1] = readObjects(options, options.New)
	in.live, errs[2] = readObjects(options, options.Objects...)
	return in, errors.Join(errs[:]...)
}

func readObjects(options Options, paths ...string) (objects, error) {
	documents, err := document.LoadAll(paths, options.Stdin)
	found := objects{}
	for _, d := range document.Objects(documents) {
		root := d.Value()
		given := resource.TypeOf(root)
		id := identity{kind: given.Name()}
		if name := root.Get("metadata").Get("name").Text(); name != "" {
			id.name = path.Join(root.Get("metadata").Get("namespace").Text(), name)
		}
		found[id] = append(found[id], &object{d.Position, root, given.Version})
	}
	return found, err
}

func (in inputs) identities() []identity {
	ids := slices.AppendSeq(slices.Collect(maps.Keys(in.older)), maps.Keys(in.newer))
	slices.SortFunc(ids, func(a, b identity) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
	return slices.Compact(ids)
}

// withoutNamespace files objects under their bare name, as the API server does for a cluster-scoped kind.
func (o objects) withoutNamespace(id identity) {
	if _, name, found := strings.Cut(id.name, "/"); found && o[id] != nil {
		bare := identity{id.kind, name}
		o[bare] = append(o[bare], o[id]...)
		delete(o, id)
	}
}

// inAnyNamespace finds the only object of that name, for a manifest that leaves its namespace to a tool.
func (o objects) inAnyNamespace(id identity) identity {
	var found []identity
	for other := range o {
		if other.kind == id.kind && strings.HasSuffix(other.name, "/"+id.name) {
			found = append(found, other)
		}
	}
	if len(found) != 1 {
		return id
	}
	return found[0]
}

// only returns the one object of an identity, or nil.
func (o objects) only(id identity) (*object, error) {
	if len(o[id]) == 0 {
		return nil, nil
	}
	first := o[id][0]
	if id.name == "" {
		return nil, first.Errorf("this %s has no metadata.name, so it cannot be paired; give it one", id.kind)
	}
	for _, other := range o[id][1:] {
		if !jsontree.Equal(first.root, other.root) {
			return nil, other.Errorf("%s %s is also defined, differently, at %s; "+
				"compare rendered manifests, with each object once", id.kind, id.name, first.Position)
		}
	}
	return first, nil
}

func (o *object) check(k *declared.Kind) error {
	if o == nil {
		return nil
	}
	if !slices.Contains(k.Versions(), o.version) {
		return o.Errorf("%s has no version %q; use one of %s, or the CRDs of a release that has it",
			k.Name(), o.version, strings.Join(k.Versions(), ", "))
	}
	for _, path := range []fieldpath.Path{fieldpath.Of("spec"), immutability.ForProvider} {
		if value := path.In(o.root); value.Kind() > jsontree.Null && value.Kind() != jsontree.Object {
			return o.Errorf("%s is no object; write its fields as a mapping", path)
		}
	}
	return nil
}

// defaulted returns an object as the API server converts it: with its own version's defaults, which rules read too.
func (o *object) defaulted(k *declared.Kind) *jsontree.Node {
	return defaulted(o.root, k.Schemas[o.version])
}

// newest returns an object as the provider sees it, or nil for none.
func (o *object) newest(k *declared.Kind) (*jsontree.Node, error) {
	if o == nil {
		return nil, nil
	}
	if o.version == k.Newest() {
		return o.root, nil
	}
	converted, err := k.Convert(o.defaulted(k), k.Newest())
	if err != nil {
		return nil, o.Errorf("%w", err)
	}
	return converted, nil
}

// unmoved returns an object's blocks in the newest version, before any value has left initProvider.
func (o *object) unmoved(k *declared.Kind) (observed.Spec, error) {
	if o == nil {
		return observed.Spec{}, nil
	}
	if o.version == k.Newest() {
		return observed.SpecOf(defaulted(o.root, k.Schema)), nil
	}
	return observed.Unmoved(o.root, func(root *jsontree.Node) (*jsontree.Node, error) {
		converted, err := (&object{o.Position, root, o.version}).newest(k)
		return defaulted(converted, k.Schema), err
	})
}
