package kcl

import (
	"slices"
	"strings"
)

type exprKind int

// The comments say what an expr of each kind has.
const (
	nameExpr       exprKind = iota // text
	literalExpr                    // text: a number, True, False, None or Undefined
	stringExpr                     // text as written, holes, and in args their expressions
	selectorExpr                   // head.text
	indexExpr                      // head[args[0]]
	sliceExpr                      // head[args]
	callExpr                       // head(args)
	keywordExpr                    // text=args[0], in a call
	unaryExpr                      // text args[0]
	binaryExpr                     // args[0] text args[1]
	ternaryExpr                    // args[0] if head else args[1]; a check has no else
	parenExpr                      // (args[0]), or args[0] as annotation
	listExpr                       // [args]
	configExpr                     // head {args}, where head is a schema or nil
	entryExpr                      // head text args[0], and keys if the head is names
	spreadExpr                     // *args[0] or **args[0]
	choiceExpr                     // args are the arms of an if
	armExpr                        // if head: args
	loopExpr                       // args[0] and its clauses; text is all, any, filter, map, or "" in a comprehension
	clauseExpr                     // for params in head if args
	lambdaExpr                     // lambda params -> annotation {args}
	assignmentExpr                 // head: annotation text args[0]; an attribute or a parameter may have no value
	schemaExpr                     // schema text[params]: args
	blockExpr                      // args are a file's statements, or what an assert or a check tests
)

// expr is an expression, a statement, or a part of one.
type expr struct {
	span
	kind         exprKind
	text         string
	head, parent *expr
	args, params []*expr
	annotation   string
	// isOptional is for ?. and ?[, and name is where a selector has its name.
	isOptional bool
	name       span
	holes      []span

	keys []key
	// variables are those that it may refer to, or the one that it defines.
	variables []*variable
	// from is the import that a selector takes a name from.
	from *imported
}

// key is one name of a dotted key.
type key struct {
	span
	name string
}

func (e *expr) is(kind exprKind, texts ...string) bool {
	return e != nil && e.kind == kind && (texts == nil || slices.Contains(texts, e.text))
}

func (e *expr) children() []*expr {
	if e.head == nil {
		return slices.Concat(e.params, e.args)
	}
	return slices.Concat([]*expr{e.head}, e.params, e.args)
}

func (e *expr) walk(visit func(*expr)) {
	visit(e)
	for _, child := range e.children() {
		child.walk(visit)
	}
}

// innermost returns the smallest part of e that has a span, which may be e.
func (e *expr) innermost(s span) *expr {
	for _, child := range e.children() {
		if child.contains(s) {
			return child.innermost(s)
		}
	}
	return e
}

// around returns the innermost expr of a kind that e is in, or nil.
func (e *expr) around(kind exprKind) *expr {
	for e = e.parent; e != nil && e.kind != kind; {
		e = e.parent
	}
	return e
}

// holder returns the list, config, lambda, schema or file that an item, an entry or a statement is in.
func (e *expr) holder() *expr {
	for e = e.parent; e.is(armExpr) || e.is(choiceExpr) || e.is(loopExpr, ""); {
		e = e.parent
	}
	return e
}

// members returns a list's items or a config's entries, under whatever conditions and loops.
func (e *expr) members() (all []*expr) {
	for _, member := range e.args {
		switch {
		case member.is(choiceExpr) || member.is(armExpr) || member.is(loopExpr, ""):
			all = append(all, member.members()...)
		case !member.is(clauseExpr):
			all = append(all, member)
		}
	}
	return all
}

// inParens returns e with the parentheses around it.
func (e *expr) inParens() *expr {
	for e.parent.is(parenExpr) && e.parent.annotation == "" {
		e = e.parent
	}
	return e
}

// base returns what a chain of selectors and indexes starts with.
func (e *expr) base() *expr {
	for e.is(selectorExpr) && e.from == nil || e.is(indexExpr) {
		e = e.head
	}
	return e
}

// isTarget reports whether e is what an assignment sets, or the start of that.
func (e *expr) isTarget() bool {
	for e.parent.head == e && (e.parent.is(selectorExpr) || e.parent.is(indexExpr)) {
		e = e.parent
	}
	return e.parent.is(assignmentExpr) && e.parent.head == e
}

// other returns the operand beside e.
func (e *expr) other() *expr { return e.parent.args[1-slices.Index(e.parent.args, e)] }

// pieces returns a string's texts around its holes.
func (e *expr) pieces() (pieces []string, isSure bool) {
	open, quotes := opening(e.text)
	from, isSure := len(open), true
	for _, hole := range append(slices.Clone(e.holes), span{e.end - len(quotes), e.end}) {
		piece, ok := unescape(e.text[from:hole.start-e.start], open != quotes)
		pieces, from, isSure = append(pieces, piece), hole.end-e.start, isSure && ok
	}
	return pieces, isSure
}

// plainString returns the value of a string without holes.
func (e *expr) plainString() (string, bool) {
	if !e.is(stringExpr) || e.holes != nil {
		return "", false
	}
	pieces, isSure := e.pieces()
	return pieces[0], isSure
}

// isFalsy reports whether e is a literal with nothing in it.
func (e *expr) isFalsy() bool {
	text, isString := e.plainString()
	return e.is(literalExpr, "None", "Undefined", "False") || isString && text == "" ||
		(e.is(listExpr) || e.is(configExpr)) && e.args == nil && e.head == nil
}

// isTest reports whether it only matters if e is empty.
func (e *expr) isTest() bool {
	switch p := e.parent; {
	case p.is(armExpr), p.is(ternaryExpr):
		return p.head == e
	case p.is(clauseExpr):
		return p.head != e
	case p.is(parenExpr), p.is(binaryExpr, "or"):
		return p.isTest()
	case p.is(binaryExpr, "and"):
		return p.args[0] == e || p.isTest()
	}
	return e.parent.is(unaryExpr, "not") || e.parent.is(blockExpr, "assert")
}

// keysOf returns nil unless e is a string, or names with dots.
func keysOf(e *expr) []key {
	text, isString := e.plainString()
	switch {
	case isString:
		return []key{{e.span, text}}
	case e.is(nameExpr):
		return []key{{e.span, e.text}}
	case e.is(selectorExpr):
		if keys := keysOf(e.head); keys != nil {
			return append(keys, key{e.name, e.text})
		}
	}
	return nil
}

// isPrivate reports whether KCL leaves a name out of its output.
func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }
