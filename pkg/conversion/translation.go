package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// translation makes a function on values lossless. It saves an input that the
// way back would not give, and restores it while the output is unedited.
type translation struct {
	types  [2]*shape.Shape
	scalar translator
}

// A translator turns a field's value into the other version's, or nil if that cannot express
// it. Where both versions have a list or a map, it gets the items. It never gets a null.
type translator func(value *jsontree.Node, source side, target *shape.Shape) *jsontree.Node

// translate adds a step that changes the value at a path.
func (h *hopCompiler) translate(path string, scalar translator) error {
	return h.atField(path, func(f *field) error {
		if f.types[older] == nil || f.types[newer] == nil {
			return errNoSuchPath
		}
		f.translate = &translation{f.types, scalar}
		return nil
	})
}

func (t *translation) convert(p *pass, value *jsontree.Node) *jsontree.Node {
	was, gave := p.restore(record.Was, t.types[p.target]), p.take(record.Gave).Text()
	if was.Kind() == jsontree.Null {
		was = nil // a field's own null is never saved here
	}
	if value != nil && !t.types[p.source].Holds(value) {
		return value // it is odd, or has the target's type already
	}
	result := was
	if was == nil || gave == "" || gave != digest(value.Content()) {
		result = t.apply(value, was, p.source, t.types)
	}
	if value != nil && !t.comesBack(p, result, nil, value) {
		p.save(record.Was, value)
		if was != nil && !t.comesBack(p, result, value, value) {
			// Both directions lose something, so the value alone does not say what it gave.
			p.save(record.Gave, jsontree.NewString(digest(result.Content())))
		}
	}
	return result
}

func (t *translation) comesBack(p *pass, result, was, value *jsontree.Node) bool {
	const partSize = 1024 // the way back makes two copies, so a long list is tried in parts
	byItem := was == nil && t.types[older].Items != nil && t.types[newer].Items != nil
	if byItem && value.Item(partSize) != nil && result.Kind() == jsontree.Array && result.Len() == value.Len() {
		same := true
		for i := 0; same && i < value.Len(); i += partSize {
			same = t.comesBack(p, result.Part(i, i+partSize), nil, value.Part(i, i+partSize))
		}
		return same
	}
	stored, _ := jsontree.Parse(result.Content()) // with numbers as the way back reads them; nil, if absent
	return jsontree.Equal(t.apply(stored, was, p.target, t.types), value)
}

// apply translates a value, keeping as much of was as still stands for it.
func (t *translation) apply(value, was *jsontree.Node, source side, types [2]*shape.Shape) *jsontree.Node {
	if was != nil && jsontree.Equal(t.apply(was, nil, 1-source, types), value) {
		return was
	}
	items := [2]*shape.Shape{types[older].Items, types[newer].Items}
	values := [2]*shape.Shape{types[older].MapValues(), types[newer].MapValues()}
	switch {
	case value.Kind() == jsontree.Null && allowsNull(types[source]) && !allowsNull(types[1-source]):
		return nil
	case value.Kind() <= jsontree.Null:
		return value
	case value.Kind() == jsontree.Array && items[older] != nil && items[newer] != nil:
		return t.applyToItems(value, was, source, items)
	case value.Kind() == jsontree.Object && values[older] != nil && values[newer] != nil:
		result := jsontree.NewObject()
		for name, saved := range was.Members() {
			member := value.Get(name)
			if allowsNull(values[source]) {
				member = value.Member(name)
			}
			result.Set(name, t.apply(member, saved, source, values))
		}
		for name, member := range value.Members() {
			if was.Member(name) == nil {
				result.Set(name, t.apply(member, nil, source, values))
			}
		}
		return result
	}
	return t.scalar(value, source, types[1-source])
}

// applyToItems gives unedited items their saved form, matching them in order.
func (t *translation) applyToItems(list, was *jsontree.Node, source side, types [2]*shape.Shape) *jsontree.Node {
	forms := map[string][]*jsontree.Node{}
	forth, back := repeats{}, repeats{}
	for _, item := range was.Items() {
		content := back.apply(t, item, 1-source, types).Content()
		forms[content] = append(forms[content], item)
	}
	result := jsontree.NewArray()
	result.Grow(list.Len())
	for _, item := range list.Items() {
		content := ""
		if len(forms) > 0 {
			content = item.Content()
		}
		if types[source].KeepsNull(item) {
			result.Push(item) // it is not pruned, and without it the other items would shift
		} else if saved := forms[content]; len(saved) > 0 {
			result.Push(saved[0])
			forms[content] = saved[1:]
		} else if translated := forth.apply(t, item, source, types); translated != nil {
			result.Push(translated)
		}
	}
	return result
}

// repeats has the results for a list's shortest items, which share them. Only those can be millions.
type repeats map[string]*jsontree.Node

func (r repeats) apply(t *translation, item *jsontree.Node, source side, types [2]*shape.Shape) *jsontree.Node {
	const longest, most = 5, 1 << 12
	if item.Kind() >= jsontree.Array || len(item.String()) > longest {
		return t.apply(item, nil, source, types)
	}
	result, known := r[item.String()]
	if !known {
		result = t.apply(item, nil, source, types)
		if result.Kind() < jsontree.Array && len(r) < most { // a scalar is never changed
			r[item.String()] = result
		}
	}
	return result
}

// allowsNull is also true for free-form content.
func allowsNull(s *shape.Shape) bool { return s.Nullable || s.Type == shape.Any }
