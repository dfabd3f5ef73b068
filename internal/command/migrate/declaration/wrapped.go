package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// manifests are where an Object of provider-kubernetes has its resource, as it is desired and as it is observed.
var manifests = []fieldpath.Path{observed.ForProvider.Child("manifest"), observed.AtProvider.Child("manifest")}

// NewComposed takes a resource's upgrade, and that of its manifest if it is an Object. Either may be nil.
func NewComposed(name string, own, manifest *Upgrade) Observed {
	if !manifest.IsBehind() {
		return Observed{{Name: name, Upgrade: own}}
	}
	wrapped := Observed{{Name: name, Upgrade: manifest.inObject(), InObject: true}}
	if own.IsBehind() {
		return append(wrapped, Composed{Name: name, Upgrade: own})
	}
	return wrapped
}

// ManifestOf returns what an Object holds.
func ManifestOf(object *jsontree.Node) *jsontree.Node { return manifests[0].In(object) }

// composed returns what the steps of a Composition can observe of a declaration.
func (p *Plan) composed(name string) Observed {
	var manifest *Upgrade
	p.Root.Walk(func(n *Node) bool {
		if n.Name == "manifest" && p.Resources[n].IsBehind() && manifest == nil {
			manifest = p.Resources[n]
		}
		return true
	})
	return NewComposed(name, p.Resources[p.Root], manifest)
}

// inObject returns the same upgrade for the paths of an Object.
func (u *Upgrade) inObject() *Upgrade {
	trip := func(path fieldpath.Path) step.Trip {
		for _, at := range manifests {
			if len(path) > len(at) && path.StartsWith(at) {
				inner := u.Trip(path[len(at):])
				inner.To = at.With(inner.To...)
				return inner
			}
		}
		return step.Trip{To: path, Rewritten: slices.ContainsFunc(manifests, func(at fieldpath.Path) bool {
			return at.StartsWith(path)
		})}
	}
	return &Upgrade{From: u.From, To: u.To, Old: objectAround(u.Old), New: objectAround(u.New), Trip: trip}
}

func objectAround(manifest *schema.Node) *schema.Node {
	root := &schema.Node{Type: shape.Object, Fields: map[string]*schema.Node{}}
	for _, at := range manifests {
		n := manifest
		for _, segment := range slices.Backward(at[1:]) {
			n = &schema.Node{Type: shape.Object, Fields: map[string]*schema.Node{segment.Name: n}}
		}
		root.Fields[at[0].Name] = n
	}
	return root
}

// Keeps reports whether a path gives what it gave.
func (o Observed) Keeps(name string, path fieldpath.Path) bool {
	for end := range path {
		if read := o.Read(name, path[:end+1]); read != (Read{Inside: read.Inside && end < len(path)-1}) {
			return false
		}
	}
	return true
}
