package storage

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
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
	tree := treeOf(composite)
	for _, block := range machinery {
		if name := block.In(tree).Get("compositionRevisionRef").Get("name").Text(); name != "" && uses[name] == "" {
			uses[name] = composite.GetKind() + " " + nameOf(composite) + " uses it"
		}
		for _, m := range c.mentions(tree, block.Child("resourceRefs"), kinds) {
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
		mentions[o.GetName()] = c.mentions(treeOf(o), fieldpath.Of("spec"), kinds)
		number, _, _ := unstructured.NestedInt64(o.Object, "spec", "revision")
		if composition := o.GetLabels()[compositionLabel]; composition != "" && number > latest[composition].number {
			latest[composition] = revision{o.GetName(), number}
		}
	})
	for composition, newest := range latest {
		uses[newest.name] = cmp.Or(uses[newest.name], "it is the latest of the Composition "+composition)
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

// mentions finds the objects of the retiring version at or under a path, and the templates that name it.
func (c *cluster) mentions(tree *jsontree.Node, root fieldpath.Path, kinds []*kind) (found []mention) {
	visit := func(path fieldpath.Path, value *jsontree.Node) bool {
		words := word.FindAllString(value.Text(), -1)
		for _, k := range kinds {
			apiVersion, name := k.apiVersion(c.options.Retire), k.installed.Spec.Names.Kind
			isObject := value.Get("apiVersion").Text() == apiVersion && value.Get("kind").Text() == name
			if isObject || slices.Contains(words, apiVersion) && slices.Contains(words, name) {
				found = append(found, mention{path.String(), "names " + name + " as " + apiVersion})
			}
		}
		return true
	}
	visit(root, root.In(tree))
	root.Walk(root.In(tree), visit)
	return found
}
