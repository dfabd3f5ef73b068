package observed

import (
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Spec is the two blocks of a managed resource's parameters.
type Spec struct{ ForProvider, InitProvider *jsontree.Node }

// SpecOf returns an object's blocks as they are.
func SpecOf(object *jsontree.Node) Spec { return Spec{ForProvider.In(object), InitProvider.In(object)} }

// Unmoved returns an object's blocks with the names and types of the version that
// convert gives, but with each value still in the block that it came from.
func Unmoved(object *jsontree.Node, convert func(*jsontree.Node) (*jsontree.Node, error)) (Spec, error) {
	if object.Get("spec").Kind() != jsontree.Object {
		return Spec{}, nil
	}
	alone := func(block *jsontree.Node) (*jsontree.Node, error) {
		bare := object.Clone()
		bare.Get("spec").Set("initProvider", nil)
		bare.Get("spec").Set("forProvider", block.Clone())
		converted, err := convert(bare)
		return ForProvider.In(converted), err
	}
	forProvider, err := alone(ForProvider.In(object))
	if err != nil || InitProvider.In(object) == nil {
		return Spec{ForProvider: forProvider}, err
	}
	initProvider, err := alone(InitProvider.In(object))
	return Spec{forProvider, initProvider}, err
}

// Merged returns the parameters that upjet gives to Terraform. They share values with the spec.
func (s Spec) Merged() *jsontree.Node { return merge(s.ForProvider, s.InitProvider) }

func merge(winner, other *jsontree.Node) *jsontree.Node {
	switch {
	case other == nil:
		return winner
	case empty.JSON(winner):
		return other
	case winner.Kind() == jsontree.Object:
		merged := jsontree.NewObject()
		for name, member := range winner.Members() {
			merged.Set(name, member)
		}
		for name := range other.Members() {
			merged.Set(name, merge(winner.Get(name), other.Get(name)))
		}
		return merged
	case hasBlocks(winner):
		merged := jsontree.NewArray()
		for i, item := range winner.Items() {
			merged.Push(merge(item, other.Item(i)))
		}
		return merged
	}
	return winner
}

func hasBlocks(list *jsontree.Node) bool { return list.Item(0).Kind() == jsontree.Object }
