package kcl

import (
	"slices"
	"strings"
)

// precedence is that of binary operators.
var precedence = map[string]int{
	"or": 1, "and": 2,
	"==": 4, "!=": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "in": 4, "not": 4, "is": 4,
	"|": 5, "^": 6, "&": 7, "<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "//": 10, "%": 10, "**": 11, "as": 12,
}

const notPrecedence, signPrecedence = 3, 10

func (p *parser) expression() *expr {
	defer p.nested(p.joinsLines, p.beforeBody)()
	e := p.binary(0)
	if !p.continues("if") {
		return e
	}
	p.next()
	ternary := &expr{kind: ternaryExpr, args: []*expr{e}, head: p.binary(0)}
	if p.continues("else") {
		p.next()
		ternary.args = append(ternary.args, p.expression())
	}
	return p.finish(e.start, ternary)
}

// binary reads operators that bind more tightly than a precedence.
func (p *parser) binary(above int) *expr {
	defer p.nested(p.joinsLines, p.beforeBody)()
	var e *expr
	switch t := p.peek(0); {
	case p.takes("not"):
		e = p.finish(t.start, &expr{kind: unaryExpr, text: t.text, args: []*expr{p.binary(notPrecedence)}})
	case p.takes("-", "+", "~"):
		e = p.finish(t.start, &expr{kind: unaryExpr, text: t.text, args: []*expr{p.binary(signPrecedence)}})
	default:
		e = p.suffixes(p.operand())
	}
	for operator := p.peek(0).text; precedence[operator] > above && p.continues(operator); operator = p.peek(0).text {
		level := precedence[p.next().text]
		switch operator {
		case "as":
			e = p.finish(e.start, &expr{kind: parenExpr, args: []*expr{e}, annotation: p.annotation()})
			continue
		case "not":
			if p.takes("in") {
				operator = "in"
			}
		case "is":
			p.takes("not")
		}
		e = p.finish(e.start, &expr{kind: binaryExpr, text: operator, args: []*expr{e, p.binary(level)}})
	}
	return e
}

func (p *parser) suffixes(e *expr) *expr {
	for {
		next := &expr{head: e, isOptional: p.continues("?") && slices.Contains([]string{".", "["}, p.peek(1).text)}
		if next.isOptional {
			p.next()
		}
		isSchema := e.is(nameExpr) || e.is(selectorExpr) || e.is(callExpr)
		switch {
		case !p.continues(".", "[", "(") && (!p.continues("{") || p.beforeBody || !isSchema):
			return e
		case p.takes("."):
			next.kind, next.name = selectorExpr, p.peek(0).span
			next.text = p.word()
		case p.takes("("):
			next.kind, next.args = callExpr, p.until(")", p.argument)
		case p.takes("{"):
			next.kind, next.args = configExpr, p.until("}", p.entry)
		default:
			p.subscript(next)
		}
		e = p.finish(e.start, next)
	}
}

func (p *parser) subscript(e *expr) {
	defer p.nested(true, false)()
	p.expect("[")
	for e.kind = indexExpr; !p.isDone() && !p.sees("]"); {
		if p.takes(":") {
			e.kind = sliceExpr
		} else {
			e.args = append(e.args, p.expression())
		}
	}
	if e.kind == indexExpr && len(e.args) != 1 {
		p.fail("one index")
	}
	p.expect("]")
}

func (p *parser) argument() *expr {
	t := p.peek(0)
	if t.kind != wordToken || p.peek(1).text != "=" {
		return p.expression()
	}
	e := &expr{kind: keywordExpr, text: p.word()}
	p.next()
	e.args = []*expr{p.expression()}
	return p.finish(t.start, e)
}

func (p *parser) operand() *expr {
	t, e := p.peek(0), &expr{}
	switch {
	case t.kind == numberToken || p.sees("True", "False", "None", "Undefined"):
		e.kind, e.text = literalExpr, p.next().text
	case t.kind == stringToken:
		e.kind, e.text, e.holes = stringExpr, p.next().text, t.holes
		for _, hole := range t.holes {
			e.args = append(e.args, p.hole(hole))
		}
	case p.takes("("):
		if e.kind, e.args = parenExpr, p.until(")", p.expression); len(e.args) != 1 {
			p.fail("one expression")
		}
	case p.takes("["):
		e.kind, e.args = listExpr, p.until("]", p.item)
	case p.takes("{"):
		e.kind, e.args = configExpr, p.until("}", p.entry)
	case p.takes("lambda"):
		p.lambda(e)
	case p.sees("all", "any", "filter", "map") && p.peek(1).kind == wordToken &&
		slices.Contains([]string{"in", ","}, p.peek(2).text) && !p.peek(1).isFirst:
		e.kind, e.text = loopExpr, p.next().text
		clause := p.clause(true)
		p.expect("{")
		if e.args = append(p.until("}", p.expression), clause); len(e.args) != 2 {
			p.fail("one expression")
		}
	case t.kind == wordToken:
		return p.name()
	default:
		p.fail("an expression")
	}
	return p.finish(t.start, e)
}

// hole reads ${expression}, which may end in a format such as : #json.
func (p *parser) hole(hole span) *expr {
	tokens, _, err := tokenize(p.text, span{hole.start + len("${"), hole.end - len("}")})
	e := &expr{}
	if err == nil {
		inner := &parser{text: p.text, file: p.file, tokens: tokens, depth: p.depth}
		e = inner.expression()
		if inner.takes(":"); !inner.isDone() {
			inner.fail("}")
		}
		err = inner.err
	}
	if err != nil && p.err == nil {
		p.err, p.at = err, len(p.tokens)-1
	}
	return e
}

func (p *parser) lambda(e *expr) {
	leave := p.nested(true, true)
	if p.hasParametersInBraces() && p.takes("{") {
		e.params = p.until("}", p.parameter)
	}
	for e.kind = lambdaExpr; p.peek(0).kind == wordToken; p.takes(",") {
		e.params = append(e.params, p.parameter())
	}
	if p.takes("->") {
		e.annotation = p.annotation()
	}
	leave()
	p.expect("{")
	e.args = p.until("}", p.statement)
}

// hasParametersInBraces looks for {a: int} -> at a brace.
func (p *parser) hasParametersInBraces() bool {
	depth := 0
	for ahead := 0; p.sees("{") && p.peek(ahead).kind != endToken; ahead++ {
		if text := p.peek(ahead).text; text == "{" {
			depth++
		} else if text == "}" && depth == 1 {
			return p.peek(ahead+1).text == "->"
		} else if text == "}" {
			depth--
		}
	}
	return false
}

func (p *parser) parameter() *expr {
	e := &expr{kind: assignmentExpr, text: "=", head: p.name()}
	if p.takes(":") {
		e.annotation = p.annotation()
	}
	if p.takes("=") {
		e.args = []*expr{p.expression()}
	}
	return p.finish(e.head.start, e)
}

// annotation reads a type, and returns it without spaces.
func (p *parser) annotation() string {
	var text strings.Builder
	first := p.at
	p.typeUnion()
	for _, t := range p.tokens[first:max(first, p.at)] {
		text.WriteString(t.text)
	}
	return text.String()
}
