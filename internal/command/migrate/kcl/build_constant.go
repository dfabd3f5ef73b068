package kcl

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

var constants = map[string]string{"True": "true", "False": "false", "None": "null", "Undefined": "null"}

// constant returns nil unless e is a scalar that the text shows.
func (b *builder) constant(e *expr, c frame) *jsontree.Node {
	switch {
	case e.is(literalExpr) && constants[e.text] != "":
		value, _ := jsontree.Parse(constants[e.text])
		return value
	case (e.is(literalExpr) || e.is(unaryExpr, "-")) && jsontree.Valid(b.source(e.span)):
		return jsontree.NewNumber(b.source(e.span))
	case e.is(stringExpr):
		if pieces, isSure := e.pieces(); isSure {
			return b.joined(pieces, e.args, c)
		}
	case e.is(binaryExpr, "+") && slices.ContainsFunc(e.args, func(e *expr) bool { return e.is(stringExpr) }):
		return b.joined(make([]string, 3), e.args, c)
	case e.is(callExpr) && e.head.is(selectorExpr, "format"):
		text, isPlain := e.head.head.plainString()
		if pieces := strings.Split(text, "{}"); isPlain && strings.Count(text, "{") == len(e.args) {
			return b.joined(pieces, e.args, c)
		}
	}
	return nil
}

// joined puts strings between pieces of text.
func (b *builder) joined(pieces []string, between []*expr, c frame) *jsontree.Node {
	if len(pieces) != len(between)+1 {
		return nil
	}
	text := pieces[0]
	for i, e := range between {
		nodes := b.values(e, c)
		if len(nodes) != 1 || nodes[0].Literal.Kind() != jsontree.String {
			return nil
		}
		text += nodes[0].Literal.Text() + pieces[i+1]
	}
	return jsontree.NewString(text)
}
