package cel

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kubecel "k8s.io/apiserver/pkg/cel"

	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// object is an object or a map of self. It reads a member only when that is asked for.
type object struct {
	in    *input
	node  *jsontree.Node
	shape *shape.Shape
	keys  []ref.Val // sorted, on first use
}

func (o *object) Find(key ref.Val) (ref.Val, bool) {
	text, ok := key.(types.String)
	if !ok {
		return nil, false
	}
	name := string(text)
	if len(o.shape.Fields) > 0 && strings.Contains(name, "__") {
		if plain, ok := kubecel.Unescape(name); ok && o.shape.Fields[plain] != nil {
			name = plain
		}
	}
	member, s := o.node.Member(name), o.shape.Member(name)
	if !o.isSet(name, member, s) {
		return nil, false
	}
	return o.in.read(member, s), true
}

// isSet follows Kubernetes: a field that is null is not set, but a map may hold null.
func (o *object) isSet(name string, member *jsontree.Node, s *shape.Shape) bool {
	if member == nil || s == nil {
		return false
	}
	return member.Kind() != jsontree.Null || o.shape.Fields[name] == nil && (s.Nullable || s.Type == shape.Any)
}

func (o *object) sortedKeys() []ref.Val {
	if o.keys == nil {
		o.keys = make([]ref.Val, 0, o.node.Len())
		for name, member := range o.node.Members() {
			if o.isSet(name, member, o.shape.Member(name)) {
				o.keys = append(o.keys, types.String(name))
			}
		}
		slices.SortFunc(o.keys, compareKeys)
	}
	return o.keys
}

func (o *object) Get(key ref.Val) ref.Val {
	if value, found := o.Find(key); found {
		return value
	}
	return types.NewErr("no such key: %v", key)
}

func (o *object) Contains(key ref.Val) ref.Val {
	_, found := o.Find(key)
	return types.Bool(found)
}

// Fold spares a loop over keys and values the iterator.
func (o *object) Fold(folder traits.Folder) {
	for _, key := range o.sortedKeys() {
		if !folder.FoldEntry(key, o.Get(key)) {
			return
		}
	}
}

func (o *object) Equal(other ref.Val) ref.Val {
	entries, ok := other.(traits.Mapper)
	if !ok || entries.Size() != o.Size() {
		return types.False
	}
	for _, key := range o.sortedKeys() {
		if theirs, found := entries.Find(key); !found || types.Equal(o.Get(key), theirs) != types.True {
			return types.False
		}
	}
	return types.True
}

func (o *object) ConvertToType(to ref.Type) ref.Val {
	switch to {
	case types.MapType:
		return o
	case types.TypeType:
		return types.MapType
	}
	return types.NewErr("type conversion error from 'map' to '%s'", to.TypeName())
}

func (o *object) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("type conversion error from 'map' to '%s'", to)
}

func (o *object) Iterator() traits.Iterator { return iterate(o.sortedKeys()) }
func (o *object) Size() ref.Val             { return types.Int(len(o.sortedKeys())) }
func (o *object) IsZeroValue() bool         { return len(o.sortedKeys()) == 0 }
func (o *object) Type() ref.Type            { return types.MapType }
func (o *object) Value() any                { return o }
func (o *object) String() string            { return o.node.Content() }
