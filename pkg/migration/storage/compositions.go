package storage

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	compositionsCRD  = "compositions.apiextensions.crossplane.io"
	revisionsCRD     = "compositionrevisions.apiextensions.crossplane.io"
	compositionLabel = "crossplane.io/composition-name"
)

// machinery is where a composite has Crossplane's fields: in Crossplane 1, and in 2.
var machinery = []fieldpath.Path{fieldpath.Of("spec"), fieldpath.Of("spec", "crossplane")}

func isComposite(d *definition) bool {
	isXRD := func(owner metav1.OwnerReference) bool { return owner.Kind == "CompositeResourceDefinition" }
	return slices.Contains(d.Spec.Names.Categories, "composite") ||
		!slices.Contains(d.Spec.Names.Categories, "claim") && slices.ContainsFunc(d.OwnerReferences, isXRD)
}

// compositions finds the Compositions, the composites and the revisions in use that name a target.
func (s *search) compositions(ctx context.Context) error {
	reported := map[string]bool{}
	err := s.eachOf(ctx, s.definition(compositionsCRD), func(o *object, tree *jsontree.Node) {
		for _, m := range s.mentions(tree, fieldpath.Of("spec")) {
			reported[o.GetName()] = true
			s.depends(m.target, finding.RetiredInComposition.At(at(compositionsCRD, o.GetName(), m.path), m.problem,
				"move the Composition to another version"))
		}
	})
	if err != nil {
		return err
	}
	uses := map[string]string{} // why a revision is in use, by its name
	for _, d := range xslices.Filter(s.definitions, isComposite) {
		err := s.eachOf(ctx, d, func(o *object, tree *jsontree.Node) { s.checkComposite(d, o, tree, uses) })
		if err != nil {
			return err
		}
	}
	return s.checkRevisions(ctx, uses, reported)
}

func (s *search) checkComposite(d *definition, composite *object, tree *jsontree.Node, uses map[string]string) {
	for _, block := range machinery {
		if name := block.In(tree).Get("compositionRevisionRef").Get("name").Text(); name != "" && uses[name] == "" {
			uses[name] = composite.GetKind() + " " + nameOf(composite) + " uses it"
		}
		for _, m := range s.mentions(tree, block.Child("resourceRefs")) {
			s.depends(m.target, finding.RetiredInComposition.At(at(d.Name, nameOf(composite), m.path), m.problem,
				"move its Composition to another version, and let Crossplane reconcile it"))
		}
	}
}

// checkRevisions leaves out the unused latest revision of a Composition that is reported itself.
func (s *search) checkRevisions(ctx context.Context, uses map[string]string, reported map[string]bool) error {
	type revision struct {
		name   string
		number int64
	}
	latest, mentions := map[string]revision{}, map[string][]mention{}
	err := s.eachOf(ctx, s.definition(revisionsCRD), func(o *object, tree *jsontree.Node) {
		mentions[o.GetName()] = s.mentions(tree, fieldpath.Of("spec"))
		number, _ := tree.Get("spec").Get("revision").Int(64)
		if composition := o.GetLabels()[compositionLabel]; composition != "" && number > latest[composition].number {
			latest[composition] = revision{o.GetName(), number}
		}
	})
	for composition, newest := range latest {
		if !reported[composition] {
			uses[newest.name] = cmp.Or(uses[newest.name], "it is the latest of the Composition "+composition)
		}
	}
	for name, use := range uses {
		for _, m := range mentions[name] {
			s.depends(m.target, finding.RetiredInComposition.At(at(revisionsCRD, name, m.path), m.problem+", and "+use,
				"move the Composition to another version, and its composites to the new revision"))
		}
	}
	return err
}
