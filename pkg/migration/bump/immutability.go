package bump

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// removable returns what a bump takes out of a kind's initProvider, and those of
// the paths that rest on a description.
func removable(known *declared.Fields, kind string, root *schema.Node, guessed []string) (removed, inferred []string) {
	parameters := root.At(observed.ForProvider)
	certain, inLists := known.Of(kind, parameters)
	layers := immutability.Layers{{Add: immutability.SetOf(guessed...)}, certain}
	s := selection{layers, certain.Add, inLists, known.MayReplace(kind, parameters), parameters}
	block := root.At(observed.InitProvider)
	if !block.IsObject() {
		return nil, nil
	}
	all := s.inBlock(nil, block, nil)
	return all.removed, all.guessed
}

// selection chooses among one kind's fields.
type selection struct {
	layers           immutability.Layers
	certain, inLists immutability.Set
	mayReplace       declared.MayReplace
	parameters       *schema.Node
}

// verdict is about a field or a block.
type verdict struct {
	immutable, inferred bool
	// removed can go from inside it, if it stays. guessed are those of them that rest on a description.
	removed, guessed []string
}

// inBlock ignores a list's keys, which upjet adds and Terraform does not know.
func (s selection) inBlock(path fieldpath.Path, block *schema.Node, keys []string) (all verdict) {
	repeated := len(path.Names()) < len(path) || slices.Contains(path, fieldpath.EveryKey)
	leaves := 0
	all.immutable = true
	for _, unit := range block.Units() {
		if slices.Contains(keys, unit.Value) && block.Field(unit.Value).Props.Default != nil {
			continue
		}
		inner := path.Child(unit.Value)
		field := s.inField(inner, block.Field(unit.Value))
		leaves++
		all.immutable, all.inferred = all.immutable && field.immutable, all.inferred || field.inferred
		if !field.immutable || repeated && (!s.inLists.Covers(inner) || slices.Contains(keys, unit.Value)) {
			all.removed, all.guessed = append(all.removed, field.removed...), append(all.guessed, field.guessed...)
			continue
		}
		for _, name := range unit.Members() {
			if block.Field(name) != nil && s.parameters.At(path.Child(name)) != nil {
				all.removed = append(all.removed, path.Child(name).String())
				if field.inferred {
					all.guessed = append(all.guessed, path.Child(name).String())
				}
			}
		}
	}
	all.immutable = all.immutable && leaves > 0
	return all
}

func (s selection) inField(path fieldpath.Path, field *schema.Node) verdict {
	if s.parameters.At(path) == nil {
		return verdict{} // it would have nowhere to go
	}
	if immutability.IsLeaf(path[len(path)-1].Name, field) {
		// A conditional field can be updated, so initProvider still has a use for it.
		immutable := s.layers.Forces(path) && !s.mayReplace.IsConditional(path)
		return verdict{immutable: immutable, inferred: !s.certain.Covers(path)}
	}
	path, block := field.EnterAll(path)
	return s.inBlock(path, block, field.Keys)
}
