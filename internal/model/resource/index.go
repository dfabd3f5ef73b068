package resource

import (
	"sync"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// Type is what an object says that it is.
type Type struct{ Group, Version, Kind string }

// TypeOf reads an object's apiVersion and kind.
func TypeOf(object *jsontree.Node) Type {
	group, version := apiversion.Split(object.Get("apiVersion").Text())
	return Type{group, version, object.Get("kind").Text()}
}

// Name returns Kind.group.
func (t Type) Name() string { return t.Kind + "." + t.Group }

// Index has a catalog's kinds by Kind.group, each as the K that a command makes of it. It is safe for concurrent use.
type Index[K any] map[string]func() (*K, error)

// NewIndex plans and prepares a kind once, on first use.
func NewIndex[K any](catalog *migration.Catalog, prepare func(*Kind) (*K, error)) Index[K] {
	index := Index[K]{}
	for _, name := range catalog.Names() {
		index[name] = sync.OnceValues(func() (*K, error) {
			planned, err := catalog.Kind(name)
			if err != nil {
				return nil, err
			}
			return prepare(New(planned))
		})
	}
	return index
}

// Find returns nil and no error if there is no kind of that name.
func (index Index[K]) Find(name string) (*K, error) {
	if load := index[name]; load != nil {
		return load()
	}
	return nil, nil
}
