package storage

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const (
	revisionsCRD     = "compositionrevisions.apiextensions.crossplane.io"
	compositionLabel = "crossplane.io/composition-name"
)

// machinery is where a composite has Crossplane's fields: in Crossplane 1, and in 2.
var machinery = [][]string{{"spec"}, {"spec", "crossplane"}}

func isComposite(d *definition) bool {
	return slices.Contains(d.Spec.Names.Categories, "composite") || !slices.Contains(d.Spec.Names.Categories, "claim") &&
		slices.ContainsFunc(d.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "CompositeResourceDefinition" })
}

// checkCompositions finds the composites, and the revisions in use, that name the retiring version.
func (c *cluster) checkCompositions(ctx context.Context, kinds []*kind) error {
	uses := map[string]string{} // why a revision is in use, by its name
	for _, d := range c.definitions {
		resource, ok := readable(d)
		if !ok || !isComposite(d) {
			continue
		}
		err := c.eachObject(ctx, resource, func(composite *object) { c.checkComposite(d, composite, kinds, uses) })
		if err := c.noteUnsearched(ctx, resource, "resourceRefs", err); err != nil {
			return err
		}
	}
	if revisions := c.definition(revisionsCRD); revisions != nil {
		return c.checkRevisions(ctx, revisions, kinds, uses)
	}
	return nil
}

func (c *cluster) checkComposite(d *definition, composite *object, kinds []*kind, uses map[string]string) {
	for _, names := range machinery {
		found, _, _ := unstructured.NestedFieldNoCopy(composite.Object, names...)
		block, _ := found.(map[string]any)
		if revision, _, _ := unstructured.NestedString(block, "compositionRevisionRef", "name"); revision != "" && uses[revision] == "" {
			uses[revision] = composite.GetKind() + " " + nameOf(composite) + " uses it"
		}
		var path fieldpath.Path
		for _, name := range names {
			path = path.Child(name)
		}
		for _, m := range c.mentions(block["resourceRefs"], path.Child("resourceRefs"), kinds) {
			c.find(finding.RetiredInComposition.At(at(d.Name, nameOf(composite), m.path), m.problem,
				"move its Composition to another version, and let Crossplane reconcile it"))
		}
	}
}

func (c *cluster) checkRevisions(ctx context.Context, d *definition, kinds []*kind, uses map[string]string) error {
	resource, ok := readable(d)
	if !ok {
		return nil
	}
	type revision struct {
		name   string
		number int64
	}
	latest, mentions := map[string]revision{}, map[string][]mention{}
	err := c.eachObject(ctx, resource, func(o *object) {
		mentions[o.GetName()] = c.mentions(o.Object["spec"], fieldpath.Path{}.Child("spec"), kinds)
		number, _, _ := unstructured.NestedInt64(o.Object, "spec", "revision")
		if composition := o.GetLabels()[compositionLabel]; composition != "" && number > latest[composition].number {
			latest[composition] = revision{o.GetName(), number}
		}
	})
	for composition, newest := range latest {
		if uses[newest.name] == "" {
			uses[newest.name] = "it is the latest of the Composition " + composition
		}
	}
	for name, use := range uses {
		for _, m := range mentions[name] {
			c.find(finding.RetiredInComposition.At(at(d.Name, name, m.path), m.problem+", and "+use,
				"move the Composition to another version, and its composites to the new revision"))
		}
	}
	return c.noteUnsearched(ctx, resource, "resources", err)
}

type mention struct{ path, problem string }

// word is a name in a template, which may be an apiVersion.
var word = regexp.MustCompile(`[A-Za-z0-9]+(?:[./-][A-Za-z0-9]+)*`)

// mentions finds the objects of the retiring version in a value, and the templates that name it.
func (c *cluster) mentions(value any, path fieldpath.Path, kinds []*kind) (found []mention) {
	version := c.options.Retire
	note := func(k *kind) {
		found = append(found, mention{path.String(), fmt.Sprintf("names %s as %s", k.installed.Spec.Names.Kind, k.apiVersion(version))})
	}
	switch value := value.(type) {
	case map[string]any:
		nested := object{Object: value}
		if k := kindOf(kinds, version, nested.GetAPIVersion(), nested.GetKind()); k != nil {
			note(k)
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			found = append(found, c.mentions(value[name], path.Child(name), kinds)...)
		}
	case []any:
		for i, item := range value {
			found = append(found, c.mentions(item, path.With(fieldpath.Segment{Kind: fieldpath.Index, Index: i}), kinds)...)
		}
	case string:
		words := word.FindAllString(value, -1)
		for _, k := range kinds {
			if slices.Contains(words, k.apiVersion(version)) && slices.Contains(words, k.installed.Spec.Names.Kind) {
				note(k)
			}
		}
	}
	return found
}
