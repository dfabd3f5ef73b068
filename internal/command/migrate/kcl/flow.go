package kcl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// What a value may be inside of, apart from a field.
const (
	anItem = "\x00item"
	aKey   = "\x00key"
	// aName is the key that says which composed resource is meant.
	aName = "\x00name"
)

// trace says that a value is a part of a resource, or holds one.
type trace struct {
	// root declares the resource. Without one it is composed, and has a name unless that is computed.
	root      *root
	name      string
	isDesired bool
	// around leads from the resource, or from its path, outwards to the value.
	around []string
	path   fieldpath.Path
	// call is the one that the value came into a lambda by.
	call *expr
	// isCopied says that it was put into another block.
	isCopied bool
}

func (t trace) inside(names ...string) trace {
	t.around = slices.Concat(t.around, names)
	return t
}

func (t trace) isObserved() bool { return t.root == nil && !t.isDesired }

func (t trace) isWhole() bool { return t.around == nil && t.path == nil }

// sighting is an expression that does something with a trace.
type sighting struct {
	trace
	at *expr
	// field is where the text has the last name of a path that is read.
	field span
}

// flow follows resources forwards, to all that reads or changes them. It takes no heed of the order of statements.
type flow struct {
	*Package
	seen map[visit]bool
	// isReached has the expressions with a trace, isStart those that make one, and isObserved whole composed ones.
	isReached, isStart, isObserved map[*expr]bool
	// reads select a field or an item, lookups ask if a computed field is there, and escapes use all of a value.
	reads, lookups, escapes []sighting
	merges                  []merge
	// instances are the configs of the package's own schemas.
	instances []*expr
	// lost is where there was too much to follow.
	lost *expr
}

type visit struct {
	at, call            *expr
	root                *root
	where               string
	isDesired, isCopied bool
}

func newFlow(p *Package) *flow {
	return &flow{
		Package: p, seen: map[visit]bool{},
		isReached: map[*expr]bool{}, isStart: map[*expr]bool{}, isObserved: map[*expr]bool{},
	}
}

// composedBy says for the parameters of function-kcl that hold resources whether those are the desired ones.
var composedBy = map[string]bool{"ocds": false, "dcds": true}

func (f *flow) followObserved() {
	var all []*expr
	for _, file := range f.files {
		file.body.walk(func(e *expr) {
			if all = append(all, e); e.is(configExpr) && e.head != nil && e.model() == nil {
				f.instances = append(f.instances, e)
			}
		})
	}
	for _, e := range all {
		for _, name := range []string{"ocds", "dcds"} {
			t := trace{isDesired: composedBy[name], around: []string{"Resource", aName}}
			switch {
			case e.is(callExpr) && e.head.is(nameExpr, "option") && e.args != nil &&
				strings.Contains(e.args[0].text, "params"):
				f.isStart[e] = true
				f.follow(e, t.inside(name))
			case e.is(selectorExpr, name) && e.from == nil, e.is(nameExpr, name, "_"+name) &&
				isOpenParameter(e.variable()):
				f.isStart[e] = true
				f.follow(e, t)
			}
		}
	}
}

// isOpenParameter reports whether a variable gets its value from outside the package.
func isOpenParameter(v *variable) bool {
	if v == nil || v.kind != parameter || !v.definitions[0].parent.is(lambdaExpr) {
		return v != nil && v.kind == attribute
	}
	_, areAll := callsOf(v.definitions[0].parent)
	return !areAll
}

// follow takes an expression that has a trace, and goes on to what uses it.
func (f *flow) follow(e *expr, t trace) {
	const mostLevels, visitsPerByte, leastVisits = 24, 8, 20000
	where := t.name + "\n" + strings.Join(t.around, "\n") + "\n" + t.path.String()
	v := visit{e, t.call, t.root, where, t.isDesired, t.isCopied}
	switch {
	case f.seen[v] || f.lost != nil || e.parent == nil:
		return
	case len(f.seen) > leastVisits+visitsPerByte*len(f.text):
		f.lost = e
		return
	case len(t.around) > mostLevels/2 || len(t.path) > mostLevels:
		f.escape(e, t)
		return
	}
	f.seen[v], f.isReached[e] = true, true
	f.isObserved[e] = f.isObserved[e] || t.root == nil && t.isWhole()
	if t.root == nil || t.path == nil || !f.builder.taken[e] || !e.is(selectorExpr) || e.from != nil {
		// else it is nodes
		f.onward(e, e.parent, t)
	}
}

func (f *flow) escape(e *expr, t trace) { f.escapes = append(f.escapes, sighting{trace: t, at: e}) }

func (f *flow) onward(e, parent *expr, t trace) {
	switch {
	case e.isTest():
	case parent.is(parenExpr), parent.is(ternaryExpr), parent.is(sliceExpr), parent.is(binaryExpr, "or", "and"):
		f.follow(parent, t)
	case parent.is(binaryExpr):
		f.operand(e, parent, t)
	case parent.is(selectorExpr):
		f.selectFrom(parent, key{parent.name, parent.text}, t)
	case parent.is(indexExpr) && parent.head == e:
		f.index(parent, t)
	case parent.is(callExpr) && parent.head != e, parent.is(keywordExpr):
		f.argument(e, e.around(callExpr), t)
	case parent.is(entryExpr) && parent.head != e:
		f.entry(parent, t)
	case parent.is(assignmentExpr):
		f.assignment(e, parent, t)
	case parent.is(spreadExpr):
		if parent.holder().is(configExpr) {
			f.merges = append(f.merges, merge{sighting{trace: t, at: parent.holder()}, e})
		}
		f.follow(parent.holder(), t)
	case parent.is(clauseExpr):
		f.iterate(parent, t)
	case parent.is(loopExpr, "map"):
		f.follow(parent, t.inside(anItem))
	case e.holder().is(listExpr):
		f.follow(e.holder(), t.inside(anItem))
	case e.holder().is(lambdaExpr):
		f.result(e, e.holder(), t)
	case parent.is(stringExpr):
		f.escape(e, t)
	}
}

// step returns the trace of a field or an item. A name is "" if it is computed.
func (f *flow) step(at *expr, name key, segment fieldpath.Segment, t trace) (_ trace, isThere bool) {
	if t.around == nil {
		t.path = t.path.With(segment)
		f.reads = append(f.reads, sighting{t, at, name.span})
		return t, true
	}
	last := len(t.around) - 1
	outermost := t.around[last]
	if t.around = t.around[:last]; last == 0 {
		t.around = nil
	}
	if outermost == aName && t.name == "" {
		t.name = name.name
	}
	isField := segment.Kind == fieldpath.Field
	return t, segment == fieldpath.EveryItem || outermost == anItem && !isField ||
		isField && (outermost == name.name || outermost == aKey || outermost == aName)
}

func segmentOf(name string) fieldpath.Segment {
	if name == "" {
		return fieldpath.EveryItem
	}
	return fieldpath.Segment{Name: name}
}

func (f *flow) selectFrom(at *expr, name key, t trace) {
	if t, isThere := f.step(at, name, segmentOf(name.name), t); isThere {
		f.follow(at, t)
	}
}

func (f *flow) index(at *expr, t trace) {
	index := at.args[0]
	if number, err := strconv.Atoi(index.text); err == nil && index.is(literalExpr) {
		if t, isThere := f.step(at, key{}, fieldpath.Segment{Kind: fieldpath.Index, Index: number}, t); isThere {
			f.follow(at, t)
		}
	} else if name, isPlain := index.plainString(); isPlain {
		f.selectFrom(at, key{index.span, name}, t)
	} else {
		f.selectFrom(at, key{name: f.textOf(index)}, t)
	}
}

// textOf returns the one string that an expression can be, or "".
func (f *flow) textOf(e *expr) string {
	f.builder.steps = 0
	if nodes := f.builder.values(e, frame{}); len(nodes) == 1 {
		return nodes[0].Literal.Text()
	}
	return ""
}
