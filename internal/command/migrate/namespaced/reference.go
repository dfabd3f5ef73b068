package namespaced

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func isReference(name string, field *schema.Node) bool {
	return (strings.HasSuffix(name, "Ref") || strings.HasSuffix(name, "Refs")) &&
		field.Item().Field("name") != nil && field.Item().Field("policy") != nil
}

func isSelector(name string, field *schema.Node) bool {
	return schema.IsSelector(name) && field.Field("matchLabels") != nil && field.Field("matchControllerRef") != nil
}

// reference is one name in a Ref or Refs, or a selector that is in force.
type reference struct {
	path string
	// description is the field's, which is all that a CRD says of the target's kind.
	description string
	name        string
	selector    *jsontree.Node
	// A selector writes its choice to the field sibling of its block. single says that it
	// picks one of its matches, and picked has the names that the live object picked.
	block   *jsontree.Node
	sibling string
	single  bool
	picked  []string
	// held are the values that a Ref gave the live object, if the new object would resolve it anew.
	held []string
}

// referencesOf lists an object's references. live is the same object at the same version, or nil.
func referencesOf(object, live *jsontree.Node, root *schema.Node) (found []reference) {
	for _, name := range parameterBlocks {
		path := fieldpath.Of("spec", name)
		found = appendReferences(found, path.String(), path.In(object), path.In(live), root.Field("spec").Field(name))
	}
	return found
}

func appendReferences(found []reference, path string, value, live *jsontree.Node, fields *schema.Node) []reference {
	if fields.IsList() {
		for i, item := range value.Items() {
			found = appendReferences(found, indexed(path, i), item, live.Item(i), fields.Items)
		}
	}
	for name, member := range value.Members() {
		field, path := fields.Member(name), fieldpath.Join(path, name)
		switch {
		case field == nil || member.Kind() == jsontree.Null:
		case isReference(name, field):
			for _, target := range namesIn(member) {
				found = append(found, reference{
					path: path, description: field.Props.Description, name: target, held: heldBy(name, value, live),
				})
			}
		case isSelector(name, field):
			// A selector only fills in its Ref, unless it is told to resolve always.
			sibling := referenceBeside(name, fields)
			if namesIn(value.Get(sibling)) == nil || resolvesAlways(member) {
				found = append(found, reference{
					path: path, description: field.Props.Description, selector: member, block: value, sibling: sibling,
					single: !fields.Field(sibling).IsList(), picked: namesIn(live.Get(sibling)),
					held: heldBy(sibling, value, live),
				})
			}
		default:
			found = appendReferences(found, path, member, live.Get(name), field)
		}
	}
	return found
}

func resolvesAlways(selector *jsontree.Node) bool {
	return selector.Get("policy").Get("resolve").Text() == "Always"
}

func referenceBeside(selector string, fields *schema.Node) string {
	isRef := func(name string) bool { return isReference(name, fields.Field(name)) }
	stem := strings.TrimSuffix(selector, "Selector")
	candidates := []string{stem + "Ref", stem + "Refs"}
	if !slices.ContainsFunc(candidates, isRef) {
		for _, unit := range fields.Units() {
			if slices.Contains(unit.References, selector) {
				candidates = unit.References
			}
		}
	}
	return xslices.Find(candidates, isRef)
}

func namesIn(references *jsontree.Node) []string {
	if references.Kind() == jsontree.Object {
		return []string{references.Get("name").Text()}
	}
	return xslices.Map(references.Slice(), func(item *jsontree.Node) string { return item.Get("name").Text() })
}

var describedTarget = regexp.MustCompile(`(?:Reference to an?|References to|Selector for an?(?:\s+list\s+of)?)` +
	`\s+(\w+)(?:\s+in\s+(\w+))?\s+to\s+populate`)

// targetKinds returns the cluster-scoped kinds that a reference may mean, among those
// of the run's objects. Where upjet's description does not name one, that is all of them.
func (all *kinds) targetKinds(from *kind, description string) (targets []*kind) {
	var names []string
	if match := describedTarget.FindStringSubmatch(description); match == nil {
		names = slices.Sorted(maps.Keys(all.read))
	} else {
		for _, group := range nearestGroups(all.groups[match[1]], from.Group, match[2]) {
			names = append(names, match[1]+"."+group)
		}
	}
	for _, name := range names {
		if k := all.read[name]; k != nil && !k.Namespaced {
			targets = append(targets, k)
		}
	}
	return targets
}

// nearestGroups picks the groups that start with a Go package's name, and are of the referrer's provider.
func nearestGroups(groups []string, from, goPackage string) []string {
	if goPackage == "" && slices.Contains(groups, from) {
		return []string{from}
	}
	_, provider, _ := strings.Cut(from, ".")
	for _, group := range []string{goPackage + "." + provider, goPackage + "." + from, provider, from} {
		if strings.HasPrefix(group, goPackage+".") && slices.Contains(groups, group) {
			return []string{group}
		}
	}
	return groups
}

// matches returns the resources of a kind, in the files and the cluster, that the reference names or selects.
func (inv *inventory) matches(k *kind, r reference) []*managed {
	if labels := r.selector.Get("matchLabels"); r.selector != nil {
		return slices.Concat(inv.files.labelled(k, labels), inv.cluster.labelled(k, labels))
	}
	return slices.Concat(inv.files.named(k, r.name), inv.cluster.named(k, r.name))
}

func heldBy(ref string, block, live *jsontree.Node) (held []string) {
	stem := strings.TrimSuffix(strings.TrimSuffix(ref, "s"), "Ref")
	for _, name := range []string{stem, stem + "s"} {
		if block.Get(name) == nil && live.Get(name) != nil {
			held = append(held, textsIn(jsontree.NewArray(live.Get(name)))...)
		}
	}
	return held
}

func textOf(scalar *jsontree.Node) string { return cmp.Or(scalar.Text(), scalar.Canonical()) }

// textsIn returns the scalars inside a value, at any depth.
func textsIn(value *jsontree.Node) (texts []string) {
	fieldpath.Path{}.Walk(value, func(_ fieldpath.Path, inner *jsontree.Node) bool {
		if inner.Kind() < jsontree.Array {
			texts = append(texts, textOf(inner))
		}
		return true
	})
	return texts
}
