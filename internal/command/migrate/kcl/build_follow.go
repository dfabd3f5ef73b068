package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// mostSteps bounds the variables and calls that are followed for one declaration. The rest are computed values.
const mostSteps = 5000

// follow reads what a variable, a call or a selector gives. It is false if that shows nothing.
func (b *builder) follow(e *expr, c frame) (nodes []*node, isFollowed bool) {
	if b.steps++; b.steps > mostSteps {
		return nil, false
	}
	c.trail = append(slices.Clip(c.trail), e)
	switch v := e.variable(); {
	case v != nil && v.kind == parameter && len(v.definitions) == 1:
		nodes = b.parameter(v, c.with(guard{variable: v}))
		return nodes, nodes != nil
	case v != nil && b.openVariables[v]:
		if e.inParens().parent.is(binaryExpr, "|", "+") || e.parent.is(spreadExpr) {
			// the variable has all of its parts
			b.taken[e] = true
			return nil, true
		}
	case v != nil && (v.kind <= local || v.kind == configKey):
		b.openVariables[v] = true
		nodes = b.variable(e, v, c)
		delete(b.openVariables, v)
	case e.is(callExpr):
		nodes = b.call(e, c)
	case e.is(selectorExpr) && e.from == nil:
		nodes = b.selected(e, c)
	}
	return nodes, slices.ContainsFunc(nodes, func(n *node) bool { return isShown(n) && !isNull(n) })
}

// annotated reads a value whose type is written out.
func (b *builder) annotated(annotation string, c frame, read func(frame) []*node) []*node {
	loose := []string{"", "any", "{str:any}", "{str:}", "{:}", "{}"}
	isLooseList := len(annotation) > 1 && annotation[0] == '[' &&
		slices.Contains(loose, annotation[1:len(annotation)-1])
	if !isLooseList && !slices.Contains(loose, annotation) {
		c = c.with(guard{obstacle: "the type " + annotation + " would have to change too"})
	}
	nodes := read(c)
	for _, n := range nodes {
		b.sites[n].isPinned = b.sites[n].isPinned || annotation != "" && annotation != "any"
	}
	return nodes
}

func (b *builder) parameter(v *variable, c frame) []*node {
	param := v.definitions[0]
	if !param.parent.is(lambdaExpr) {
		return nil
	}
	bound := c.calls
	for bound != nil && bound.call.callee() != param.parent {
		bound = bound.outer
	}
	var calls []*expr
	if bound != nil {
		calls, c.calls = []*expr{bound.call}, bound.outer
	} else {
		all, areAll := callsOf(param.parent)
		if !areAll || b.openVariables[v] {
			return nil
		}
		calls, c.calls, b.openVariables[v] = all, nil, true
		defer delete(b.openVariables, v)
	}
	arguments := xslices.Map(calls, func(call *expr) *expr { return call.argumentFor(param) })
	if slices.Contains(arguments, nil) {
		return nil
	}
	return b.annotated(param.annotation, c, func(c frame) []*node {
		return b.alternatives(len(arguments), c, func(i int, c frame) []*node { return b.nonEmpty(arguments[i], c) })
	})
}

func (b *builder) call(e *expr, c frame) []*node {
	lambda := e.callee()
	if _, isGetter := b.getterAt(e); lambda == nil || isGetter {
		return nil
	}
	for bound := c.calls; bound != nil; bound = bound.outer {
		if bound.call.callee() == lambda {
			return nil
		}
	}
	ends := results(lambda)
	c.calls = &binding{e, c.calls}
	return b.annotated(lambda.annotation, c.with(guard{variable: holderOf(lambda)}), func(c frame) []*node {
		if slices.ContainsFunc(ends, func(end *expr) bool { return end.is(assignmentExpr) || end.is(blockExpr) }) {
			return nil
		}
		return b.alternatives(len(ends), c, func(i int, c frame) []*node { return b.nonEmpty(ends[i], c) })
	})
}

// selected takes a block or a scalar from a block. The flow sees to lists, which it may put back around an item.
func (b *builder) selected(e *expr, c frame) (nodes []*node) {
	if c.opensRoots = true; c.cut == 0 {
		c.cut = len(c.trail)
	}
	for _, block := range b.values(e.head, c.with(guard{obstacle: "it is taken from " + b.source(e.head.span)})) {
		if block.Form != declaration.Object || block.Named("") != nil {
			return nil
		}
		nodes = append(nodes, block.Named(e.text)...)
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return !isShown(n) || n.Form == declaration.List }) {
		return nil
	}
	for _, n := range nodes {
		n.Name, b.sites[n].entry = "", nil
	}
	return nodes
}

func (b *builder) variable(use *expr, v *variable, c frame) []*node {
	definitions := xslices.Filter(v.definitions, func(d *expr) bool { return d.args != nil })
	annotation := ""
	for _, d := range v.definitions {
		annotation = max(annotation, d.annotation)
	}
	grows := slices.ContainsFunc(definitions, func(d *expr) bool {
		isInside := func(use *expr) bool { return d.contains(use.span) }
		return d.text != "=" && !d.is(entryExpr, ":") || len(keysOf(d.head)) != 1 ||
			slices.ContainsFunc(v.uses, isInside)
	})
	switch {
	case slices.ContainsFunc(definitions, func(d *expr) bool { return d.parent.is(assignmentExpr) }): // a = b = c
		return nil
	case definitions == nil || v.kind == configKey && (grows || len(definitions) > 1):
		return nil
	case grows:
		return b.grown(use, v, annotation, c)
	case v.kind == configKey && !isPrivate(v.name):
		c = c.with(guard{obstacle: "it is the value of the field " + v.name + " too"})
	}
	nodes := b.annotated(annotation, c.with(guard{variable: v}), func(c frame) []*node {
		return b.alternatives(len(definitions), c, func(i int, c frame) []*node {
			return b.values(definitions[i].args[0], c)
		})
	})
	for _, n := range nodes { // False or "" stands for no value, and a condition keeps it from the resource
		if n.Form == declaration.Scalar && b.sites[n].value.isFalsy() && len(nodes) > 1 {
			n.Literal = jsontree.NewNull()
		}
	}
	return nodes
}

// grown reads a block or a list that statements add to, as one node with all that they may add.
func (b *builder) grown(use *expr, v *variable, annotation string, c frame) []*node {
	outer := c
	outer.trail = c.trail[:len(c.trail)-1]
	n := b.newNode(declaration.Object, use, outer)
	if slices.ContainsFunc(v.definitions, func(d *expr) bool { return d.args != nil && isListLike(d) }) {
		n.Form = declaration.List
	}
	b.annotated(annotation, c.with(guard{variable: v}), func(c frame) []*node {
		for i, d := range v.definitions {
			inner, keys := c, keysOf(d.head)
			if i > 0 || d.parent.is(armExpr) {
				inner = c.in(b.newBranch())
			}
			switch isList := n.Form == declaration.List; {
			case d.args == nil:
			case len(keys) == 1 && isList && (d.text == "=" || d.text == "+="):
				n.Children = append(n.Children, b.items(d.args[0], inner)...)
			case len(keys) == 1 && !isList && (d.text == "=" || d.text == "|="):
				n.Children = append(n.Children, b.fields(n, d.args[0], inner)...)
			case len(keys) > 1 && !isList:
				n.Children = append(n.Children, b.entry(d, keys, 1, inner)...)
			default:
				n.Form = declaration.Computed
				return nil
			}
			b.taken[d.head.base()] = true
		}
		return nil
	})
	if !slices.ContainsFunc(n.Children, func(child *node) bool { return child.Form != declaration.Spread }) {
		return nil
	}
	return []*node{n}
}

func isListLike(assignment *expr) bool {
	return assignment.head.is(nameExpr) && (assignment.text == "+=" || assignment.args[0].is(listExpr))
}
