package conversion

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Unwrap turns a list into its first item, and saves an empty list or the
// surplus items. Steps at and under its path apply to that item.
type Unwrap struct {
	Path string `json:"path"`
	// Reverse says that the newer version has the list.
	Reverse bool `json:"reverse,omitempty"`
	// Keys are the defaults of the list's keys. The API server cannot tell who
	// owns an item without them.
	Keys map[string]json.RawMessage `json:"keys,omitempty"`
}

type unwrap struct {
	listSide side
	list     *shape.Shape
	keys     []listKey
}

type listKey struct {
	name        string
	defaultJSON string
	// shared is set if the single item has this field too.
	shared bool
}

func (u *Unwrap) compile(h *hopCompiler) error { return h.atField(u.Path, u.attach) }

func (u *Unwrap) effect(t *step.Trip) {
	rest := t.To
	for _, segment := range t.Parse(u.Path) {
		if segment.Kind != fieldpath.AnyIndex && len(rest) > 0 && rest[0].IsItem() {
			rest = rest[1:] // of an outer unwrap's list
		}
		if !rest.StartsWith(fieldpath.Path{segment}) {
			return
		}
		rest = rest[1:]
	}
	if len(rest.Names()) == 1 {
		t.Default = u.Keys[rest[len(rest)-1].Name]
	}
	list := t.To[:len(t.To)-len(rest)]
	switch {
	case u.Reverse != t.Down:
		t.To = list.Item(0).With(rest...)
	case len(rest) > 0 && rest[0].IsItem():
		t.To, t.Surplus = list.With(rest[1:]...), t.Surplus || rest[0].Index > 0
	}
}

func (u *Unwrap) attach(f *field) error {
	listSide, itemSide := older, newer
	if u.Reverse {
		listSide, itemSide = newer, older
	}
	list := f.types[listSide]
	if list == nil || list.Type != shape.List || f.types[itemSide] == nil {
		return errNoSuchPath
	}
	f.unwrap, f.types[listSide] = &unwrap{listSide: listSide, list: list}, list.Items
	for _, name := range slices.Sorted(maps.Keys(u.Keys)) {
		value, err := jsontree.Parse(string(u.Keys[name]))
		if err != nil {
			return err
		}
		f.unwrap.keys = append(f.unwrap.keys, listKey{name, value.Content(), f.types[itemSide].Member(name) != nil})
	}
	return nil
}

func (u *unwrap) toItem(p *pass, f *field, list *jsontree.Node) *jsontree.Node {
	if list.Kind() != jsontree.Array {
		// Absent, odd, or an item already. Its members may still have the old shape.
		return f.convertItem(p, list)
	}
	item := list.SoleObject() // the usual list need not be opened
	isSole := item != nil
	if !isSole {
		item = list.Item(0)
	}
	if item != nil && item.Kind() != jsontree.Null && !u.list.Items.Admits(item) {
		return list
	}
	if !isSole && list.Len() != 1 {
		p.save(record.Surplus, list.Part(1, list.Len()))
	}
	if item.Kind() == jsontree.Null {
		item = nil
	}
	if item.Kind() == jsontree.Object {
		u.removeKeys(p, item)
	}
	return f.convertItem(p, item)
}

func (u *unwrap) toList(p *pass, f *field, item *jsontree.Node) *jsontree.Node {
	surplus := u.list.Trim(p.take(record.Surplus))
	if item != nil && !f.types[p.source].Admits(item) {
		for _, inner := range item.Items() { // a list already
			f.convertInside(p, inner)
		}
		return item
	}
	item = f.convertItem(p, item)
	if item == nil {
		if surplus.Len() == 0 {
			return surplus
		}
		return nil // a deleted block takes its surplus with it
	}
	if item.Kind() == jsontree.Object {
		u.fillKeys(p, item)
	}
	if surplus.Len() == 0 {
		return jsontree.NewArray(item)
	}
	surplus.Prepend(item)
	return surplus
}

// removeKeys takes out the keys that fillKeys would put back.
func (u *unwrap) removeKeys(p *pass, item *jsontree.Node) {
	for _, key := range u.keys {
		outer := p.enter(key.name)
		filled := !key.shared || p.incoming.Take(record.Keyed, p.path) == record.True
		if value := item.Get(key.name); value == nil {
			p.save(record.Keyed, jsontree.NewBool(false))
		} else if filled && value.Content() == key.defaultJSON {
			item.Set(key.name, nil)
		}
		p.leave(outer)
	}
}

func (u *unwrap) fillKeys(p *pass, item *jsontree.Node) {
	for _, key := range u.keys {
		outer := p.enter(key.name)
		wasUnset := p.takeNote(record.Keyed)
		if !wasUnset && item.Get(key.name) == nil {
			value, _ := jsontree.Parse(key.defaultJSON) // it was parsed once already
			item.Set(key.name, value)
			if key.shared {
				p.note(record.Keyed)
			}
		}
		p.leave(outer)
	}
}
