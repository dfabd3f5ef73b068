package migration

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// precedesOthers is true for a map rule whose field is there, and which a later rule
// touches. Any other map applies last, at its path in the newer version.
func (s *sequence) precedesOthers(edits []edit) bool {
	return slices.ContainsFunc(edits, func(e edit) bool {
		return s.old.At(e.from[0]) != nil && slices.ContainsFunc(s.later[len(edits):], func(other edit) bool {
			return anyOverlap(e.from, slices.Concat(other.from, other.to)) ||
				readsBlock(other.rule) && anyOverlap(e.from, xslices.Map(slices.Concat(other.from, other.to), parentOf))
		})
	})
}

func (s *sequence) applyMap(e edit) error {
	if s.old.At(e.from[0]) == nil {
		return s.noSource(e, e.from[0])
	}
	source, target := s.old.At(e.from[0]), s.targetOf(e.to[0]).node
	standard := defaultValue(source)
	for _, row := range e.rule.Map.Values {
		if string(typedValue(row.Old, source)) == defaultValue(source).Content() && standard != nil {
			standard, _ = jsontree.Parse(string(typedValue(row.New, source))) // the planner refuses what does not fit
		}
	}
	result := defaultingTo(standard, schema.FromShape(source.Shape()))
	if target != nil && (relate(source, target) == sameScalar || relate(source, target) == castable) {
		result = target
	}
	rule := &config.Rule{Map: &config.Map{Path: e.from[0].String(), Values: e.rule.Map.Values}}
	return s.planVia(s.old.With(e.from[0], result), "map "+e.from[0].Names().String(), rule, true)
}

// rewrites is false for a step whose results are values that it was given.
func rewrites(e edit) bool {
	return !slices.Contains([]string{"default", "copy", "union", "embed"}, e.rule.Step.Name)
}

// fills is true for a step that decides what an object without its fields gets.
func fills(e edit) bool { return e.is("default") || readsBlock(e.rule) }

// noteComputed reports a rule, with the paths that it names.
func (s *sequence) noteComputed(e edit) {
	detail := "to " + strings.Join(xslices.Map(e.to, fieldpath.Path.String), ", ")
	for _, from := range e.from {
		resolved, n := s.old.Resolve(from)
		if n == nil {
			resolved = from // it has moved to the step's block
		}
		change := Change{Path: resolved.String(), Change: ValuesChanged, Step: e.rule.Step.Name, Detail: detail}
		if e.to == nil || len(e.to) == 1 && sameNames(from, e.to[0]) {
			change.Detail = ""
		}
		moves := s.moves
		if e.is("default") {
			moves = nil // it fills in this field, and not one that this was made of
		}
		s.report([]Change{change}, moves)
	}
	for _, to := range e.to {
		if s.old.At(to) == nil {
			s.report([]Change{{Path: to.String(), Change: Added, Step: e.rule.Step.Name}}, nil)
		}
	}
}

// resultNode returns the schema of a step's result, and notes what validation may expect of it.
func (s *sequence) resultNode(e edit, at int, types *shape.Shape, target *schema.Node) *schema.Node {
	result := schema.FromShape(types)
	if !rewrites(e) && len(e.from) > 0 && s.old.At(e.from[0]).Shape().Equal(types) {
		result = s.old.At(e.from[0])
	} else if target.Shape().Equal(types) {
		result = target
	}
	if e.is("embed") {
		return result
	}
	for _, from := range e.from {
		s.moves = append(s.moves, route{from.Names(), e.to[at].Names()})
		if e.is("copy") || at < len(e.to)-1 { // the later results come from it too
			s.copied = append(s.copied, s.moves[len(s.moves)-1])
		}
		if rewrites(e) {
			s.computed = append(s.computed, s.moves[len(s.moves)-1])
		}
	}
	if fills(e) {
		s.filled = append(s.filled, s.targetOf(e.to[at]).path)
	}
	if e.is("union") && at > 0 {
		result = oneOf(xslices.Map(e.from, lastName))
		s.rewritten[cmp.Or(target, result)] = result
	} else if target != nil && rewrites(e) {
		s.noteAnyValue(target)
	}
	return result
}

// noteItemsHave says that a rule sets these fields in every item, so the newer version may require them.
func (s *sequence) noteItemsHave(list fieldpath.Path, names ...string) {
	s.filled = append(s.filled, xslices.Map(names, list.Child)...)
}

func oneOf(names []string) *schema.Node {
	field := schema.FromShape(&shape.Shape{Type: shape.String})
	for _, name := range names {
		field.Props.Enum = append(field.Props.Enum, apiextensionsv1.JSON{Raw: jsontree.NewString(name).Append(nil)})
	}
	return field
}

// keysOf returns the keys of a union's list, unless a later rule gives its items those.
func keysOf(source, target *schema.Node) []string {
	isNew := func(key string) bool { return source.Item().Field(key) == nil }
	if target == nil || slices.ContainsFunc(target.Props.XListMapKeys, isNew) {
		return source.Props.XListMapKeys
	}
	return target.Props.XListMapKeys
}

// withDefault converts the default too, so that it can be compared with the newer version's.
func (s *sequence) withDefault(e edit, next *schema.Node, up func(*jsontree.Node)) *schema.Node {
	if len(e.to) != 1 || e.is("embed") || fills(e) {
		return next
	}
	block := jsontree.NewObject()
	for _, from := range e.from {
		block.Set(lastName(from), defaultValue(s.old.At(from)))
	}
	up(block)
	return next.With(e.to[0], defaultingTo(block.Get(lastName(e.to[0])), next.At(e.to[0])))
}

func defaultingTo(value *jsontree.Node, field *schema.Node) *schema.Node {
	result, props := *field, *field.Props
	props.Default, result.Props = nil, &props
	if value != nil {
		props.Default = &apiextensionsv1.JSON{Raw: value.Append(nil)}
	}
	return &result
}
