package conversion

import (
	"errors"
	"fmt"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Parse turns a string that holds a document into its content, or the reverse.
type Parse struct {
	Fields
	// Format is yaml or json.
	Format string `json:"format"`
}

func (p *Parse) compile(h *hopCompiler) error { return h.compute(p.In, p) }

func (p *Parse) effect(t *step.Trip) { p.interpret(t) }

func (p *Parse) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	old, err := p.single(block)
	switch {
	case err != nil:
		return nil, err
	case old.Type == shape.String && newer[0] == nil:
		return p.replaced(block, &shape.Shape{Type: shape.Any}), nil
	case old.Type == shape.String && mayBe(newer[0], shape.Object, shape.List):
		return p.replaced(block, newer[0]), nil
	case mayBe(old, shape.Object, shape.List) && mayBe(newer[0], shape.String):
		return p.replaced(block, &anyText), nil
	}
	return nil, errors.New("it needs a string in one version, and a block, a list or schemaless content in the other")
}

func (p *Parse) computation(types [2]*shape.Shape) (*computation, error) {
	if p.Format != "yaml" && p.Format != "json" {
		return nil, fmt.Errorf("%q is no format; use yaml or json", p.Format)
	}
	return p.computing(types, [2]int{1, 1}, func(c call, results []*jsontree.Node) (carried bool) {
		var err error
		switch value := c.values[0]; {
		case value == nil:
		case c.types[0].Type == shape.String:
			results[0], err = p.write(value)
		case value.Text() != "":
			results[0], err = p.read(value.Text())
		}
		return err == nil
	})
}

func (p *Parse) write(content *jsontree.Node) (*jsontree.Node, error) {
	if p.Format == "json" {
		return jsontree.NewString(content.Content()), nil
	}
	text, err := writeYAML(content)
	if err != nil {
		return nil, err
	}
	return jsontree.NewString(text), nil
}

// mostLevels leaves room for the object and the review around the content, which the API server reads only so deep.
const mostLevels = 1000

func (p *Parse) read(text string) (*jsontree.Node, error) {
	read := readYAML
	if p.Format == "json" {
		read = jsontree.Parse
	}
	content, err := read(text)
	if isDeeper(content, mostLevels) {
		return nil, errors.New("the content nests too deep")
	}
	return content, err
}

func isDeeper(value *jsontree.Node, levels int) bool {
	if levels == 0 {
		return value.Kind() >= jsontree.Array
	}
	for _, item := range value.Items() {
		if isDeeper(item, levels-1) {
			return true
		}
	}
	for _, member := range value.Members() {
		if isDeeper(member, levels-1) {
			return true
		}
	}
	return false
}
