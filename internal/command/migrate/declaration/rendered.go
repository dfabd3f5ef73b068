package declaration

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Difference returns the first path at which two values differ. Null and an empty block are like none.
func Difference(at fieldpath.Path, a, b *jsontree.Node) (path fieldpath.Path, differs bool) {
	isBlock := func(n *jsontree.Node) bool { return n.Kind() <= jsontree.Null || n.Kind() == jsontree.Object }
	switch {
	case isBlock(a) && isBlock(b):
		for _, block := range []*jsontree.Node{b, a} {
			for name := range block.Members() {
				if !differs && (block == b || b.Get(name) == nil) {
					path, differs = Difference(at.Child(name), a.Get(name), b.Get(name))
				}
			}
		}
	case a.Kind() == jsontree.Array && b.Kind() == jsontree.Array && a.Len() == b.Len():
		for i := 0; i < a.Len() && !differs; i++ {
			path, differs = Difference(at.Item(i), a.Item(i), b.Item(i))
		}
	default:
		return at, !jsontree.Equal(a, b)
	}
	return path, differs
}

// MayMake reports whether an object has all that a declaration always spells.
func (n *Node) MayMake(object *jsontree.Node) bool {
	own, isTyped := n.Type()
	return (!isTyped || own == resource.TypeOf(object)) && n.agrees(object, n.Named("kind"))
}

func (n *Node) agrees(value *jsontree.Node, always []*Node) bool {
	return !slices.ContainsFunc(n.Children, func(child *Node) bool {
		switch {
		case n.Form != Object || len(always) == 0 || child.Beyond(always[0]) != nil || len(n.Named(child.Name)) > 1:
			return false
		case child.Form == Scalar:
			return child.Literal.Kind() > jsontree.Null && !jsontree.Equal(child.Literal, value.Get(child.Name))
		}
		return !child.agrees(value.Get(child.Name), always)
	})
}

// IsShownBy reports whether objects, as the old text rendered them, have a value for each of a plan's edits.
// Only then does comparing them with the new ones prove all of the rewrite.
func (p *Plan) IsShownBy(objects []*jsontree.Node) bool {
	name, unseen := p.Root.Text("metadata", "name"), slices.Clone(p.Edits)
	return slices.ContainsFunc(objects, func(object *jsontree.Node) bool {
		if name != "" && name != object.Get("metadata").Get("name").Text() || !p.Root.MayMake(object) {
			return false
		}
		unseen = slices.DeleteFunc(unseen, func(e Edit) bool { return hasAny(object, e.Path.Names()) })
		return len(unseen) == 0
	})
}

// hasAny follows a path of names through all items of the lists on its way.
func hasAny(value *jsontree.Node, names fieldpath.Path) bool {
	switch {
	case len(names) == 0:
		return value.Kind() > jsontree.Null
	case value.Kind() == jsontree.Array:
		return slices.ContainsFunc(value.Slice(), func(item *jsontree.Node) bool { return hasAny(item, names) })
	}
	return hasAny(value.Get(names[0].Name), names[1:])
}

// Proof compares what a text rendered with what its rewrite renders, object by object.
type Proof struct {
	Migration
	Before, After []*jsontree.Node
	// Again renders the old text once more, to tell what is random or depends on the time. It may be nil.
	Again func() []*jsontree.Node
	// Incomplete says that something else may add to the objects.
	Incomplete bool
}

// Verdict is what a proof says of one object, at an index.
type Verdict struct {
	// Found are the findings of migrating the old one, and an error if the new one is not what that gives.
	Found finding.List
	// IsLeft says that the object is as it was, though it is to migrate.
	IsLeft bool
}

// Judge returns a verdict for each old object.
func (p Proof) Judge() ([]Verdict, error) {
	verdicts := make([]Verdict, len(p.Before))
	again := sync.OnceValue(func() []*jsontree.Node {
		if p.Again == nil {
			return nil
		}
		return p.Again()
	})
	for i, old := range p.Before {
		v := &verdicts[i]
		if len(p.After) != len(p.Before) {
			v.Found = failure(old, nil, fmt.Sprintf("%d objects in the place of %d", len(p.After), len(p.Before)))
			continue
		}
		want, found, err := p.Migrate(Manifest{Value: old, Incomplete: p.Incomplete})
		if err != nil {
			return nil, err
		}
		next := p.After[i]
		if _, differs := Difference(nil, want, next); differs && len(again()) == len(p.Before) {
			next = steady(next.Clone(), old, again()[i])
		}
		_, changed := Difference(nil, old, next)
		path, differs := Difference(nil, want, next)
		v.Found, v.IsLeft = found, !changed && differs
		if changed && differs && !slices.ContainsFunc(found, finding.Finding.IsError) {
			v.Found = append(v.Found, failure(old, path, fmt.Sprintf("%s in the place of %s",
				cmp.Or(path.In(next).String(), "nothing"), cmp.Or(path.In(want).String(), "nothing")))...)
		}
	}
	return verdicts, nil
}

func failure(object *jsontree.Node, path fieldpath.Path, got string) finding.List {
	t, name := resource.TypeOf(object), object.Get("metadata").Get("name").Text()
	at := finding.Place{Kind: t.Name(), Name: name, Subject: finding.Join(" ", t.Kind, name), Path: path.String()}
	return finding.List{finding.ProofFailed.At(at, "the rewrite would render "+got+", so it is not made",
		"migrate this by hand")}
}

// steady gives a new object the old one's strings where two renderings of the old text differ.
func steady(next, old, again *jsontree.Node) *jsontree.Node {
	if next.Kind() == jsontree.String && old.Kind() == jsontree.String && !jsontree.Equal(old, again) {
		return old
	}
	if old.Kind() == jsontree.Array && next.Kind() == jsontree.Object {
		old, again = old.Item(0), again.Item(0)
	}
	for name, member := range next.Members() {
		next.Set(name, steady(member, old.Member(name), again.Member(name)))
	}
	for i, item := range next.Items() {
		next.SetItem(i, steady(item, old.Item(i), again.Item(i)))
	}
	return next
}
