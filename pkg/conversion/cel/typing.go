package cel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/convgen/convgen/internal/tree/shape"
)

// typing holds a checked expression against the shape of its result. CEL's own type would not do:
// to CEL, a map literal that stands for an object is a map of dyn.
type typing struct {
	*ast.AST
	objects objectTypes
}

// sources returns the expressions that may give e its value, or a part of a list or map that it builds.
func (t typing) sources(e ast.Expr) []ast.Expr {
	var inner []ast.Expr
	switch call, loop := e.AsCall(), e.AsComprehension(); call.FunctionName() {
	case built, overloads.TypeConvertDyn, "optional.of", "optional.ofNonZeroValue":
		inner = call.Args()
	case operators.Conditional:
		inner = call.Args()[1:]
	case "or", "orValue":
		inner = []ast.Expr{call.Target(), call.Args()[0]}
	case operators.Add:
		if t.GetType(e.ID()).Kind() == types.ListKind {
			inner = call.Args()
		}
	case mapInsert:
		if len(call.Args()) == 2 {
			inner = call.Args()[1:]
		}
	default:
		switch {
		case isAccumulator(e), t.GetType(e.ID()).Kind() == types.NullTypeKind, call.FunctionName() == "optional.none":
			return nil
		case e.Kind() != ast.ComprehensionKind:
		case !isAccumulator(loop.Result()):
			inner = []ast.Expr{loop.Result()}
		case loop.AccuInit().Kind() != ast.LiteralKind:
			inner = []ast.Expr{loop.LoopStep()}
		}
	}
	if inner == nil {
		return []ast.Expr{e}
	}
	var all []ast.Expr
	for _, part := range inner {
		all = append(all, t.sources(part)...)
	}
	return all
}

// mapInsert is the step of transformMap, with a key and a value, and of transformMapEntry, with a map.
const mapInsert = "cel.@mapInsert"

func isAccumulator(e ast.Expr) bool { return e.AsIdent() == "@result" }

type entry struct{ key, value ast.Expr }

// entries returns what an expression puts into a map, and whether it builds one.
func entries(e ast.Expr) (all []entry, isMap bool) {
	if call := e.AsCall(); call.FunctionName() == mapInsert {
		return []entry{{call.Args()[1], call.Args()[2]}}, true
	}
	for _, each := range e.AsMap().Entries() {
		all = append(all, entry{each.AsMapEntry().Key(), each.AsMapEntry().Value()})
	}
	return all, e.Kind() == ast.MapKind
}

// check reports the first part of e that can never be of the wanted shape. path is its place in the result.
func (t typing) check(e ast.Expr, want *shape.Shape, path string) error {
	if want == nil {
		want = anyShape
	}
	for _, source := range t.sources(e) {
		if err := t.checkSource(source, want, path); err != nil {
			return err
		}
	}
	return nil
}

func (t typing) checkSource(e ast.Expr, want *shape.Shape, path string) error {
	if members, isMap := entries(e); isMap && (want.Type == shape.Object || want.Type == shape.Any) {
		for _, member := range members {
			if err := t.checkEntry(member, want, path); err != nil {
				return err
			}
		}
		return nil
	}
	if e.Kind() == ast.ListKind && (want.Type == shape.List || want.Type == shape.Any) {
		for _, item := range e.AsList().Elements() {
			if err := t.check(item, want.Items, path+"[*]"); err != nil {
				return err
			}
		}
		return nil
	}
	got := t.objects.shapeOf(t.GetType(e.ID()))
	if got == nil {
		return errorAt(t.AST, e, "%s is %s, which has no form in JSON", subject(path), t.GetType(e.ID()))
	}
	if problem := mismatch(got, want, path); problem != "" {
		return errorAt(t.AST, e, "%s", problem)
	}
	return nil
}

func (t typing) checkEntry(member entry, want *shape.Shape, path string) error {
	if key := t.GetType(member.key.ID()); !mayBeString(key) {
		return errorAt(t.AST, member.key, "a key of %s is %s, but string is wanted", subject(path), key)
	}
	name, isConstant := member.key.AsLiteral().(types.String)
	if !isConstant {
		return t.check(member.value, want.MapValues(), path+"[*]")
	}
	field := want.Member(string(name))
	if field == nil {
		return errorAt(t.AST, member.key, "%s has no field %q; it has %s", subject(path), name, fieldNames(want))
	}
	return t.check(member.value, field, path+"."+string(name))
}

func fieldNames(s *shape.Shape) string {
	if len(s.Fields) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(maps.Keys(s.Fields)), ", ")
}

func errorAt(tree *ast.AST, e ast.Expr, format string, args ...any) error {
	place := tree.SourceInfo().GetStartLocation(e.ID())
	return fmt.Errorf("%d:%d: %s", place.Line(), place.Column()+1, fmt.Sprintf(format, args...))
}

// infer returns a shape that holds whatever e gives.
func (t typing) infer(e ast.Expr) *shape.Shape { return orAny(t.inferAll(e)) }

// inferAll returns nil where the expressions give nothing.
func (t typing) inferAll(all ...ast.Expr) (joined *shape.Shape) {
	for _, e := range all {
		for _, source := range t.sources(e) {
			joined = join(joined, t.inferSource(source))
		}
	}
	return joined
}

func (t typing) inferSource(e ast.Expr) *shape.Shape {
	if e.Kind() == ast.ListKind {
		return &shape.Shape{Type: shape.List, Items: t.inferAll(e.AsList().Elements()...)}
	}
	members, isMap := entries(e)
	if !isMap {
		return t.objects.shapeOf(t.GetType(e.ID()))
	}
	joined := &shape.Shape{Type: shape.Object}
	for _, member := range members {
		one := &shape.Shape{Type: shape.Object}
		if name, isConstant := member.key.AsLiteral().(types.String); isConstant && name != "*" {
			one.Fields = map[string]*shape.Shape{string(name): t.inferAll(member.value)}
		} else {
			one.Others = t.infer(member.value)
		}
		joined = join(joined, one)
	}
	return joined
}
