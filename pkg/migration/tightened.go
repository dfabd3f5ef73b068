package migration

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/compat"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

const tightenedWarning = "a converted object may not be valid in the newer version, and no step fixes that"

// noteTightened lists the validation that a converted object may fail. The schemas are the versions' own.
func (p *planner) noteTightened(old, next *schema.Node) {
	headed := old.WithHead()
	for _, found := range compat.Tightened(old, next, compat.Conversion{
		Sources:   func(path fieldpath.Path) []fieldpath.Path { found, _ := p.sources(headed, next, path); return found },
		IsMade:    func(path fieldpath.Path) bool { _, isMade := p.sources(headed, next, path); return isMade },
		Rewritten: p.rewritten,
	}) {
		if found.Type == compat.Required && p.isFilled(found.Path) {
			continue
		}
		change := changeOf(found).Change
		change.Warning = tightenedWarning
		p.changes = append(p.changes, change)
	}
}

// sources follows the moves backwards. Where a block is a list in one version only, its item stands for it.
// isMade says that the value is none of theirs, since a rule computes it or builds it around them.
func (p *planner) sources(old, next *schema.Node, path fieldpath.Path) (found []fieldpath.Path, isMade bool) {
	origins := []fieldpath.Path{path.Names()}
	var parts []fieldpath.Path
	for _, move := range slices.Backward(p.moves) {
		var earlier []fieldpath.Path
		for _, origin := range origins {
			if !origin.StartsWith(move.from) || slices.ContainsFunc(p.copied, move.equal) {
				earlier = append(earlier, origin)
			}
			if origin.StartsWith(move.to) {
				earlier = append(earlier, move.from.With(origin[len(move.to):]...))
				isMade = isMade || slices.ContainsFunc(p.computed, move.equal)
			} else if isWithin(move.to, origin) {
				parts = append(parts, move.from)
			}
		}
		origins = earlier
	}
	isInOld := func(names fieldpath.Path) bool { return old.At(names) != nil }
	if !slices.ContainsFunc(origins, isInOld) {
		origins, isMade = parts, true // a new block is there if something moves into it
	}
	for _, names := range xslices.Filter(origins, isInOld) {
		resolved, n := old.Resolve(names)
		for range depthOfLists(n) - depthOfLists(next.Kept(path)) {
			resolved = resolved.With(fieldpath.EveryItem)
		}
		found = append(found, resolved)
	}
	return found, isMade
}

func depthOfLists(n *schema.Node) (depth int) {
	for ; n.IsList(); n = n.Items {
		depth++
	}
	return depth
}

// noteRewritten says what a step makes of a scalar: the values of its enum, or else any of the newer type.
func (p *planner) noteRewritten(field pair, step conversion.Step, name string) {
	if field.relation != sameScalar && field.relation != castable || name == "" || !field.next.Element().IsScalar() {
		return
	}
	old, next := field.old.Element(), field.next.Element()
	props := apiextensionsv1.JSONSchemaProps{Type: next.Props.Type, XIntOrString: next.Props.XIntOrString}
	isAlike := old.Props.Type == next.Props.Type || next.Covers(old) || old.Covers(next) && old.Type == shape.Number
	if isAlike && (step.Cast != nil || step.Map != nil) {
		props = *old.Props
		props.Enum = nil
		if old.Covers(next) { // only whole numbers arrive
			props.Type = next.Props.Type
		}
	} else if step.Cast != nil {
		props.Format = next.Props.Format // a cast carries only what fits
	}
	for _, value := range old.EnumValues() {
		if arrived := converted(value, step, next); arrived != "" {
			props.Enum = append(props.Enum, apiextensionsv1.JSON{Raw: []byte(arrived)})
		}
	}
	p.rewritten[next] = &schema.Node{Type: next.Type, Props: &props}
}

// noteAnyValue says that a rule may give a field any value of its type.
func (p *planner) noteAnyValue(next *schema.Node) {
	given := *next
	given.Props = &apiextensionsv1.JSONSchemaProps{
		Type: next.Props.Type, Format: next.Props.Format, XIntOrString: next.Props.XIntOrString,
		XListType: next.Props.XListType, XListMapKeys: next.Props.XListMapKeys, Required: next.Props.Required,
	}
	p.rewritten[next] = &given
}

// converted returns what a map rule or a cast makes of a scalar, as JSON, or "" if that is nothing or unknown.
func converted(value string, step conversion.Step, next *schema.Node) string {
	if at := slices.Index(mappedValues(step), value); at >= 0 {
		return string(step.Map.Values[at].New)
	}
	parsed, _ := jsontree.Parse(value) // nil, for null
	if parsed == nil || step.Map == nil && step.Cast == nil {
		return ""
	}
	if cast := next.Shape().Cast(parsed); cast != nil {
		return cast.Content()
	}
	return ""
}
