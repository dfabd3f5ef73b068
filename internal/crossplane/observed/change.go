package observed

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Change is a spec before and after, and the live object. All have the names and types of one version.
type Change struct {
	// Schema is that version's, from the root.
	Schema *schema.Node
	// Without Before, all that After enforces is compared.
	Before, After Spec
	// Live is the spec that After is applied over. Its forProvider stands in where
	// AtProvider is silent, and it has what references resolved to.
	Live       Spec
	AtProvider *jsontree.Node
}

// Differences returns the places that After enforces and Before did not, and that are not the same as live.
func (c Change) Differences() []Difference {
	root := place{
		path: ForProvider, schema: c.Schema.At(ForProvider),
		before: c.Before, after: c.After, live: c.Live, observed: c.AtProvider,
	}
	return root.inMembers()
}

// place is one path in all the blocks of a Change.
type place struct {
	path                fieldpath.Path
	schema              *schema.Node
	before, after, live Spec
	observed            *jsontree.Node
	// keys are those of the list that this is an item of.
	keys []string
	// inList says that an apply replaces the live spec's value. inNewList says that the list was ignored whole.
	inList, inNewList bool
}

func (p place) enter(segment fieldpath.Segment, of *schema.Node) place {
	get := func(block *jsontree.Node) *jsontree.Node {
		value := fieldpath.Path{segment}.In(block)
		// Go types omit an empty list or map, but not an empty block.
		if value.Len() == 0 && (value.Kind() == jsontree.Array || value.Kind() == jsontree.Object && of.IsMap()) {
			return nil
		}
		return value
	}
	for _, s := range []*Spec{&p.before, &p.after, &p.live} {
		*s = Spec{get(s.ForProvider), get(s.InitProvider)}
	}
	p.path, p.schema, p.observed, p.keys = p.path.With(segment), of, get(p.observed), nil
	return p
}

func (p place) member(name string) place {
	return p.enter(fieldpath.Segment{Name: name}, cmp.Or(p.schema.Member(name), schema.Anything))
}

func (p place) item(index int) place {
	item := p.enter(fieldpath.Segment{Kind: fieldpath.Index, Index: index}, p.schema.Item())
	item.keys, item.inList, item.inNewList = p.schema.Keys, true, p.inNewList || p.isNew()
	return item
}

// isNew reports whether forProvider has just gained the place.
func (p place) isNew() bool { return p.before.ForProvider == nil && len(p.path) > len(ForProvider) }

// current prefers what the provider has observed to what the live object asks for.
func (p place) current() *jsontree.Node { return cmp.Or(p.observed, p.live.ForProvider) }

func (p place) found(reason Reason) []Difference {
	if reason == 0 {
		return nil
	}
	d := Difference{reason, p.path, p.path, In(AtProvider, p.path), p.after.ForProvider, p.current()}
	if p.observed == nil && d.Live != nil {
		d.LivePath = p.path
	}
	return []Difference{d}
}

// differences takes a place that forProvider has.
func (p place) differences() []Difference {
	switch wanted := p.after.ForProvider; {
	case wanted.Kind() == jsontree.Object:
		found := p.inMembers()
		if found == nil && p.isNew() && p.current() == nil {
			return p.found(Unreported)
		}
		return found
	case hasBlocks(wanted):
		return p.inItems()
	case empty.JSON(wanted) && p.after.InitProvider != nil:
		p.after = Spec{ForProvider: p.after.InitProvider} // it wins the merge, and is not ignored
		p.before.ForProvider = p.before.Merged()
		return p.differences()
	case !jsontree.Equal(wanted, p.before.ForProvider):
		if empty.JSON(p.live.ForProvider) && p.live.InitProvider != nil {
			p.live.ForProvider = nil // it has lost the merge, so it shows nothing
		}
		return p.found(Compare(p.schema, wanted, p.current()))
	}
	return p.extraItem()
}

func (p place) inMembers() (found []Difference) {
	if len(p.schema.Names()) == 0 {
		return p.inKeys()
	}
	for _, unit := range p.schema.Units() {
		field := p.schema.Field(unit.Value)
		// Terraform never sees a key that upjet injects, and upjet never ignores a secret.
		isInjected := field != nil && field.Props.Default != nil && slices.Contains(p.keys, unit.Value)
		if field != nil && !isInjected && !schema.IsSecretReference(unit.Value) {
			found = append(found, p.inUnit(unit)...)
		}
	}
	return found
}

func (p place) inUnit(unit schema.Unit) []Difference {
	referenceIn := func(block *jsontree.Node) string {
		return xslices.Find(unit.References, func(name string) bool {
			return block.Get(name).Kind() == jsontree.Object || block.Get(name).Len() > 0
		})
	}
	value, reference := p.member(unit.Value), referenceIn(p.after.ForProvider)
	switch {
	case value.after.ForProvider != nil:
		return value.differences()
	case reference != "" && value.isNew() && referenceIn(p.before.ForProvider) == "":
		found := value.resolved()
		for i := range found {
			found[i].Field = p.path.Child(reference)
		}
		return found
	case reference != "" || value.after.InitProvider == nil && referenceIn(p.after.InitProvider) != "":
		return nil
	}
	return p.lacks(value, Unset)
}

// resolved compares what a reference gave in the live object.
func (p place) resolved() []Difference {
	p.after.ForProvider = cmp.Or(p.live.InitProvider, p.live.ForProvider)
	if p.after.ForProvider == nil {
		return p.found(Unresolved)
	}
	return p.differences()
}

// inKeys takes a map, or free-form content.
func (p place) inKeys() (found []Difference) {
	keys := map[string]bool{}
	for _, block := range []*jsontree.Node{p.after.ForProvider, p.current()} {
		for key := range block.Members() {
			keys[key] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value := p.member(key)
		if p.observed != nil && value.observed == nil {
			value.live = Spec{} // atProvider is not silent: it has the map
		}
		switch {
		case value.after.ForProvider == nil:
			value.before.InitProvider = cmp.Or(value.before.InitProvider, keyThatHides(p.before, key))
			found = append(found, p.lacks(value, Extra)...)
		case value.isNew() && value.current() == nil && p.current() != nil:
			found = append(found, value.found(Missing)...)
		default:
			found = append(found, value.differences()...)
		}
	}
	return found
}

// keyThatHides returns the value of a key that is ignored, and takes another with it. The SDK
// client ignores by prefix, so app also stands for app.kubernetes.io/name.
func keyThatHides(maps Spec, key string) *jsontree.Node {
	for prefix, value := range maps.InitProvider.Members() {
		if maps.ForProvider.Get(prefix) == nil && strings.HasPrefix(key, prefix+".") {
			return value
		}
	}
	return nil
}

// lacks takes a member that forProvider does not have.
func (p place) lacks(value place, reason Reason) []Difference {
	if initial := value.after.InitProvider; initial != nil {
		value.before, value.after = Spec{}, Spec{ForProvider: initial}
		if p.inNewList && value.differences() != nil {
			return value.found(InSet)
		}
		return nil
	}
	wasIgnored := value.isNew() && (p.isNew() || value.before.InitProvider != nil)
	if p.live.ForProvider != nil && value.live.ForProvider == nil && value.live.InitProvider == nil {
		wasIgnored = value.isNew() && value.before.InitProvider != nil // the live spec enforces the rest already
	}
	stays := value.live.ForProvider != nil && !p.inList
	if !wasIgnored || stays || value.current() == nil || reason == Unset && empty.JSON(value.current()) {
		return nil
	}
	return value.found(reason)
}

// inItems takes a list of blocks.
func (p place) inItems() (found []Difference) {
	for i := range p.after.ForProvider.Len() {
		item := p.item(i)
		switch {
		case item.after.ForProvider == nil:
		case item.isNew() && p.current() != nil && i >= p.current().Len():
			found = append(found, item.found(Missing)...)
		default:
			found = append(found, item.differences()...)
		}
	}
	if differs(found) && p.matchesInAnyOrder() {
		return p.found(Reordered)
	}
	return append(found, p.extraItem()...)
}

// extraItem finds a live item past the end of a list. Those at initProvider's further indexes are ignored.
func (p place) extraItem() []Difference {
	length := max(p.after.ForProvider.Len(), p.after.InitProvider.Len())
	wasAllowed := p.isNew() || max(p.before.ForProvider.Len(), p.before.InitProvider.Len()) > length
	if wasAllowed && p.current().Item(length) != nil {
		return p.item(length).found(Extra)
	}
	return nil
}

func (p place) matchesInAnyOrder() bool {
	if p.observed.Len() != p.after.ForProvider.Len() {
		return false
	}
	taken := map[int]bool{}
	for i := range p.observed.Len() {
		item := p.item(i)
		for j, other := range p.observed.Items() {
			item.observed = other
			if !taken[j] && !differs(item.differences()) {
				taken[j] = true
				break
			}
		}
		if len(taken) <= i {
			return false
		}
	}
	return true
}

func differs(found []Difference) bool {
	return slices.ContainsFunc(found, func(d Difference) bool { return d.Verdict() == Differs })
}
