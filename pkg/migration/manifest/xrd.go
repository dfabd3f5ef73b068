package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var compositeTypeRef = fieldpath.Of("spec", "compositeTypeRef")

// compositeType takes a Composition to its composite's referenceable version, which is the only
// one that Crossplane lets it name. Claims and composites go to the newest served one instead.
func (e *editor) compositeType(at fieldpath.Path, composition *jsontree.Node) error {
	t := resource.TypeOf(compositeTypeRef.In(composition))
	k, err := e.kinds.Find(t.Name())
	if k == nil || e.Namespace != "" {
		return err
	}
	definition, err := k.Definition()
	if err != nil {
		return err
	}
	composite := &kind{API: k.API, versions: k.versions, target: crd.StorageVersion(definition)}
	e.handled = append(e.handled, at.With(compositeTypeRef...))
	refAt := at.With(compositeTypeRef...).Child("apiVersion")
	switch {
	case t.Version == composite.target:
		e.findOldCompositePaths(at, composition, composite)
		if k.isBehind(t.Version) {
			e.warn(finding.CompositeType, refAt, "it stays at %s, the referenceable version of %s; "+
				"migrate again once %s is that", t.Version, k.Name(), k.target)
		}
	case !slices.Contains(k.versions, t.Version) || !composite.isBehind(t.Version):
		e.refuse(finding.CompositeType, refAt, "it names %s, but Crossplane composes %s only as %s, which is "+
			"referenceable; change this Composition by hand, or the XRD", t.Version, k.Name(), composite.target)
	case e.To != "" && !k.isBehind(composite.target) && k.target != composite.target:
		e.refuse(finding.CompositeType, refAt, "it names %s, but Crossplane composes %s only as %s, which is "+
			"referenceable; migrate it without --to", t.Version, k.Name(), composite.target)
	default:
		e.moveCompositeType(at, composition, &upgrade{kind: composite, from: t.Version})
	}
	return nil
}

func (e *editor) moveCompositeType(at fieldpath.Path, composition *jsontree.Node, u *upgrade) {
	uses := compositeUses(at, composition)
	for _, use := range uses {
		next, problem := u.follow(use.old, use.writes)
		if problem != "" {
			e.refuse(finding.PatchChanges, use.at, "%s of the composite: %s", use.text, problem)
			continue
		}
		use.current = next
	}
	e.writePaths(uses)
	e.reviewOtherSteps(at, composition, u)
	compositeTypeRef.In(composition).Set("apiVersion", jsontree.NewString(u.Group+"/"+u.target))
	replace := finding.CompositeType.At(finding.Place{}, "the API server lets no one change this field",
		"use kubectl replace --force, together with the XRD that makes "+u.target+" referenceable")
	e.pinned = append(e.pinned, problem{path: at.With(compositeTypeRef...), Finding: replace.AsWarning()})
}

// findOldCompositePaths is for a Composition whose type was changed without its patches, which then read nothing.
func (e *editor) findOldCompositePaths(at fieldpath.Path, composition *jsontree.Node, k *kind) {
	for _, use := range compositeUses(at, composition) {
		if k.hadOnlyBefore(use.old) {
			e.refuse(finding.CompositeType, use.at, "%s is a field of an older version of %s, which %s lacks; "+
				"change it by hand", use.text, k.Name(), k.target)
		}
	}
	for i, step := range pipelinePath.In(composition).Items() {
		if isPatchAndTransform(step) {
			continue
		}
		for _, text := range dottedPath.FindAllString(e.codeOf(step).text, -1) {
			path := fieldpath.Of(strings.Split(strings.ReplaceAll(text, "?", ""), ".")...)
			if old := k.oldStartOf(path); old != nil {
				e.warn(finding.PossibleMention, at.With(pipelinePath...).Item(i), "names %s, which %s of %s lacks; "+
					"change it by hand if the composite is meant", old, k.target, k.Name())
				break
			}
		}
	}
}

// dottedPath is how templates, KCL and Python spell a field of the composite.
var dottedPath = regexp.MustCompile(`\b(spec|status)(\??\.\w+)+`)

// oldStartOf returns the first segments of a path if only an older version has them. A method may follow.
func (k *kind) oldStartOf(path fieldpath.Path) fieldpath.Path {
	for end := range path {
		if k.hadOnlyBefore(path[:end+1]) {
			return path[:end+1]
		}
	}
	return nil
}
