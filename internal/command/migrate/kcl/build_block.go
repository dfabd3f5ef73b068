package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func (b *builder) config(e *expr, c frame) *node {
	n := b.newNode(declaration.Object, e, c)
	s := b.sites[n]
	if s.home = e; e.head != nil {
		c = b.instance(n, e, c)
	}
	entries := b.members(e.args, c, func(member *expr, c frame) []*node {
		switch {
		case member.is(spreadExpr):
			return b.fields(n, member.args[0], c)
		case member.keys == nil:
			spread := b.newNode(declaration.Spread, member, c)
			if member.head.is(indexExpr) && member.head.base().variables == nil { // it sets an item
				spread.Names = []string{member.head.base().text}
			}
			return []*node{spread}
		case isPrivate(member.keys[0].name) && !member.head.is(stringExpr):
			return nil
		case member.variable().uses != nil:
			c = c.with(guard{variable: member.variable()})
		}
		return b.entry(member, member.keys, 0, c)
	})
	n.Children = append(n.Children, entries...)
	return n
}

// instance gives a block what its schema says, and returns the frame of its entries.
func (b *builder) instance(n *node, e *expr, c frame) frame {
	foreign := c.with(guard{obstacle: "the schema " + b.source(e.head.span) + " would have to change too"})
	model := e.model()
	if model == nil {
		return foreign
	}
	spell := func(name, value string) {
		field := b.newNode(declaration.Scalar, model, c)
		if field.Name, field.Literal = name, jsontree.NewString(value); name == "apiVersion" {
			b.sites[field].through = []*expr{model}
		}
		n.Children = append(n.Children, field)
	}
	switch t, _, suffix := model.typeOf(); {
	case suffix != "":
		b.sites[n].models = []*expr{model}
	case t.Kind != "":
		spell("apiVersion", t.Group+"/"+t.Version)
		spell("kind", t.Kind)
	case e.has("metadata") && !e.has("apiVersion"): // only its name matters
		spell("apiVersion", model.from.path+"/"+model.from.version)
		spell("kind", model.text)
		fallthrough
	default:
		return foreign
	}
	return c
}

// has reports whether a config has an entry for a field.
func (e *expr) has(name string) bool {
	return slices.ContainsFunc(e.members(), func(m *expr) bool { return m.keys != nil && m.keys[0].name == name })
}

// entry returns the nodes for one of the keys of an entry or an assignment.
func (b *builder) entry(e *expr, keys []key, at int, c frame) (nodes []*node) {
	name := keys[at].name
	c.opensRoots = c.inComposition && (name == "base" || name == "manifest")
	switch {
	case at < len(keys)-1:
		nodes = []*node{b.newNode(declaration.Object, e, c)}
		nodes[0].Children, b.sites[nodes[0]].value = b.entry(e, keys, at+1, c), nil
	case e.text == "+=":
		nodes = b.nonEmpty(e.args[0], c)
		for _, n := range nodes {
			b.sites[n].isPinned = true
		}
	default:
		nodes = b.nonEmpty(e.args[0], c)
	}
	for _, n := range nodes {
		s := b.sites[n]
		n.Name, s.entry, s.key, s.entryRoute = name, e, at, c.route
		if n.Form < declaration.Object {
			n.Line = b.line(e.start)
		}
	}
	return nodes
}

func (b *builder) union(e *expr, c frame) []*node {
	n := b.newNode(declaration.Object, e, c)
	n.Children = append(b.fields(n, e.args[0], c), b.fields(n, e.args[1], c)...)
	isList := func(operand *expr) bool { return operand.is(listExpr) }
	if slices.ContainsFunc(e.args, isList) || n.Children != nil && len(n.Named("")) == len(n.Children) {
		return b.computed(e, c)
	}
	if e.args[1].is(configExpr) {
		b.sites[n].home = e.args[1]
	}
	return []*node{n}
}

// fields returns what an expression merges into a block.
func (b *builder) fields(block *node, e *expr, c frame) (fields []*node) {
	if e == b.carrier || b.flow.isObserved[e] && b.flow.isTraced(e, map[*expr]bool{}) { // that has its own version
		return nil
	}
	for _, n := range b.values(e, c) {
		switch own, s := b.sites[block], b.sites[n]; {
		case n.Form == declaration.Object:
			own.models, own.through = append(own.models, s.models...), append(own.through, s.through...)
			fields = append(fields, n.Children...)
		case !isNull(n):
			n.Form, n.Children, n.Literal = declaration.Spread, nil, nil
			fields = append(fields, n)
		}
	}
	return fields
}

// overrides reports whether a field takes the place of what its block had there, and is not merged into it.
func (b *builder) overrides(n *node) bool {
	s := b.sites[n]
	return s.entry != nil && s.entry.text == "=" && s.value != nil
}

// addGuesses adds what a spread may give for the fields that the text spells too. Only an = after it wins for sure.
func (b *builder) addGuesses(block *node, isRoot bool) {
	var guesses []*node
	for at, spread := range block.Children {
		if spread.Form != declaration.Spread || block.Form != declaration.Object {
			continue
		}
		for i, field := range block.Children {
			isSame := func(other *node) bool { return other.Name == field.Name }
			switch {
			case field.Name == "" || i > at && b.overrides(field) || slices.ContainsFunc(guesses, isSame):
			case spread.Names != nil && !slices.Contains(spread.Names, field.Name):
			case !isRoot || field.Name == "spec" || field.Name == "status":
				guess := &node{Name: field.Name, Form: declaration.Computed, Line: spread.Line,
					Branches: spread.Branches}
				guesses, b.sites[guess] = append(guesses, guess), &site{value: b.sites[spread].value, isGuess: true}
			}
		}
	}
	for _, child := range block.Children {
		b.addGuesses(child, child.Name == "base" || child.Name == "manifest")
	}
	block.Children = append(guesses, block.Children...)
}
