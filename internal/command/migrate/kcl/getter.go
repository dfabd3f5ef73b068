package kcl

import (
	"slices"
	"strings"
)

// isGetter reports whether a lambda is the usual get(value, "a.b.c", default): it splits its second parameter at
// the dots, and calls itself for the rest.
func isGetter(lambda *expr) bool {
	if lambda == nil || len(lambda.params) != 3 {
		return false
	}
	splits, recurs, hasFields := false, false, false
	lambda.walk(func(e *expr) {
		hasFields = hasFields || e.is(entryExpr)
		if !e.is(callExpr) {
			return
		}
		isPath := func(e *expr) bool { return e.is(nameExpr, lambda.params[1].head.text) }
		isDot := func(e *expr) bool { return e.is(stringExpr) && strings.Trim(e.text, `r"'\[]`) == "." }
		recurs = recurs || e.callee() == lambda
		splits = splits || e.head.is(selectorExpr, "split") && slices.ContainsFunc(e.args, isDot) &&
			(isPath(e.head.head) || isPath(e.args[0]))
	})
	return splits && recurs && !hasFields
}

// getter is a call of such a lambda.
type getter struct{ value, path, otherwise *expr }

func (p *Package) getterAt(call *expr) (g getter, isOne bool) {
	if !call.is(callExpr) {
		return g, false
	}
	lambda := call.callee()
	isOne, isKnown := p.getters[lambda]
	if !isKnown {
		isOne = isGetter(lambda)
		p.getters[lambda] = isOne
	}
	if isOne {
		g = getter{call.argumentFor(lambda.params[0]), call.argumentFor(lambda.params[1]),
			call.argumentFor(lambda.params[2])}
	}
	return g, g.value != nil && g.path != nil && g.otherwise != nil
}

// get follows a getter. In a lambda, its path may be another for each call.
func (f *flow) get(call *expr, g getter, t trace) {
	outer := []*expr{t.call}
	if lambda := call.around(lambdaExpr); lambda != nil && (t.call == nil || t.call.callee() != lambda) {
		if calls, areAll := callsOf(lambda); areAll {
			outer = calls
		}
	}
	for _, t.call = range outer {
		c := frame{}
		if f.builder.steps = 0; t.call != nil {
			c.calls = &binding{call: t.call}
		}
		for _, steps := range f.pathsOf(g.path, c) {
			f.getPath(call, g, steps, t)
		}
	}
}

func (f *flow) getPath(call *expr, g getter, steps []key, t trace) {
	for i, name := range steps {
		at, isThere := g.path, false
		if i == len(steps)-1 {
			at = call
		}
		isName := t.around != nil && t.around[len(t.around)-1] == aName
		if name.name == "" && t.around != nil && !isName { // it may be several names
			f.escape(g.value, t)
		}
		if t, isThere = f.step(at, name, segmentOf(name.name), t); !isThere {
			return
		}
	}
	f.follow(call, t)
}

// pathsOf returns the paths that a string may be. A computed name is "". A name that can be edited has a span.
func (f *flow) pathsOf(e *expr, c frame) (paths [][]key) {
	for _, n := range f.builder.values(e, c) {
		switch s := f.builder.sites[n]; {
		case s.value.is(stringExpr):
			paths = append(paths, f.namesIn(s.value, c, s.value == e))
		case n.Literal != nil:
			paths = append(paths, withNames(nil, n.Literal.Text(), nil))
		case f.hasDot(s.value): // it is joined in a way that is not followed
			paths = append(paths, []key{{}, {}})
		default:
			paths = append(paths, []key{{}})
		}
	}
	return paths
}

func (f *flow) hasDot(e *expr) (hasDot bool) {
	e.walk(func(part *expr) {
		text, _ := part.plainString()
		hasDot = hasDot || strings.Contains(text, ".")
	})
	return hasDot
}

const computedName = "\x00"

// namesIn splits a string at its dots. Only one that is the getter's own can be edited.
func (f *flow) namesIn(text *expr, c frame, isOwn bool) (names []key) {
	open, quotes := opening(text.text)
	at := text.start + len(open)
	for i, hole := range append(slices.Clone(text.holes), span{text.end - len(quotes), text.end}) {
		start := &at
		if !isOwn {
			start = nil
		}
		names, at = withNames(names, f.text[at:hole.start], start), hole.end
		if i == len(text.holes) {
			break
		}
		filling := computedName
		if nodes := f.builder.values(text.args[i], c); len(nodes) == 1 && nodes[0].Literal.Text() != "" {
			filling = nodes[0].Literal.Text()
		}
		names = withNames(names, filling, nil)
	}
	for i, name := range names {
		if strings.Contains(name.name, computedName) {
			names[i] = key{}
		}
	}
	return names
}

// withNames continues a path with a text, which may have an offset.
func withNames(names []key, text string, start *int) []key {
	at := 0
	for i, name := range strings.Split(text, ".") {
		next := key{name: name}
		if start != nil {
			next.span = span{*start + at, *start + at + len(name)}
		}
		switch last := len(names) - 1; {
		case i > 0 || last < 0:
			names = append(names, next)
		case names[last].name == "":
			names[last] = next
		case name != "":
			names[last] = key{name: names[last].name + name}
		}
		at += len(name) + len(".")
	}
	return names
}

func (p *Package) isPathOfGetter(e *expr) bool {
	g, isOne := p.getterAt(e.around(callExpr))
	return isOne && g.path == e
}
