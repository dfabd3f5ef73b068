package manifest

import (
	"cmp"
	"slices"
	"strings"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

func isA(object *jsontree.Node, kind, group string) bool {
	return object.Get("kind").Text() == kind && strings.HasPrefix(object.Get("apiVersion").Text(), group+"/")
}

func isComposition(object *jsontree.Node) bool {
	return isA(object, "Composition", "apiextensions.crossplane.io")
}

// isPatchAndTransform goes by the function's name too, since that looks at neither its input's group nor its kind.
func isPatchAndTransform(step *jsontree.Node) bool {
	input := step.Get("input")
	return isA(input, "Resources", "pt.fn.crossplane.io") || isA(input, "Resources", "pt.crossplane.io") ||
		input.Get("resources") != nil &&
			strings.HasSuffix(step.Get("functionRef").Get("name").Text(), "patch-and-transform")
}

// composed is a resource of a Composition, with all the paths that point into it.
type composed struct {
	at       fieldpath.Path
	template *jsontree.Node
	uses     []*use
}

// composition migrates the resources of Resources mode and of function-patch-and-transform.
func (e *editor) composition(at fieldpath.Path, value *jsontree.Node) error {
	var all []*composed
	named := map[string]*composed{}
	completed := 0 // so many resources come before a function that may add to them
	collect := func(at fieldpath.Path, input *jsontree.Node) {
		for i, template := range input.Get("resources").Items() {
			c, name := &composed{at: at.Child("resources").Item(i), template: template}, template.Get("name").Text()
			c.uses = usesOf(c, at, input)
			e.giveSources(c.uses, value)
			if earlier := named[name]; earlier != nil && template.Get("base") == nil {
				earlier.uses = append(earlier.uses, c.uses...) // it patches what an earlier step made
				continue
			}
			all = append(all, c)
			if name != "" {
				named[name] = c
			}
		}
	}
	spec := value.Get("spec")
	collect(at.Child("spec"), spec)
	for i, step := range spec.Get("pipeline").Items() {
		if input := step.Get("input"); isPatchAndTransform(step) {
			collect(at.Child("spec").Child("pipeline").Item(i).Child("input"), input)
		} else if !strings.Contains(step.Get("functionRef").Get("name").Text(), "auto-ready") {
			completed = len(all)
		}
	}
	var uses []*use
	var observed declaration.Observed
	outer := e.incomplete
	e.composed = true
	for i, c := range all {
		e.incomplete = outer || i < completed
		uses = append(uses, c.uses...)
		if c.template.Get("base") == nil {
			continue
		}
		u, err := migrator{run: e.run}.Upgrade(resource.TypeOf(c.template.Get("base")))
		if err != nil {
			return err
		}
		manifest, err := migrator{run: e.run}.Upgrade(resource.TypeOf(declaration.ManifestOf(c.template.Get("base"))))
		if err != nil {
			return err
		}
		observed = append(observed, declaration.NewComposed(c.template.Get("name").Text(), u, manifest)...)
		base, err := e.anyKind(c.at.Child("base"), c.template.Get("base"), pointersOf(c.uses))
		if err != nil {
			return err
		}
		c.template.Set("base", base)
		e.handle(c.uses)
	}
	e.incomplete = outer
	observed, err := e.rewritePrograms(at, value, observed)
	for _, c := range all {
		if c.template.Get("base") == nil {
			e.followDeclared(c, observed)
		}
	}
	e.observed = append(e.observed, observed...)
	e.writePaths(uses)
	return err
}

// followDeclared takes the paths into a resource that a program declares, and a later step patches.
func (e *editor) followDeclared(c *composed, observed declaration.Observed) {
	name := c.template.Get("name").Text()
	isNamed := func(other declaration.Composed) bool { return other.Name == name }
	for _, other := range observed {
		mayBeMeant := isNamed(other) || other.Name == "" && !slices.ContainsFunc(observed, isNamed)
		if !other.Upgrade.IsBehind() || !mayBeMeant {
			continue
		}
		k, _ := e.kinds.Find(other.Upgrade.From.Name()) // it was upgraded
		for _, use := range c.uses {
			if other.InObject {
				if !(declaration.Observed{other}).Keeps("", use.old) {
					e.refuse(finding.PatchChanges, use.at, "%s changes with the %s in that Object"+byHand,
						use.text, k.ShortName)
				}
				continue
			}
			u := &upgrade{kind: k, from: other.Upgrade.From.Version}
			next, problem := u.follow(use.old, use.writes)
			switch {
			case problem != "":
				e.refuse(finding.PatchChanges, use.at, "%s: %s", use.text, problem)
			case !k.fitsCounterpart(next) || k.pair != nil && use.writes && next.StartsWith(policiesPath):
				e.refuse(finding.PatchChanges, use.at, "%s means something else in %s"+byHand, use.text, k.pair.Name())
			case isNamed(other):
				use.current = next
				e.warnOfOldForm(u, patch{use: use, origin: origin{use.old, next}}, false)
			case !slices.Equal(next, use.old):
				e.refuse(finding.PatchChanges, use.at, "%s changes if %s is the %s whose name a step computes"+byHand,
					use.text, name, k.ShortName)
			}
		}
	}
}

// usesOf returns the paths into a resource, with the patches in the order that they apply.
func usesOf(c *composed, inputAt fieldpath.Path, input *jsontree.Node) (uses []*use) {
	for i, patch := range c.template.Get("patches").Items() {
		if patch.Get("type").Text() != "PatchSet" {
			uses = append(uses, patchUses(c.at, c.template, i)...)
			continue
		}
		for j, set := range input.Get("patchSets").Items() {
			if set.Get("name").Text() != patch.Get("patchSetName").Text() {
				continue
			}
			for k := range set.Get("patches").Len() {
				uses = append(uses, patchUses(inputAt.Child("patchSets").Item(j), set, k)...)
			}
		}
	}
	for _, list := range [][2]string{{"readinessChecks", "fieldPath"}, {"connectionDetails", "fromFieldPath"}} {
		for i, item := range c.template.Get(list[0]).Items() {
			uses = append(uses, newUse(c.at.Child(list[0]).Item(i), item, list[1], "")...)
		}
	}
	for _, u := range uses {
		u.asksOnly = u.holder.Get("type").Text() == "NonEmpty"
		u.user = cmp.Or(c.template.Get("name").Text(), c.at[len(c.at)-2:].String())
	}
	return uses
}

// patchUses takes a resource or a patch set, and the index of one of its patches.
func patchUses(ownerAt fieldpath.Path, owner *jsontree.Node, index int) (uses []*use) {
	at, patch := ownerAt.Child("patches").Item(index), owner.Get("patches").Item(index)
	switch patch.Get("type").Text() {
	case "", "FromCompositeFieldPath", "FromEnvironmentFieldPath", "CombineFromComposite", "CombineFromEnvironment":
		// A patch without toFieldPath writes to the path that it reads.
		uses = newUse(at, patch, "toFieldPath", patch.Get("fromFieldPath").Text())
		for _, u := range uses {
			u.writes = true
		}
	case "ToCompositeFieldPath", "ToEnvironmentFieldPath":
		uses = newUse(at, patch, "fromFieldPath", "")
		for _, u := range uses {
			u.defaultOf = "toFieldPath"
		}
	case "CombineToComposite", "CombineToEnvironment":
		for i, variable := range patch.Get("combine").Get("variables").Items() {
			variableAt := at.Child("combine").Child("variables").Item(i)
			uses = append(uses, newUse(variableAt, variable, "fromFieldPath", "")...)
		}
	}
	for _, u := range uses {
		u.whole, u.isPatch, u.merge = at, true, mergeOptions(patch.Get("policy"))
		if !strings.HasPrefix(patch.Get("type").Text(), "Combine") {
			u.list = owner.Get("patches")
		}
	}
	return uses
}

// mergeOptions reads a patch's policy, in the spelling of Crossplane 1 or of the function.
func mergeOptions(policy *jsontree.Node) *crossplanepath.MergeOptions {
	if options := policy.Get("mergeOptions"); options != nil {
		isOn := func(name string) *bool { return new(options.Get(name).String() == "true") }
		return &crossplanepath.MergeOptions{KeepMapValues: isOn("keepMapValues"), AppendSlice: isOn("appendSlice")}
	}
	name := policy.Get("toFieldPath").Text()
	if name == "" || name == "Replace" {
		return nil
	}
	return &crossplanepath.MergeOptions{
		KeepMapValues: new(strings.HasPrefix(name, "MergeObject")),
		AppendSlice:   new(strings.Contains(name, "AppendArray")),
	}
}

func isKubernetesObject(object *jsontree.Node) bool {
	return isA(object, "Object", "kubernetes.crossplane.io") || isA(object, "Object", "kubernetes.m.crossplane.io")
}

// createsManifest is false for an Object whose manifest need only name another object, or some of its fields.
func createsManifest(object *jsontree.Node) bool {
	if single := singlePath.In(object).Text(); single != "" {
		return single == "Default" || strings.Contains(single, "Create")
	}
	set := policycheck.Of(object)
	return slices.Contains(set, policy.All) || slices.Contains(set, policy.Create)
}

// kubernetesObject migrates the manifest in an Object of provider-kubernetes.
func (e *editor) kubernetesObject(at fieldpath.Path, value *jsontree.Node, outer []pointer) error {
	desired, observed := forProvider.Child("manifest"), atProvider.Child("manifest")
	if desired.In(value) == nil {
		return nil
	}
	var pointers []pointer
	for _, p := range outer {
		for _, manifest := range []fieldpath.Path{desired, observed} {
			if path := p.path(); path.StartsWith(manifest) || p.writes && manifest.StartsWith(path) {
				pointers = append(pointers, pointer{p.use, p.depth + min(len(path), len(manifest))})
			}
		}
	}
	var own []*use
	for i, reference := range value.Get("spec").Get("references").Items() {
		if from := reference.Get("patchesFrom"); from != nil {
			referenceAt := at.Child("spec").Child("references").Item(i)
			own = append(own, newUse(referenceAt, reference, "toFieldPath", from.Get("fieldPath").Text())...)
		}
	}
	for _, u := range own {
		u.writes = true
	}
	incomplete, partial := e.incomplete, e.partial
	e.incomplete, e.partial = incomplete || !createsManifest(value), partial || !createsManifest(value)
	manifest, err := e.anyKind(at.With(desired...), desired.In(value), append(pointers, pointersOf(own)...))
	e.incomplete, e.partial = incomplete, partial
	if err != nil {
		return err
	}
	forProvider.In(value).Set("manifest", manifest)
	e.handle(own)
	e.writePaths(own)
	return nil
}
