package namespaced

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const externalNameKey = "crossplane.io/external-name"

// resource is a managed resource, from the files or from the cluster.
type resource struct {
	*jsontree.Node
	kind                     *kind
	version, namespace, name string
}

func (r *resource) String() string {
	if r.kind.namespaced && r.namespace != "" {
		return r.kind.short + " " + r.namespace + "/" + r.name
	}
	return r.kind.short + " " + r.name
}

// schema is nil if the CRD lacks the resource's version.
func (r *resource) schema() *schema.Node { return r.kind.schemas[r.version] }

// isIn takes a manifest without a namespace to be applied to this one.
func (r *resource) isIn(namespace string) bool { return r.namespace == namespace || r.namespace == "" }

func metadata(object *jsontree.Node, field string) *jsontree.Node {
	return object.Get("metadata").Get(field)
}

func annotation(object *jsontree.Node, key string) string {
	return metadata(object, "annotations").Get(key).Text()
}

func externalName(object *jsontree.Node) string { return annotation(object, externalNameKey) }

// block returns an object's member, after making it if need be.
func block(object *jsontree.Node, name string) *jsontree.Node {
	if object.Get(name).Kind() != jsontree.Object {
		object.Set(name, jsontree.NewObject())
	}
	return object.Get(name)
}

// key is what a resource can be looked up by. Its zero fields match anything.
type key struct {
	kind               *kind
	name, externalName string
	label, labelValue  string
}

type index map[key][]*resource

func (x index) add(r *resource) {
	keys := []key{{kind: r.kind}}
	if r.name != "" {
		keys = append(keys, key{kind: r.kind, name: r.name})
	}
	if name := externalName(r.Node); name != "" {
		keys = append(keys, key{kind: r.kind, externalName: name})
	}
	for label, value := range metadata(r.Node, "labels").Members() {
		keys = append(keys, key{kind: r.kind, label: label, labelValue: value.Text()})
	}
	for _, k := range keys {
		x[k] = append(x[k], r)
	}
}

func (x index) named(k *kind, name string) []*resource {
	if name == "" {
		return nil
	}
	return x[key{kind: k, name: name}]
}

func (x index) inNamespace(k *kind, name, namespace string) []*resource {
	return slices.DeleteFunc(slices.Clone(x.named(k, name)), func(r *resource) bool { return !r.isIn(namespace) })
}

func (x index) labelled(k *kind, labels *jsontree.Node) []*resource {
	fewest := x[key{kind: k}]
	for label, value := range labels.Members() {
		if found := x[key{kind: k, label: label, labelValue: value.Text()}]; len(found) < len(fewest) {
			fewest = found
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), func(r *resource) bool {
		for label, value := range labels.Members() {
			if !jsontree.Equal(metadata(r.Node, "labels").Get(label), value) {
				return true
			}
		}
		return false
	})
}

// world is everything that a run knows.
type world struct {
	Options
	kinds       *kinds
	given, live index
	moves       []*move
	moveOf      map[key]*move
	// liveOld are the cluster's cluster-scoped managed resources.
	liveOld []*resource
	// secretsOf has the cluster's Secrets by their owners' UIDs.
	secretsOf map[string][]string
	// secrets are all that the cluster is known to have.
	secrets map[string]bool
	// unknown are the cluster-scoped managed resources whose CRDs are missing.
	unknown []*jsontree.Node
	// configs are the ClusterProviderConfigs that exist, or were warned of.
	configs map[providerConfig]bool
}

type providerConfig struct{ group, name string }

func newWorld(objects []*jsontree.Node, options Options) (*world, error) {
	w := &world{
		Options: options, kinds: newKinds(options.Catalog), given: index{}, live: index{},
		moveOf: map[key]*move{}, secrets: map[string]bool{}, secretsOf: map[string][]string{}, configs: map[providerConfig]bool{},
	}
	for i, object := range objects {
		r, err := w.read(object, w.given)
		if err != nil {
			return nil, err
		}
		if r != nil && !r.kind.namespaced {
			m := &move{world: w, index: i, old: r}
			w.moves, w.moveOf[key{kind: r.kind, name: r.name}] = append(w.moves, m), m
		}
	}
	for _, object := range options.Live {
		r, err := w.read(object, w.live)
		if err != nil {
			return nil, err
		}
		if r != nil && !r.kind.namespaced {
			w.liveOld = append(w.liveOld, r)
		}
		if object.Get("kind").Text() == "Secret" {
			secret := metadata(object, "namespace").Text() + "/" + metadata(object, "name").Text()
			w.secrets[secret] = true
			for _, owner := range metadata(object, "ownerReferences").Items() {
				uid := owner.Get("uid").Text()
				w.secretsOf[uid] = append(w.secretsOf[uid], secret)
			}
		}
	}
	return w, nil
}

// read returns nil for an object that is no managed resource.
func (w *world) read(object *jsontree.Node, into index) (*resource, error) {
	group, version, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	kindName, name := object.Get("kind").Text(), metadata(object, "name").Text()
	if kindName == clusterProviderConfig {
		w.configs[providerConfig{group, name}] = true
	}
	k, err := w.kinds.find(kindName + "." + group)
	if k == nil || err != nil {
		if forProvider(object) != nil && metadata(object, "namespace").Text() == "" && !strings.Contains(group, ".m.") {
			w.unknown = append(w.unknown, object)
		}
		return nil, err
	}
	r := &resource{object, k, version, metadata(object, "namespace").Text(), name}
	into.add(r)
	return r, nil
}

// moveFor returns the move of a cluster-scoped resource, or nil if the files lack it.
func (w *world) moveFor(r *resource) *move { return w.moveOf[key{kind: r.kind, name: r.name}] }
