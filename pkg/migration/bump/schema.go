package bump

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// newVersion returns the newest version without the removed fields, and what to warn of.
func (b *kindBump) newVersion() (version *jsontree.Node, warnings finding.List, err error) {
	isOld := func(item *jsontree.Node) bool { return item.Get("name").Text() == b.From }
	version = xslices.Find(b.crd.Value().Get("spec").Get("versions").Slice(), isOld)
	removed := underInitProvider(b.Entry)
	for i, path := range removed {
		if resolved, found := b.old.Resolve(path); found != nil {
			removed[i] = resolved // a lock may leave out a list's [*]
		}
	}
	version.Set("name", jsontree.NewString(b.To))
	version.Set("served", jsontree.NewBool(true))
	version.Set("storage", jsontree.NewBool(false))
	version.Set("deprecated", nil)
	version.Set("deprecationWarning", nil)
	editor := schemaEditor{kindBump: b, removed: removed}
	editor.edit(version.Get("schema").Get("openAPIV3Schema"), nil)
	nearLimit, err := b.checkSize(version)
	return version, append(editor.warnings, nearLimit...), errors.Join(append(editor.problems, err)...)
}

// schemaEditor takes the removed fields out of a version's schema, and carries its validation rules over.
type schemaEditor struct {
	*kindBump
	removed  celrule.Removed
	warnings finding.List
	problems []error
}

func (e *schemaEditor) edit(props *jsontree.Node, at fieldpath.Path) {
	if props == nil || !e.removed.Affects(at) {
		return
	}
	filterList(props, "x-kubernetes-validations", func(item *jsontree.Node) bool { return e.editRule(item, at) })
	filterList(props, "required", func(name *jsontree.Node) bool { return !e.removed.Covers(at.Child(name.Text())) })
	properties := props.Get("properties")
	for name, field := range properties.Members() {
		e.edit(field, at.Child(name))
		if e.removed.Covers(at.Child(name)) {
			properties.Set(name, nil)
		}
	}
	if properties.Len() == 0 {
		props.Set("properties", nil)
	}
	e.edit(props.Get("items"), at.With(fieldpath.EveryItem))
	if values := props.Get("additionalProperties"); values.Kind() == jsontree.Object {
		e.edit(values, at.With(fieldpath.EveryKey))
	}
}

// editRule reports whether the rule stays.
func (e *schemaEditor) editRule(item *jsontree.Node, at fieldpath.Path) bool {
	var old validation
	for name, member := range old.members() {
		*member = item.Get(name).Text()
	}
	other := celrule.Counterpart(at)
	inBothBlocks := !slices.Equal(at, other) && e.hasRule(other, old.rule)
	if e.removed.Covers(at) {
		if !inBothBlocks {
			e.refuse(at, old.rule, fmt.Errorf("it would go with its field, and %s lacks it", other))
		}
		return false
	}
	next, result := old.carry(at, e.removed)
	switch {
	case result.Problem != nil:
		e.refuse(at, old.rule, result.Problem)
	case result.Stricter && (!inBothBlocks || !e.removed.Covers(other)): // only a part of the block may move
		e.warn(finding.RuleStricter, at, old.rule,
			"will also judge the values that move from initProvider, and may refuse some")
	}
	if next.rule != "" && next.messageExpression != old.messageExpression {
		e.warn(finding.RuleMessageLost, at, old.rule, "loses its messageExpression, which names a removed field")
	}
	for name, member := range next.members() {
		if *member == "" {
			item.Set(name, nil)
		} else if *member != item.Get(name).Text() {
			item.Set(name, jsontree.NewString(*member))
		}
	}
	return next.rule != ""
}

// hasRule reports whether the old version has a rule at a path.
func (e *schemaEditor) hasRule(at fieldpath.Path, rule string) bool {
	n, isIt := e.old.Exactly(at), func(other apiextensionsv1.ValidationRule) bool { return other.Rule == rule }
	return n != nil && slices.ContainsFunc(n.Props.XValidations, isIt)
}

const ruleRemedy = "To go on, have the rule only test `has(<field in forProvider>) || has(<field in initProvider>)`, " +
	"or keep the field with immutable.exempt in the config, " +
	"or take the rule out, bump, and write it again for forProvider"

func (e *schemaEditor) refuse(at fieldpath.Path, rule string, problem error) {
	e.problems = append(e.problems, e.crd.Errorf("%s: %s cannot be carried over to %s: %w. %s",
		e.Kind, describeRule(at, rule), e.To, problem, ruleRemedy))
}

func (e *schemaEditor) warn(code finding.Code, at fieldpath.Path, rule, text string) {
	place := finding.Place{File: e.crd.File, Line: e.crd.Line, Kind: e.Kind, Path: at.String()}
	problem := fmt.Sprintf("%s: in %s, %s %s", e.Kind, e.To, describeRule(at, rule), text)
	e.warnings = append(e.warnings, code.At(place, problem, "").AsWarning())
}

func describeRule(at fieldpath.Path, rule string) string {
	if len(at) == 0 {
		return fmt.Sprintf("the validation rule `%s`", rule)
	}
	return fmt.Sprintf("the validation rule `%s` on %s", rule, at)
}

// filterList keeps some of a member's items, and removes a list that is left empty.
func filterList(object *jsontree.Node, name string, keep func(*jsontree.Node) bool) {
	kept := jsontree.NewArray(xslices.Filter(object.Get(name).Slice(), keep)...)
	if kept.Len() == 0 {
		kept = nil
	}
	object.Set(name, kept)
}
