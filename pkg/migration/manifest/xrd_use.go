package manifest

import (
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// compositeUses returns the paths into the composite, in Resources mode and in function-patch-and-transform.
func compositeUses(at fieldpath.Path, composition *jsontree.Node) (uses []*use) {
	patches := func(at fieldpath.Path, holder *jsontree.Node, ofEnvironment bool) {
		for i, patch := range holder.Get("patches").Items() {
			uses = append(uses, compositePatchUses(at.Child("patches").Item(i), patch, ofEnvironment)...)
		}
	}
	selectors := func(at fieldpath.Path, holder *jsontree.Node) {
		for i, config := range holder.Get("environmentConfigs").Items() {
			labels := at.Child("environmentConfigs").Item(i).Child("selector").Child("matchLabels")
			for j, label := range config.Get("selector").Get("matchLabels").Items() {
				uses = append(uses, newUse(labels.Item(j), label, "valueFromFieldPath", "")...)
			}
		}
	}
	input := func(at fieldpath.Path, input *jsontree.Node) {
		for _, list := range []string{"patchSets", "resources"} {
			for i, holder := range input.Get(list).Items() {
				patches(at.Child(list).Item(i), holder, false)
			}
		}
		patches(at.Child("environment"), input.Get("environment"), true)
		patches(at.Child("writeConnectionSecretToRef"), input.Get("writeConnectionSecretToRef"), false)
		selectors(at.Child("environment"), input.Get("environment"))
	}
	input(at.Child("spec"), composition.Get("spec"))
	for i, step := range pipelinePath.In(composition).Items() {
		inputAt := at.With(pipelinePath...).Item(i).Child("input")
		if isPatchAndTransform(step) {
			input(inputAt, step.Get("input"))
		} else if selectsEnvironment(step) {
			selectors(inputAt.Child("spec"), step.Get("input").Get("spec"))
		}
	}
	return uses
}

func selectsEnvironment(step *jsontree.Node) bool {
	return isA(step.Get("input"), "Input", "environmentconfigs.fn.crossplane.io")
}

// compositePatchUses is patchUses for a patch's other end. That of an environment's patch is always the composite.
func compositePatchUses(at fieldpath.Path, patch *jsontree.Node, ofEnvironment bool) (uses []*use) {
	name := patch.Get("type").Text()
	if ofEnvironment {
		name = strings.NewReplacer("ToEnvironment", "FromComposite", "FromEnvironment", "ToComposite").Replace(name)
	}
	switch name {
	case "", "FromCompositeFieldPath":
		uses = newUse(at, patch, "fromFieldPath", "")
		for _, u := range uses {
			u.defaultOf = "toFieldPath"
		}
	case "CombineFromComposite":
		for i, variable := range patch.Get("combine").Get("variables").Items() {
			variableAt := at.Child("combine").Child("variables").Item(i)
			uses = append(uses, newUse(variableAt, variable, "fromFieldPath", "")...)
		}
	case "ToCompositeFieldPath", "CombineToComposite":
		uses = newUse(at, patch, "toFieldPath", patch.Get("fromFieldPath").Text())
		for _, u := range uses {
			u.writes = true
		}
	}
	return uses
}

// reviewOtherSteps refuses a Composition with code, which can reach the composite in more ways than a search finds.
func (e *editor) reviewOtherSteps(at fieldpath.Path, composition *jsontree.Node, u *upgrade) {
	changed := u.alteredFields()
	for i, step := range pipelinePath.In(composition).Items() {
		isAutoReady := strings.Contains(step.Get("functionRef").Get("name").Text(), "auto-ready")
		if changed != "" && !isPatchAndTransform(step) && !selectsEnvironment(step) && !isAutoReady {
			e.refuse(finding.CompositeType, at.With(pipelinePath...).Item(i), "%s is referenceable now, and convgen "+
				"cannot tell whether this step uses what changes in %s: %s; change the Composition and its "+
				"compositeTypeRef by hand", u.target, u.Name(), changed)
		}
	}
}

// alteredFields lists the outermost fields that get another place or form.
func (u *upgrade) alteredFields() string {
	var names []string
	var last fieldpath.Path
	blocks := moved{kind: u.kind, from: u.from}
	u.Schemas[u.from].Walk(nil, func(path fieldpath.Path, _ *schema.Node) {
		if len(path) > 1 && (last == nil || !path.StartsWith(last)) && u.alters(u.from, path) &&
			!blocks.keepsBlock(path) {
			last, names = path, append(names, path.String())
		}
	})
	if names == nil && (u.alters(u.from, fieldpath.Of("spec")) || u.alters(u.from, fieldpath.Of("status"))) {
		return "spec or status"
	}
	return strings.Join(names, ", ")
}
