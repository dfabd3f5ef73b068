package kcl

import (
	"slices"
	"strings"
)

var assignments = []string{"=", "+=", "-=", "*=", "/=", "%=", "**=", "//=", "|=", "&=", "^=", "<<=", ">>="}

// parse gives a file its statements, comments, imports and types.
func (f *file) parse(text string) *syntaxError {
	tokens, comments, err := tokenize(text, f.span)
	if err != nil {
		return err
	}
	p := &parser{text: text, file: f, tokens: tokens}
	body := p.finish(f.start, &expr{kind: blockExpr, args: p.until("", p.statement)})
	if p.err != nil {
		f.imports, f.types = nil, nil
		return p.err
	}
	f.body, f.comments = body, comments
	return nil
}

func (p *parser) statement() *expr {
	t, second := p.peek(0), p.peek(1)
	hasName := second.kind == wordToken && !second.isFirst && precedence[second.text] == 0 && second.text != "if"
	switch {
	case p.sees("if"):
		return p.choice(p.statement)
	case p.takes("assert"):
		return p.check()
	case p.takes("import"):
		p.importStatement(t)
	case hasName && p.sees("schema", "mixin", "protocol", "rule"):
		return p.schema()
	case hasName && p.takes("type"):
		p.word()
		p.expect("=")
		p.annotation()
	case p.takes("@"):
		p.expression()
	default:
		return p.assignment()
	}
	return p.finish(t.start, &expr{kind: blockExpr})
}

// assignment reads an expression too, which is how each starts.
func (p *parser) assignment() *expr {
	defer p.nested(false, false)()
	e := &expr{kind: assignmentExpr, head: p.expression(), text: "="}
	if p.continues("?") {
		p.next()
	}
	if p.continues(":") {
		p.next()
		at, types := p.at, len(p.file.types)
		if e.annotation = p.annotation(); p.continues("{", "(") { // it is merged into the variable
			p.at, p.file.types = at, p.file.types[:types]
			e.annotation, e.text, e.args = "", "|=", []*expr{p.expression()}
		}
	}
	switch {
	case p.continues(assignments...):
		e.text = p.next().text
		e.args = []*expr{p.assignment()}
	case e.annotation == "" && e.args == nil:
		return e.head
	}
	return p.finish(e.head.start, e)
}

// check reads a condition and its message.
func (p *parser) check() *expr {
	e := &expr{kind: blockExpr, text: "assert", args: []*expr{p.expression()}}
	if p.continues(",") && p.takes(",") && !p.peek(0).isFirst {
		e.args = append(e.args, p.expression())
	}
	return p.finish(e.args[0].start, e)
}

func (p *parser) importStatement(keyword token) {
	i := &imported{file: p.file, pathAt: p.peek(0).span}
	for !p.peek(0).isFirst && !p.sees("as", ";") {
		i.pathAt.end = p.next().end
	}
	i.path = strings.ReplaceAll(p.text[i.pathAt.start:i.pathAt.end], "$", "")
	i.alias, i.span = i.path[strings.LastIndex(i.path, ".")+1:], span{keyword.start, i.pathAt.end}
	if p.continues("as") {
		p.next()
		i.end = p.peek(0).end
		i.alias = p.word()
	}
	p.file.imports = append(p.file.imports, i)
}

func (p *parser) schema() *expr {
	keyword := p.next()
	e := &expr{kind: schemaExpr, text: p.word()}
	if p.takes("[") {
		e.params = p.until("]", p.parameter)
	}
	types := len(p.file.types)
	for !p.isDone() && !p.sees(":") {
		if !p.takes("for", "(", ",", ")") {
			p.typeUnion()
		}
	}
	for _, parent := range p.file.types[types:] {
		parent.parent = e
	}
	if keyword.text == "rule" {
		e.args = p.body(keyword, p.check)
	} else {
		e.args = p.body(keyword, p.attribute)
	}
	return p.finish(keyword.start, e)
}

func (p *parser) attribute() *expr {
	t, e := p.peek(0), &expr{kind: blockExpr}
	switch {
	case p.sees("check") && p.peek(1).text == ":":
		e.args = p.body(p.next(), p.check)
	case p.sees("mixin") && p.peek(1).text == "[":
		p.next()
		p.operand()
	case p.sees("[") && p.isIndexSignature():
		for !p.isDone() && !p.takes("]") {
			p.next()
		}
		p.expect(":")
		if p.annotation(); p.takes("=") {
			e.args = []*expr{p.expression()}
		}
	default:
		return p.statement()
	}
	return p.finish(t.start, e)
}

// isIndexSignature looks for [name: ...str]: at the bracket.
func (p *parser) isIndexSignature() bool {
	ahead := p.tokens[p.at:min(p.at+8, len(p.tokens))]
	closer := slices.IndexFunc(ahead, func(t token) bool { return t.text == "]" })
	return closer > 0 && p.peek(closer+1).text == ":"
}

// typeUnion notes the schemas of other packages that a type names.
func (p *parser) typeUnion() {
	defer p.nested(p.joinsLines, p.beforeBody)()
	closers := map[string]string{"[": "]", "{": "}", "(": ")"}
	for more := true; more; more = p.continues("|", "->") && p.takes("|", "->") {
		p.takes("-")
		switch t := p.peek(0); {
		case closers[t.text] != "":
			for p.next(); !p.isDone() && !p.sees(closers[t.text]); {
				if !p.takes(":", ",") {
					p.typeUnion()
				}
			}
			p.expect(closers[t.text])
		case t.kind == wordToken:
			e := p.name()
			for p.takes(".") {
				selector := &expr{kind: selectorExpr, head: e, name: p.peek(0).span}
				selector.text = p.word()
				e = p.finish(t.start, selector)
			}
			p.file.types = append(p.file.types, e)
		case t.kind == stringToken || t.kind == numberToken:
			p.next()
		default:
			p.fail("a type")
		}
	}
}
