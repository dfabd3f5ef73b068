// Package constraint proves that whatever one schema accepts also passes a keyword or a CEL rule of another.
// Where it cannot, it gives a value that may fail. Only the API server's validator can say that it does.
//
// Keywords and rules become formulas over conditions on single values, and a search looks for truths of
// those that satisfy the old schema and not the new keyword. A part of a rule that it has no model of is a
// condition of its own, which can only equal the same text elsewhere. So a proof holds, and not all are found.
package constraint

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Props is a schema, or some of its keywords.
type Props = apiextensionsv1.JSONSchemaProps

// Schemas are the two that are compared. Next may be nil where no field is new.
type Schemas struct {
	Old, Next *schema.Node
	// Sources returns the paths in Old whose values reach a path in Next. If it is nil, nothing moves.
	Sources func(fieldpath.Path) []fieldpath.Path
}

// Guess is a value that may fail, as sigs.k8s.io/json would decode it, or nil. Stored is what it updates, if anything.
type Guess struct{ Value, Stored any }

// Violate looks for a value of Old in which the path of Next fails the keywords or their rules.
// proven says that there is none.
func (s Schemas) Violate(at fieldpath.Path, keywords *Props) (guess Guess, proven bool) {
	p := newProblem(s)
	guess, proven = p.violate(at, keywords)
	if !proven && len(p.loops) > 0 {
		// That an item exists may follow from the one that an old rule asks for.
		p = newProblem(s)
		p.factsChoose = true
		_, proven = p.violate(at, keywords)
	}
	return guess, proven
}

func newProblem(s Schemas) *problem {
	s.Next = cmp.Or(s.Next, s.Old)
	return &problem{Schemas: s, places: map[string]*place{}, atoms: map[condition]*atom{}, loops: map[string]verdict{}}
}

func (p *problem) violate(at fieldpath.Path, keywords *Props) (guess Guess, proven bool) {
	target := reference{path: at, next: true}
	p.goalPaths = p.sourcePaths(target)
	// The goal goes first, since it chooses which item of each list is looked at.
	holds := []*formula{p.keywords(target, keywords)}
	for _, rule := range keywords.XValidations {
		holds = append(holds, p.rule(target, rule))
	}
	goal := and(p.present(target), not(and(holds...)))
	root := p.place(nil, false)
	p.facts = append(p.facts, root.present)
	for ; len(p.undescribed) > 0; p.undescribed = p.undescribed[1:] {
		p.describe(p.undescribed[0])
	}
	search := search{atoms: len(p.atoms)}
	if found, _ := search.satisfy(slices.Insert(p.facts, 0, goal), goal); !found {
		return guess, !search.gaveUp()
	}
	guess.Value = build(root)
	if stored := p.places[placeName(nil, true)]; stored != nil && stored.present.atom.truth == yes {
		guess.Stored = build(stored)
	}
	return guess, false
}

// Example returns a small value that a schema is likely to accept, and that is none of the others.
func Example(n *schema.Node, others ...any) any {
	unwanted := &Props{Not: new(Props)}
	if others != nil {
		unwanted = &Props{Enum: enumOf(others)}
	}
	if n.IsNullable() { // null passes all but an enum
		props, changed := *n.Props, *n
		props.Nullable, changed.Props = false, &props
		n = &changed
	}
	guess, _ := Schemas{Old: n}.Violate(nil, unwanted)
	return guess.Value
}
