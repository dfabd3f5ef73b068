package migration

import (
	"fmt"
	"maps"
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

// applyDefault fills in what users set: a short path leaves out status, and initProvider only merges.
func (s *sequence) applyDefault(e edit) error {
	path, step := e.to[0], *e.rule.Step
	field, target := s.old.At(path), s.targetOf(path)
	switch {
	case s.isShort(e) && (path[0].Name != "spec" || isWithin(path, initPath)):
		return errSkipped
	case !target.arrives && (field == nil || step.Settings["oldValue"] == nil):
		return s.noTarget(e, path)
	case len(step.Settings) == 0 && (field == nil || field.Props.Default == nil):
		return invalidf("the older version has no default for %s; add value", path)
	case len(step.Settings) == 0:
		step.Settings = maps.Clone(step.Settings)
		step.Settings["value"] = field.Props.Default.Raw
	}
	if err := checkEnum(step.Settings["value"], target.node); err != nil {
		return invalidf("the newer version %w at %s", err, target.path)
	}
	if err := checkEnum(step.Settings["oldValue"], field); err != nil {
		return invalidf("the older version %w at %s", err, path)
	}
	if isWithin(path, forPath) && step.Settings["value"] != nil {
		inInit := initPath.With(path[len(forPath):]...)
		if s.old.At(inInit) != nil || s.targetOf(inInit).inInit {
			return invalidf("initProvider can set %s too, and a default in forProvider would override that; "+
				"remove the field from initProvider, or the rule", path)
		}
	}
	if field == nil {
		e.from = nil
	}
	e.rule = &config.Rule{Step: &step}
	return s.computeInOneBlock(e)
}

func checkEnum(text []byte, field *schema.Node) error {
	value, _ := jsontree.Parse(string(text)) // nil, if there is none
	if value == nil || field == nil || field.EnumValues() == nil ||
		slices.Contains(field.EnumValues(), field.Shape().Cast(value).Content()) {
		return nil
	}
	return fmt.Errorf("allows only %s, and not %s,", strings.Join(field.EnumValues(), ", "), text)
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
		s.report([]Change{change}, s.moves)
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
		if e.is("copy") {
			s.copied = append(s.copied, s.moves[len(s.moves)-1])
		}
	}
	if fills(e) {
		s.filled = append(s.filled, s.targetOf(e.to[at]).path)
	}
	if target != nil && (rewrites(e) || at > 0) {
		s.noteAnyValue(target)
	}
	return result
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
