package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (f *flow) operand(e, operation *expr, t trace) {
	switch {
	case operation.text == "|":
		f.merges = append(f.merges, merge{sighting{trace: t, at: operation}, e})
		f.follow(operation, t)
	case operation.text == "+":
		f.follow(operation, t)
	case operation.text == "in" && operation.args[1] == e:
		if name := f.textOf(e.other()); t.around == nil && name != "" {
			t.path = t.path.Child(name)
			f.lookups = append(f.lookups, sighting{t, operation, e.other().span})
		} else if t.around == nil {
			t.path = t.path.With(fieldpath.EveryItem)
			f.lookups = append(f.lookups, sighting{trace: t, at: operation})
		}
	case !e.other().isFalsy():
		f.escape(e, t)
	}
}

// indifferent are the built-in functions whose result does not depend on what is in a block.
var indifferent = []string{"len", "bool", "typeof", "print", "isnullable", "all_true", "any_true"}

func (f *flow) argument(e, call *expr, t trace) {
	g, isGetter := f.getterAt(call)
	lambda := call.callee()
	switch {
	case isGetter && e == g.value:
		f.get(call, g, t)
	case isGetter && e == g.otherwise:
		f.follow(call, t)
	case isGetter, call.head.is(nameExpr, indifferent...) && call.head.variables == nil:
	case lambda != nil:
		t.call = call
		for _, param := range lambda.params {
			if call.argumentFor(param) == e {
				f.set(param.variable(), t)
			}
		}
	case t.root != nil && t.path == nil && call.head.from != nil && call.head.from.isStandard(): // it is printed
	case call.head.is(nameExpr, "dict", "list", "sorted"):
		f.follow(call, t)
	default:
		f.escape(e, t)
	}
}

func (f *flow) set(v *variable, t trace) {
	if v == nil {
		return
	}
	if v.kind == global {
		t.call = nil
	}
	for _, use := range v.uses {
		f.follow(use, t)
	}
	if v.kind == attribute {
		for _, instance := range f.instances {
			f.follow(instance, t.inside(v.name))
		}
	}
}

// under returns the trace of a block that has a value at some keys, or without keys at a computed one.
func under(keys []key, t trace) trace {
	for _, k := range slices.Backward(keys) {
		t = t.inside(k.name)
	}
	return t
}

func (f *flow) entry(e *expr, t trace) {
	config := e.holder()
	if e.keys == nil {
		t.isCopied = true
		f.follow(config, t.inside(aKey))
		return
	}
	if t.root != nil && t.isWhole() && e.keys[len(e.keys)-1].name == "manifest" {
		t.root.isManifest = true
	}
	inner := under(e.keys[1:], t)
	if f.set(e.variable(), inner); isPrivate(e.keys[0].name) && config.head == nil {
		return
	}
	if config.head != nil && config.model() == nil {
		f.set(f.attributes.variables[e.keys[0].name], inner)
	}
	sameName := func(a, b key) bool { return a.name == b.name }
	if slices.ContainsFunc(e.variable().definitions, func(other *expr) bool {
		adds := len(other.keys) > len(e.keys) || len(other.keys) == len(e.keys) && other.text != "="
		return other.start > e.start && adds && slices.EqualFunc(other.keys[:len(e.keys)], e.keys, sameName)
	}) && !slices.Contains(t.around, anItem) && !e.parent.is(armExpr) {
		f.escape(e, t) // a later entry is merged into it
	}
	t.isCopied = true
	f.follow(config, under(e.keys, t))
}

func (f *flow) assignment(e, statement *expr, t trace) {
	isPlain := statement.text == "=" && statement.head.is(nameExpr)
	if !isPlain && statement.args != nil && (statement.text == "|=" || e == statement.head && t.around == nil) {
		f.merges = append(f.merges, merge{sighting{trace: t, at: statement}, e})
	}
	if e != statement.head {
		inner := t
		for target := statement.head; target != statement.head.base(); target = target.head {
			name := target.text
			if target.is(indexExpr) {
				name = aKey
			}
			inner = inner.inside(name)
			inner.isCopied = true
		}
		for _, v := range statement.variables {
			if f.set(v, inner); f.isOutput(v, inner) {
				f.escape(statement, inner)
			}
		}
	}
	if statement.parent.is(assignmentExpr) || e == statement.head.base() && statement.holder().is(lambdaExpr) {
		f.onward(statement, statement.parent, t)
	}
}

// isOutput reports whether a variable's value leaves the program as something else than whole resources.
func (f *flow) isOutput(v *variable, t trace) bool {
	isList := !slices.ContainsFunc(t.around, func(name string) bool { return name != anItem })
	if v.kind != global || isPrivate(v.name) || t.path == nil && (t.root != nil || isList) {
		return false
	}
	hasItems := f.folders[f.fileAt(v.definitions[0].start).path].variables["items"] != nil
	return v.name == "items" || !hasItems && t.isCopied
}

func (f *flow) iterate(clause *expr, t trace) {
	if clause.parent.is(loopExpr, "filter") {
		f.follow(clause.parent, t)
	}
	takesKeys := len(clause.params) == 1 && t.around != nil && t.around[len(t.around)-1] != anItem
	if inner, isThere := f.step(clause, key{}, fieldpath.EveryItem, t); isThere && !takesKeys && clause.params != nil {
		f.set(clause.params[len(clause.params)-1].variable(), inner)
	}
}

func (f *flow) result(e, lambda *expr, t trace) {
	if !slices.Contains(results(lambda), e) {
		return
	}
	calls, areAll := callsOf(lambda)
	if t.call != nil && t.call.callee() == lambda {
		calls, areAll = []*expr{t.call}, true
	}
	if t.call = nil; !areAll && t.path != nil {
		f.escape(e, t)
	}
	for _, call := range calls {
		f.follow(call, t)
	}
}
