package constraint

import (
	"fmt"
	"maps"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// loop is a condition on the items of a list, or on the keys of a map.
type loop struct {
	*problem
	name string
	// over is nil unless the loop goes over a path. ofItem then judges the item that has a place.
	over   *reference
	ofItem func() verdict
	// ofEach is for a list that the rule writes out, and works says that making it is no error.
	ofEach []verdict
	works  *formula
}

// loop reads the operands of a macro such as all: a list, a variable and a condition.
func (s scope) loop(args []ast.Expr) loop {
	l := loop{problem: s.problem, name: s.spellLoop(operators.All, args)}
	with := func(v variable) verdict {
		inner := scope{s.problem, maps.Clone(s.variables)}
		inner.variables[args[1].AsIdent()] = v
		return inner.verdict(args[2])
	}
	items := args[0].AsList().Elements()
	if args[0].Kind() == ast.ListKind && len(xslices.Filter(items, isCondition)) == len(items) {
		l.ofEach, l.works = []verdict{}, always
		for _, item := range items {
			condition := s.verdict(item)
			l.ofEach = append(l.ofEach, with(variable{condition: &condition, name: s.spell(item)}))
			l.works = and(l.works, condition.works())
		}
	} else if item, ok := s.itemOf(args[0]); ok && s.isPlain(item.parent(), list|object) {
		l.over, l.ofItem = new(item.parent()), func() verdict { return with(item) }
	}
	return l
}

func (s scope) itemOf(e ast.Expr) (variable, bool) {
	r, ok := s.resolve(e)
	if ok && s.nodeOf(r).IsMap() {
		return variable{reference: r.with(fieldpath.EveryKey), isKey: true}, true
	}
	return variable{reference: r.with(fieldpath.EveryItem)}, ok && s.nodeOf(r).IsList()
}

// contains reads value in list, and key in map.
func (s scope) contains(value any, e ast.Expr) (verdict, bool) {
	item, ok := s.itemOf(e)
	key, isText := value.(string)
	switch {
	case !ok || value == nil || !s.isPlain(item.parent(), list|object):
		return verdict{}, false
	case item.isKey:
		return whether(s.present(item.parent().child(key))).onlyIf(s.isSet(item.parent())), isText
	}
	l := loop{problem: s.problem, name: fmt.Sprintf("%#v in %s", value, s.spell(e)), over: new(item.parent())}
	l.ofItem = func() verdict { return whether(s.equals(s.valueOf(item.reference), value)) }
	return l.exists(), s.isPlain(item.reference, text|number|boolean)
}

func (l loop) all() verdict { return l.forEach("all ", func(v verdict) verdict { return v }) }

const noItem = "none "

func (l loop) exists() verdict { return l.forEach(noItem, verdict.not).not() }

func (l loop) forEach(name string, holds func(verdict) verdict) verdict {
	switch {
	case l.ofEach != nil:
		v := whether(always)
		for _, each := range l.ofEach {
			v = v.and(holds(each))
		}
		return v.onlyIf(l.works)
	case l.over == nil:
		return l.unknown(name + l.name)
	}
	ofItem := func() verdict { return holds(l.ofItem()) }
	return l.forAll(l.valueOf(*l.over), name+l.name, ofItem).onlyIf(l.isSet(*l.over))
}

// counts says that the condition holds for at least so many items. An error in any item is an error.
func (l loop) counts(least float64) verdict {
	if l.ofEach != nil {
		return countOf(l.ofEach, least).onlyIf(l.works)
	}
	some, holds := l.exists(), always
	if least > 0 {
		holds = some.isTrue
	}
	if least > 1 {
		holds = and(holds, l.hasSize(l.computed("those of "+l.name, list), least))
	}
	if least > 1 && l.over != nil {
		holds = and(holds, l.hasSize(l.valueOf(*l.over), least))
	}
	return whether(holds).onlyIf(or(some.isFalse, and(some.isTrue, l.opaque("each works", l.name))))
}

func countOf(conditions []verdict, least float64) verdict {
	holds := xslices.Map(conditions, func(v verdict) *formula { return v.isTrue })
	return whether(atLeast(int(min(least, exact)), holds...)).onlyIf(and(xslices.Map(conditions, verdict.works)...))
}

// forAll judges a list by its one item that has a place. One loop over a list may choose that to be the
// worst item, which then decides alone. Any other loop must hold for that item, and for the others.
func (p *problem) forAll(at *place, name string, ofItem func() verdict) verdict {
	mayChoose := !p.isStating && !p.factsChoose || p.isStating && p.factsChoose && strings.HasPrefix(name, noItem)
	name = at.name + name
	if known, ok := p.loops[name]; ok {
		return known
	}
	item := at.item(p)
	if item == nil || p.isStating && !p.factsChoose && !item.isChosen && at.node.Props.Default != nil {
		return p.unknown(name) // a list with a default is best left out of a witness
	}
	decides := mayChoose && !item.isChosen
	item.isChosen = item.isChosen || decides
	v := whether(not(p.hasSize(at, 1))).or(ofItem())
	if !decides {
		return v.and(whether(not(p.hasSize(at, 2))).or(p.unknown(name)))
	}
	p.loops[name] = v
	return v
}

// keyOf is the place of the key of a map's one value that has a place.
func (p *problem) keyOf(at *place) *place {
	if at.key == nil {
		at.key = p.computed("the key in "+at.name, text)
	}
	return at.key
}

func isLoop(e ast.Expr, name string) bool {
	return e.AsCall().FunctionName() == name && len(celrule.Children(e)) == 3
}
