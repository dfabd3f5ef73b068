package celrule

import (
	"sync"

	"github.com/google/cel-go/common/ast"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// parsed holds an ast.Expr for each text. Parsing costs more than all that is done with the result.
var parsed sync.Map

// Parse returns a rule's syntax, which the caller must not change. Macros are not
// expanded, so has() and all() are plain calls.
func Parse(text string) (ast.Expr, error) {
	if known, ok := parsed.Load(text); ok {
		return known.(ast.Expr), nil
	}
	r, err := parse(text, nil)
	if err != nil {
		return nil, err
	}
	parsed.Store(text, r.root)
	return r.root, nil
}

// Reads is what the rule at a path looks at.
type Reads struct {
	// Paths have [*] for any index, also in a map.
	Paths   []fieldpath.Path
	Texts   []string
	Numbers []float64
	OldSelf bool
}

// Add takes in one more rule. One that is not valid CEL reads nothing.
func (reads *Reads) Add(text string, at fieldpath.Path) {
	root, err := Parse(text)
	if err != nil {
		return
	}
	r := &rule{text: text, at: at, root: root}
	reads.Paths = append(reads.Paths, xslices.Map(r.uses(), func(u use) fieldpath.Path { return u.path })...)
	reads.OldSelf = reads.OldSelf || r.isTransition()
	ast.PostOrderVisit(r.root, ast.NewExprVisitor(func(e ast.Expr) {
		switch value := Literal(e).(type) {
		case string:
			reads.Texts = append(reads.Texts, value)
		case float64:
			reads.Numbers = append(reads.Numbers, value)
		}
	}))
}

// Literal returns a string, a bool or a float64, or nil for any other expression.
func Literal(e ast.Expr) any {
	if e.Kind() != ast.LiteralKind {
		return nil
	}
	const exact = 1 << 53
	switch value := e.AsLiteral().Value().(type) {
	case string, bool, float64:
		return value
	case int64:
		if -exact < value && value < exact {
			return float64(value)
		}
	}
	return nil
}

// IsTransition reports whether a rule uses oldSelf.
func IsTransition(e ast.Expr) (found bool) {
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(e ast.Expr) { found = found || e.AsIdent() == "oldSelf" }))
	return found
}
