package constraint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
)

// spell gives two expressions the same text if they differ only in layout, in the names of their loops'
// variables, or in the field that has the rule.
func (s scope) spell(e ast.Expr) string { return s.spellWith(e, nil) }

func (s scope) spellWith(e ast.Expr, bound []string) string {
	r, isPath := s.resolve(e)
	if stored, ok := s.variables["optional "+e.AsIdent()]; ok {
		return "optional " + s.spellPath(stored)
	}
	switch {
	case isPath:
		return s.spellPath(r)
	case e.Kind() == ast.IdentKind && slices.Contains(bound, e.AsIdent()):
		return fmt.Sprint("$", lastIndex(bound, e.AsIdent()))
	case e.Kind() == ast.IdentKind:
		return e.AsIdent()
	case e.Kind() == ast.LiteralKind:
		return fmt.Sprintf("%#v %[1]T", e.AsLiteral())
	case e.Kind() == ast.SelectKind:
		return s.spellWith(e.AsSelect().Operand(), bound) + "." + e.AsSelect().FieldName()
	}
	return s.spellCall(fmt.Sprint(e.AsCall().FunctionName(), e.Kind()), celrule.Operands(e), bound)
}

var loops = []string{operators.All, operators.Exists, operators.ExistsOne, operators.Map, operators.Filter}

func (s scope) spellCall(name string, args []ast.Expr, bound []string) string {
	isLoop := func(loop string) bool { return name == loop || name == fmt.Sprint(loop, ast.CallKind) }
	var texts []string
	if len(args) == 3 && slices.ContainsFunc(loops, isLoop) {
		texts, args = []string{s.spellWith(args[0], bound)}, args[1:]
		bound = append(slices.Clip(bound), args[0].AsIdent())
		s.variables = maps.Clone(s.variables)
		delete(s.variables, args[0].AsIdent())
	}
	texts = append(texts, xslices.Map(args, func(arg ast.Expr) string { return s.spellWith(arg, bound) })...)
	return name + "(" + strings.Join(texts, ", ") + ")"
}

func lastIndex(names []string, name string) (last int) {
	for i := range names {
		if names[i] == name {
			last = i
		}
	}
	return last
}

// spellPath sets a value apart from its source where CEL now gives it another type.
func (s scope) spellPath(r reference) string {
	at := s.valueOf(r)
	if r.next && s.sources(r) != nil && Retyped(at.node, s.nodeOf(r)) {
		return "retyped " + at.name
	}
	return at.name
}

// computed is a list or a text that an expression makes. Only its size has a model.
func (p *problem) computed(name string) *place {
	if p.places[name] == nil {
		p.places[name] = &place{name: name, node: schema.Anything, kinds: list, present: always}
	}
	return p.places[name]
}

// Retyped reports whether CEL gives another type to a value that both schemas have, or to one inside it.
// The same rule may then judge the same value differently.
func Retyped(old, next *schema.Node) bool {
	if old == nil || next == nil || old == next {
		return false
	}
	typed := func(n *schema.Node) string {
		if slices.Contains(typedFormats, n.Props.Format) {
			return n.Props.Format
		}
		return fmt.Sprint(typesOf(n.Props))
	}
	for name, field := range old.Fields {
		if Retyped(field, next.Field(name)) {
			return true
		}
	}
	return typed(old) != typed(next) || Retyped(old.Items, next.Items) || Retyped(old.Others, next.Others)
}
