package conversion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// CEL computes fields by expressions. One that fails leaves its field unset.
// A program that runs such a step must import package cel.
type CEL struct {
	Fields
	// Up has an expression for each field in To, and Down for each in From.
	Up   []string `json:"up,omitempty"`
	Down []string `json:"down,omitempty"`
	// Block says that self is the block, and not the one field's value.
	Block bool `json:"block,omitempty"`
}

var errNoCEL = errors.New(`it has a cel step; import _ "github.com/convgen/convgen/pkg/conversion/cel"`)

func (c *CEL) compile(h *hopCompiler) error {
	h.merges = h.merges || len(c.From) > 1
	return h.compute(c.In, c)
}

func (c *CEL) effect(t *step.Trip) {
	if block, name := c.interpret(t); block != nil {
		t.Inexact = t.Inexact || t.Marked(record.Was, block.Child(name), len(block))
		return
	}
	expressions, results := c.Up, c.To
	if t.Down {
		expressions, results = c.Down, c.From
	}
	block, name := c.split(t)
	for i := 0; c.Block && block != nil && i < min(len(expressions), len(results)); i++ {
		if step.MayRead(expressions[i], name) {
			t.Also, t.Interpreted = append(t.Also, block.Child(results[i])), true
		}
	}
}

func (c *CEL) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	expressions, err := c.expressions(older, block, newer)
	if err != nil {
		return nil, err
	}
	results := make([]*shape.Shape, len(newer))
	for i, expression := range expressions {
		results[i] = cmp.Or(newer[i], expression.Result())
	}
	return c.replaced(block, results...), nil
}

// expressions checks those that read one side.
func (c *CEL) expressions(source side, block *shape.Shape, results []*shape.Shape) ([]step.Expression, error) {
	direction, texts, names := "up", c.Up, [2][]string{c.From, c.To}
	if source == newer {
		direction, texts = "down", c.Down
	}
	switch {
	case step.CompileCEL == nil:
		return nil, errNoCEL
	case len(texts) != len(results) || !c.Block && (len(c.From) != 1 || len(c.To) != 1):
		return nil, errNotSingle
	case !c.Block:
		block = block.Member(names[source][0])
	}
	expressions := make([]step.Expression, len(texts))
	for i, text := range texts {
		expression, err := step.CompileCEL(text, block, results[i])
		if err != nil && c.Block {
			direction += "." + names[1-source][i]
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", direction, err)
		}
		expressions[i] = expression
	}
	return expressions, nil
}

func (c *CEL) computation(types [2]*shape.Shape) (*computation, error) {
	var expressions [2][]step.Expression // by the side that they read
	compiled, err := c.computing(types, [2]int{}, func(call call, results []*jsontree.Node) (carried bool) {
		self := call.block
		if !c.Block {
			self = call.values[0]
		}
		carried = true
		for i := 0; self != nil && i < len(results); i++ {
			var err error
			results[i], err = expressions[call.source][i].Eval(self, call.spent)
			carried = carried && err == nil
			isNeeded := call.mirror && len(results) > 1 || call.isPruned && err != nil && c.readsOneOfSeveral(call, i)
			if isNeeded && results[i] == nil && slices.ContainsFunc(call.values, isPresent) {
				results[i] = standIn(call.types[i])
			}
		}
		return carried
	})
	for source := older; err == nil && source <= newer; source++ {
		expressions[source], err = c.expressions(source, types[source], compiled.types[1-source])
	}
	return compiled, err
}

// readsOneOfSeveral reports whether an expression reads a field that is still there. It may
// fail only because an apply has pruned another, and this one must not go with that.
func (c *CEL) readsOneOfSeveral(call call, result int) bool {
	expression, names := [2][]string{c.Up, c.Down}[call.source][result], [2][]string{c.From, c.To}[call.source]
	for i, name := range names {
		if call.values[i] != nil && step.MayRead(expression, name) {
			return len(names) > 1
		}
	}
	return false
}

func isPresent(value *jsontree.Node) bool { return value != nil }

// standIn returns an empty value of a type, if it has one. Of a pruned object, the API server reads only the paths.
func standIn(field *shape.Shape) *jsontree.Node {
	for _, text := range []string{`""`, "0", "false", "[]", "{}"} {
		if value, _ := jsontree.Parse(text); field.Admits(value) {
			return value
		}
	}
	return nil
}
