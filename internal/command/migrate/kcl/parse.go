package kcl

import (
	"slices"
	"strings"
)

// parser reads one file, or one hole of a string. After an error it is at the end.
type parser struct {
	text   string
	file   *file
	tokens []token
	at     int
	err    *syntaxError
	depth  int
	// joinsLines is set in parentheses, and beforeBody where a brace starts a body and not a schema's config.
	joinsLines, beforeBody bool
}

const mostDepth = 200

func (p *parser) peek(ahead int) token { return p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

func (p *parser) sees(texts ...string) bool { return slices.Contains(texts, p.peek(0).text) }

// continues is sees for what must be on the same line.
func (p *parser) continues(texts ...string) bool {
	return (p.joinsLines || !p.peek(0).isFirst) && p.sees(texts...)
}

func (p *parser) isDone() bool { return p.peek(0).kind == endToken }

func (p *parser) next() token {
	t := p.peek(0)
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) takes(texts ...string) bool {
	return p.sees(texts...) && p.next().kind != endToken
}

func (p *parser) expect(text string) {
	if !p.takes(text) {
		p.fail(text)
	}
}

func (p *parser) word() string {
	if p.peek(0).kind != wordToken {
		p.fail("a name")
	}
	return strings.TrimPrefix(p.next().text, "$")
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = &syntaxError{p.peek(0).start, wanted + " is expected"}
	}
	p.at = len(p.tokens) - 1
}

// finish makes e reach from an offset to the last token, and the parent of its parts.
func (p *parser) finish(start int, e *expr) *expr {
	e.span = span{start, max(start, p.tokens[max(p.at-1, 0)].end)}
	for _, child := range e.children() {
		child.parent = e
	}
	return e
}

// nested sets the modes, and returns what restores them.
func (p *parser) nested(joinsLines, beforeBody bool) (leave func()) {
	outerJoins, outerBefore := p.joinsLines, p.beforeBody
	if p.joinsLines, p.beforeBody, p.depth = joinsLines, beforeBody, p.depth+1; p.depth > mostDepth {
		p.fail("less nesting")
	}
	return func() { p.joinsLines, p.beforeBody, p.depth = outerJoins, outerBefore, p.depth-1 }
}

// until reads members up to a closing bracket, or with "" to the end.
func (p *parser) until(closer string, member func() *expr) (members []*expr) {
	defer p.nested(closer == ")", false)()
	for !p.isDone() && !p.sees(closer) {
		members = append(members, member())
		if !p.takes(",", ";") && !p.sees(closer) && !p.peek(0).isFirst && closer != ")" { // KCL needs none in a call
			p.fail("a comma or a new line")
		}
	}
	if closer != "" {
		p.expect(closer)
	}
	return members
}

// body reads what follows a colon: one member on its line, or those that are indented further than a token's line.
func (p *parser) body(of token, member func() *expr) (members []*expr) {
	defer p.nested(false, false)()
	if p.expect(":"); !p.peek(0).isFirst {
		return []*expr{member()}
	}
	for p.peek(0).indent > of.indent && !p.sees("}", "]", ")", ",") {
		members = append(members, member())
		if p.sees(",") && p.peek(1).indent > of.indent {
			p.next()
		}
	}
	return members
}

func (p *parser) choice(member func() *expr) *expr {
	first, choice := p.peek(0), &expr{kind: choiceExpr}
	for {
		t, arm := p.next(), &expr{kind: armExpr}
		if t.text != "else" {
			arm.head = p.expression()
		}
		arm.args = p.body(t, member)
		choice.args = append(choice.args, p.finish(t.start, arm))
		ahead := 0
		if p.sees(",") {
			ahead = 1
		}
		following := p.peek(ahead)
		if t.text == "else" || following.text != "elif" && following.text != "else" || following.indent < first.indent {
			return p.finish(first.start, choice)
		}
		p.at += ahead
	}
}

func (p *parser) item() *expr {
	switch start := p.peek(0).start; {
	case p.sees("if"):
		return p.choice(p.item)
	case p.takes("*"):
		return p.finish(start, &expr{kind: spreadExpr, args: []*expr{p.expression()}})
	}
	return p.comprehension(p.expression())
}

func (p *parser) entry() *expr {
	start := p.peek(0).start
	switch {
	case p.sees("if"):
		return p.choice(p.entry)
	case p.takes("**"):
		return p.comprehension(p.finish(start, &expr{kind: spreadExpr, args: []*expr{p.expression()}}))
	}
	e := &expr{kind: entryExpr, head: p.expression()}
	if e.text = p.peek(0).text; !p.takes(":", "=", "+=") {
		p.fail("= or :")
	}
	e.args = []*expr{p.expression()}
	return p.comprehension(p.finish(start, e))
}

func (p *parser) comprehension(body *expr) *expr {
	if !p.sees("for") {
		return body
	}
	loop := &expr{kind: loopExpr, args: []*expr{body}}
	for p.takes("for") {
		clause := p.clause(false)
		for p.takes("if") {
			clause.args = append(clause.args, p.binary(0))
		}
		loop.args = append(loop.args, p.finish(clause.start, clause))
	}
	return p.finish(body.start, loop)
}

func (p *parser) clause(beforeBody bool) *expr {
	defer p.nested(p.joinsLines, beforeBody)()
	start, clause := p.peek(0).start, &expr{kind: clauseExpr}
	for !p.isDone() && !p.takes("in") {
		clause.params = append(clause.params, p.name())
		p.takes(",")
	}
	clause.head = p.binary(0)
	return p.finish(start, clause)
}

func (p *parser) name() *expr {
	start := p.peek(0).start
	return p.finish(start, &expr{kind: nameExpr, text: p.word()})
}
