package gotemplating

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const rootName = "manifests"

// The limits of one rendering. A step is a write, a call, or a turn of a loop.
const (
	mostTime   = 10 * time.Second
	mostSteps  = 200_000
	mostOutput = 4 << 20
	mostDepth  = 100
)

var errLimit = errors.New("it takes too long, or makes too much")

// renderer runs a template as the function does. It is not safe for concurrent use.
type renderer struct {
	template     *template.Template
	deadline     time.Time
	steps, depth int
}

func (in Input) newRenderer(texts []string) (*renderer, error) {
	r := &renderer{template: template.New(rootName).Delims(in.Left, in.Right).Option(in.missingKey)}
	if _, err := r.template.Funcs(r.functions()).Parse(strings.Join(texts, "\n---\n")); err != nil {
		return nil, err
	}
	for _, t := range r.template.Templates() {
		addWrites(t.Root)
	}
	return r, nil
}

// addWrites has every block write nothing, so that the writer can stop a loop that has no output.
func addWrites(list *parse.ListNode) {
	if list == nil {
		return
	}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		}
		addWrites(branch.List)
		addWrites(branch.ElseList)
	}
}

func (r *renderer) render(request *jsontree.Node) ([]*jsontree.Node, error) {
	var data map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(request.Append(nil), &data); err != nil {
		return nil, err
	}
	r.deadline, r.steps = time.Now().Add(mostTime), 0
	text, err := r.include(rootName, data)
	if err != nil {
		return nil, err
	}
	documents, err := document.Parse("its output", []byte(text))
	var objects []*jsontree.Node
	for _, d := range documents {
		if d.Value().Get("kind").Text() == "" {
			return nil, fmt.Errorf("%s: this is no object with a kind", d.Position)
		}
		objects = append(objects, d.Value())
	}
	return objects, err
}

func (r *renderer) include(name string, data any) (string, error) {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > mostDepth {
		return "", errLimit
	}
	out := &output{renderer: r}
	err := r.template.ExecuteTemplate(out, name, data)
	return out.text.String(), err
}

func (r *renderer) step() error {
	if r.steps++; r.steps > mostSteps || time.Now().After(r.deadline) {
		return errLimit
	}
	return nil
}

type output struct {
	*renderer
	text strings.Builder
}

func (o *output) Write(text []byte) (int, error) {
	if o.text.Len()+len(text) > mostOutput || o.step() != nil {
		return 0, errLimit
	}
	return o.text.Write(text)
}
