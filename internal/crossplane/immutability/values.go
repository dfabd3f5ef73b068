package immutability

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Values are what a block holds at one leaf, through all the lists on the way.
type Values struct {
	// Items are scalars as text, and key=value for a map's members.
	Items []string
	// Unset has the positions of the places that could hold the leaf and do not.
	Unset []int
}

// Read collects the values at a path. An empty text counts as unset, as it does for Terraform.
func Read(block *jsontree.Node, path fieldpath.Path) (values Values) {
	position := 0
	visit(block, path.Names(), "", func(prefix string, node *jsontree.Node) {
		before := len(values.Items)
		values.Items = appendItems(values.Items, prefix, node)
		if len(values.Items) == before {
			values.Unset = append(values.Unset, position)
		}
		position++
	})
	return values
}

// Holders returns the objects in a block that have the leaf and its references as fields, or could.
func (l Leaf) Holders(block *jsontree.Node) (holders []*jsontree.Node) {
	names := l.Path.Names()
	visit(block, names[:len(names)-1], "", func(_ string, node *jsontree.Node) {
		if node.Kind() == jsontree.Object {
			holders = append(holders, node)
		}
		holders = append(holders, node.Slice()...)
	})
	return holders
}

func visit(node *jsontree.Node, path fieldpath.Path, prefix string, found func(prefix string, node *jsontree.Node)) {
	switch {
	case len(path) == 0:
		found(prefix, node)
	case node.Kind() == jsontree.Array:
		for _, item := range node.Items() {
			visit(item, path, prefix, found)
		}
	case path[0].Kind == fieldpath.AnyKey:
		for key, member := range node.Members() {
			visit(member, path[1:], prefix+key+"=", found)
		}
	default:
		visit(node.Get(path[0].Name), path[1:], prefix, found)
	}
}

func appendItems(items []string, prefix string, node *jsontree.Node) []string {
	switch node.Kind() {
	case jsontree.Array:
		for _, item := range node.Items() {
			items = appendItems(items, prefix, item)
		}
	case jsontree.Object:
		start := len(items)
		for key, member := range node.Members() {
			items = appendItems(items, prefix+key+"=", member)
		}
		slices.Sort(items[start:])
	case jsontree.String:
		if node.Text() != "" {
			items = append(items, prefix+node.Text())
		}
	case jsontree.Absent, jsontree.Null:
	default:
		items = append(items, prefix+node.Canonical())
	}
	return items
}

// Enforced returns what a spec's forProvider asks for. Where that is only false or 0
// and initProvider has a value, upjet's merge takes the latter, so forProvider asks for nothing.
func (l Leaf) Enforced(spec *jsontree.Node) Values {
	isEmpty := true
	visit(spec.Get("forProvider"), l.Path.Names(), "", func(_ string, node *jsontree.Node) {
		isEmpty = isEmpty && empty.JSON(node)
	})
	if isEmpty && l.Schema.IsScalar() && Read(spec.Get("initProvider"), l.Path).Items != nil {
		return Values{}
	}
	return Read(spec.Get("forProvider"), l.Path)
}

// IsReselected reports whether a selector that may populate the leaf has the policy to resolve Always.
func (l Leaf) IsReselected(spec *jsontree.Node) bool {
	return slices.ContainsFunc(slices.Concat(l.References, l.Unpaired), func(path fieldpath.Path) bool {
		return schema.IsSelector(path[len(path)-1].Name) && ResolvesAlways(spec.Get("forProvider"), path)
	})
}

// ResolvesAlways reports whether a reference at a path overwrites the value that it populates.
func ResolvesAlways(block *jsontree.Node, path fieldpath.Path) bool {
	return slices.Contains(Read(block, path.Child("policy").Child("resolve")).Items, "Always")
}

// Without returns the items that other lacks.
func (v Values) Without(other Values) []string {
	return slices.DeleteFunc(slices.Clone(v.Items), sets.New(other.Items...).Has)
}

// ChangedTo reports whether a value gave way to another, or a list or map gained
// or lost one. Order does not count, nor does a field that may only have been set or unset.
func (v Values) ChangedTo(next Values) bool {
	if len(v.Items) == 0 || len(next.Items) == 0 {
		return false
	}
	lost, gained := len(v.Without(next)) > 0, len(next.Without(v)) > 0
	return lost && within(next.Unset, v.Unset) || gained && within(v.Unset, next.Unset)
}

func within(some, all []int) bool { return sets.New(all...).HasAll(some...) }

// Shows reports whether these observed values have an item, in any spelling that
// clouds take as the same: another case, other spaces, or a name for its full path.
func (v Values) Shows(item string) bool {
	if slices.Contains(v.Items, item) {
		return true
	}
	item = Fold(item)
	return slices.ContainsFunc(v.Items, func(observed string) bool {
		observed = Fold(observed)
		return observed == item || strings.HasSuffix(observed, "/"+item) || strings.HasSuffix(item, "/"+observed)
	})
}

// Contradicts reports whether something was observed, and one of the items was not.
func (v Values) Contradicts(items []string) bool {
	return len(v.Items) > 0 && slices.ContainsFunc(items, func(item string) bool { return !v.Shows(item) })
}

// Fold removes what only spells an item: case, spaces, and the order of keys in JSON text.
func Fold(item string) string {
	if strings.HasPrefix(strings.TrimSpace(item), "{") {
		if parsed, err := jsontree.Parse(item); err == nil {
			item = parsed.Canonical()
		}
	}
	return strings.ToLower(strings.Join(strings.Fields(item), ""))
}
