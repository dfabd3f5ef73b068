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

var loops = []string{operators.All, operators.Exists, operators.ExistsOne, "existsOne", operators.Map, operators.Filter}

// neutral has the operand that an operator passes over.
var neutral = map[string]string{operators.LogicalAnd: "true", operators.LogicalOr: "false"}

// spell gives two expressions the same text if they differ only in layout, in the names of their loops'
// variables, in the field that has the rule, or in tests for fields that no old object has.
func (s scope) spell(e ast.Expr) string {
	name, args := e.AsCall().FunctionName(), celrule.Children(e)
	r, isPath := s.resolve(e)
	switch v, isVariable := s.variables[e.AsIdent()]; {
	case isPath && !s.startsAtNamed(e):
		return s.spellPath(r)
	case v.name != "":
		return v.name
	case isVariable:
		return fmt.Sprint("key ", v.isKey, " ", s.spellPath(v.reference))
	case e.Kind() == ast.IdentKind:
		return e.AsIdent()
	case e.Kind() == ast.LiteralKind && e.AsLiteral().Type().TypeName() == "bool":
		return fmt.Sprint(e.AsLiteral())
	case e.Kind() == ast.LiteralKind:
		return fmt.Sprintf("%#v %[1]T", e.AsLiteral())
	case e.Kind() == ast.SelectKind:
		return s.spell(args[0]) + "." + e.AsSelect().FieldName()
	case len(args) >= 3 && slices.Contains(loops, name):
		return name + s.spellLoop(name, args)
	case name == operators.Has && len(args) == 1 && s.isNeverSet(args[0]):
		return "false"
	case name == operators.LogicalNot:
		return strings.Replace("!("+s.spell(args[0])+")", "!(false)", "true", 1)
	case neutral[name] != "":
		return s.spellLogic(name, args)
	}
	return fmt.Sprintf("%s %d(%s)", name, e.Kind(), strings.Join(xslices.Map(args, s.spell), ", "))
}

func (s scope) spellLogic(operator string, args []ast.Expr) string {
	var texts []string
	for ; len(args) > 0; args = args[1:] {
		if args[0].AsCall().FunctionName() == operator {
			args = slices.Concat(args, celrule.Children(args[0]))
		} else if text := s.spell(args[0]); text != neutral[operator] {
			texts = append(texts, text)
		}
	}
	if texts = xslices.SortedSet(texts); len(texts) < 2 {
		return append(texts, neutral[operator])[0]
	}
	return operator + "(" + strings.Join(texts, ", ") + ")"
}

// spellLoop names the variable by its depth. It keeps its path, to know which of its fields are new.
func (s scope) spellLoop(macro string, args []ast.Expr) string {
	item, ok := s.itemOf(args[0])
	item.isOpaque = !ok
	depth := 0
	for _, v := range s.variables {
		if strings.HasPrefix(v.name, "$") {
			depth = max(depth, len(v.name))
		}
	}
	item.name = strings.Repeat("$", depth+1)
	inner := scope{s.problem, maps.Clone(s.variables)}
	inner.variables[args[1].AsIdent()] = item
	if len(args) > 3 && macro != operators.Map { // an index or a key, and a value
		inner.variables[args[1].AsIdent()] = variable{isOpaque: true, name: item.name}
		inner.variables[args[2].AsIdent()] = variable{isOpaque: true, name: item.name + "$"}
	}
	return "(" + s.spell(args[0]) + ", " + strings.Join(xslices.Map(args[1:], inner.spell), ", ") + ")"
}

func (s scope) startsAtNamed(e ast.Expr) bool {
	for e.Kind() != ast.IdentKind {
		e = celrule.Children(e)[0]
	}
	return s.variables[e.AsIdent()].name != ""
}

// isNeverSet is true for a new field of a variable. Deeper down, asking for it could be an error.
func (s scope) isNeverSet(e ast.Expr) bool {
	r, ok := s.resolve(e)
	return ok && e.Kind() == ast.SelectKind && e.AsSelect().Operand().Kind() == ast.IdentKind && r.next &&
		s.Sources == nil && s.Old.Kept(r.parent().path) != nil && !s.Old.Kept(r.parent().path).IsNullable() &&
		s.Old.Kept(r.path) == nil && s.nodeOf(r) != nil && s.nodeOf(r).Props.Default == nil
}

// spellPath sets a value apart from its source where CEL now gives it another type.
func (s scope) spellPath(r reference) string {
	at := s.valueOf(r)
	if r.next && s.sources(r) != nil && Retyped(at.node, s.nodeOf(r)) {
		return "retyped " + at.name
	}
	return at.name
}

// Retyped reports whether CEL gives another type to a value that both schemas have, or to one inside it.
// The same rule may then judge the same value differently.
func Retyped(old, next *schema.Node) bool {
	return differs(old, next, func(p *Props) string { return fmt.Sprint(typesOf(p), typedFormat(p)) })
}

func typedFormat(p *Props) string {
	if slices.Contains(typedFormats, p.Format) {
		return p.Format
	}
	return ""
}

func differs(old, next *schema.Node, in func(*Props) string) bool {
	if old == nil || next == nil || old == next {
		return false
	}
	for name, field := range old.Fields {
		if differs(field, next.Field(name), in) {
			return true
		}
	}
	return in(old.Props) != in(next.Props) || differs(old.Items, next.Items, in) || differs(old.Others, next.Others, in)
}
