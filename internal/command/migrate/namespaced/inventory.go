package namespaced

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// managed is a managed resource, from the files or from the cluster.
type managed struct {
	*jsontree.Node
	kind                     *kind
	version, namespace, name string
}

func (r *managed) String() string {
	if r.kind.Namespaced && r.namespace != "" {
		return r.kind.ShortName + " " + r.namespace + "/" + r.name
	}
	return r.kind.ShortName + " " + r.name
}

// with returns the resource with other content.
func (r managed) with(object *jsontree.Node) *managed {
	r.Node = object
	return &r
}

// schema is nil if the CRD lacks the resource's version.
func (r *managed) schema() *schema.Node { return r.kind.Schemas[r.version] }

// isIn takes a manifest without a namespace to be applied to this one.
func (r *managed) isIn(namespace string) bool { return r.namespace == namespace || r.namespace == "" }

func metadata(object *jsontree.Node, field string) *jsontree.Node {
	return object.Get("metadata").Get(field)
}

func annotation(object *jsontree.Node, key string) string {
	return metadata(object, "annotations").Get(key).Text()
}

func annotate(object *jsontree.Node, key, value string) {
	object.Block("metadata").Block("annotations").Set(key, jsontree.NewString(value))
}

func externalName(object *jsontree.Node) string { return annotation(object, record.ExternalNameKey) }

// key is what a resource can be looked up by. Its zero fields match anything.
type key struct {
	kind               *kind
	name, externalName string
	label, labelValue  string
}

type index map[key][]*managed

func (x index) add(r *managed) {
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

func (x index) named(k *kind, name string) []*managed {
	if name == "" {
		return nil
	}
	return x[key{kind: k, name: name}]
}

func (x index) inNamespace(k *kind, name, namespace string) []*managed {
	return xslices.Filter(x.named(k, name), func(r *managed) bool { return r.isIn(namespace) })
}

func (x index) labelled(k *kind, labels *jsontree.Node) []*managed {
	fewest := x[key{kind: k}]
	for label, value := range labels.Members() {
		if found := x[key{kind: k, label: label, labelValue: value.Text()}]; len(found) < len(fewest) {
			fewest = found
		}
	}
	return slices.DeleteFunc(slices.Clone(fewest), func(r *managed) bool {
		for label, value := range labels.Members() {
			if !jsontree.Equal(metadata(r.Node, "labels").Get(label), value) {
				return true
			}
		}
		return false
	})
}

// inventory is everything that a run knows.
type inventory struct {
	Options
	kinds          *kinds
	files, cluster index
	moves          []*move
	moveOf         map[key]*move
	// liveOld are the cluster's cluster-scoped managed resources.
	liveOld []*managed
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

func newInventory(objects []*jsontree.Node, options Options) (*inventory, error) {
	inv := &inventory{
		Options: options, kinds: newKinds(options.Catalog), files: index{}, cluster: index{},
		moveOf: map[key]*move{}, secrets: map[string]bool{}, secretsOf: map[string][]string{},
		configs: map[providerConfig]bool{},
	}
	for i, object := range objects {
		r, err := inv.read(object, inv.files)
		if err != nil {
			return nil, err
		}
		if r != nil && !r.kind.Namespaced {
			m := &move{inventory: inv, index: i, old: r}
			inv.moves, inv.moveOf[key{kind: r.kind, name: r.name}] = append(inv.moves, m), m
		}
	}
	for _, object := range options.Live {
		r, err := inv.read(object, inv.cluster)
		if err != nil {
			return nil, err
		}
		if r != nil && !r.kind.Namespaced {
			inv.liveOld = append(inv.liveOld, r)
		}
		if object.Get("kind").Text() == "Secret" {
			secret := metadata(object, "namespace").Text() + "/" + metadata(object, "name").Text()
			inv.secrets[secret] = true
			for _, owner := range metadata(object, "ownerReferences").Items() {
				uid := owner.Get("uid").Text()
				inv.secretsOf[uid] = append(inv.secretsOf[uid], secret)
			}
		}
	}
	return inv, nil
}

// read returns nil for an object that is no managed resource.
func (inv *inventory) read(object *jsontree.Node, into index) (*managed, error) {
	t := resource.TypeOf(object)
	namespace, name := metadata(object, "namespace").Text(), metadata(object, "name").Text()
	if t.Kind == clusterProviderConfig {
		inv.configs[providerConfig{t.Group, name}] = true
	}
	k, err := inv.kinds.find(t.Name())
	if k == nil || err != nil {
		if forProvider(object) != nil && namespace == "" && !strings.Contains(t.Group, ".m.") {
			inv.unknown = append(inv.unknown, object)
		}
		return nil, err
	}
	r := &managed{object, k, t.Version, namespace, name}
	into.add(r)
	return r, nil
}

// moveFor returns the move of a cluster-scoped resource, or nil if the files lack it.
func (inv *inventory) moveFor(r *managed) *move { return inv.moveOf[key{kind: r.kind, name: r.name}] }
