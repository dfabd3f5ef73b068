package conversion

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Union makes one field of several. Lists join without repeating an item, and maps and blocks merge. Otherwise the
// first that is set wins. It always does where To has a second field, the discriminator, which gets its name.
// Going down, the value goes to the field that the discriminator names, or to the first.
type Union struct {
	Fields
	// Keys identify the items of a keyed list. Of two items with the same keys, the first wins.
	Keys []string `json:"keys,omitempty"`
}

func (u *Union) compile(h *hopCompiler) error {
	h.merges = true
	return h.compute(u.In, u)
}

func (u *Union) effect(t *step.Trip) { u.follow(t) }

func (u *Union) gives(block *shape.Shape, _ []*shape.Shape) (*shape.Shape, error) {
	if len(u.From) < 2 || len(u.To) > 2 {
		return nil, errors.New("it takes two fields or more, and gives one")
	}
	result := *block.Member(u.From[0])
	for _, name := range u.From {
		other := block.Member(name)
		if result.Nullable = other.Nullable; !result.Equal(other) {
			return nil, errors.New("the fields must have one type; convert them first, or use cel")
		}
	}
	result.Nullable = false
	return u.replaced(block, &result, &anyText), nil
}

func (u *Union) computation(types [2]*shape.Shape) (*computation, error) {
	compiled, err := u.computing(types, [2]int{2, 1}, func(c call, results []*jsontree.Node) bool {
		if c.source == older {
			return u.unite(c.values, results)
		}
		named := 0
		if len(c.values) > 1 && c.values[1] != nil {
			named = slices.Index(u.From, c.values[1].Text())
		}
		for i := range results {
			if i == named || c.mirror {
				results[i] = c.values[0]
			}
		}
		return named >= 0 && (c.values[0] != nil || len(c.values) == 1 || c.values[1] == nil) // a name needs a value
	})
	if err == nil && len(u.To) == 1 {
		compiled.amend = u.distribute
	} else if err == nil {
		compiled.track = u.track
	}
	return compiled, err
}

// track returns a value to its field if an apply has pruned the discriminator. In the
// first field it would have another path, and the API server would remove it.
func (u *Union) track(p *pass, given, results []*jsontree.Node) {
	for i := 1; i < len(u.From); i++ {
		outer := p.enter(u.From[i])
		if p.expectsPruning && results[1].Text() == u.From[i] {
			p.note(record.Moved)
		} else if p.target == older && p.takeApplyNote(record.Moved) && given[1] == nil && results[0] != nil {
			results[0], results[i] = nil, results[0]
		}
		p.leave(outer)
	}
}

func (u *Union) unite(values, results []*jsontree.Node) (carried bool) {
	carried = true
	for i, value := range values {
		switch {
		case value == nil:
		case results[0] == nil:
			results[0] = value.Clone()
			if len(results) > 1 {
				results[1] = jsontree.NewString(u.From[i])
			}
		case len(results) > 1:
			carried = false
		default:
			carried = u.addTo(results[0], value) && carried
		}
	}
	return carried
}

// addTo reports whether all of the value is in the union then.
func (u *Union) addTo(union, value *jsontree.Node) (carried bool) {
	if union.Kind() != value.Kind() || value.Kind() < jsontree.Array {
		return jsontree.Equal(union, value)
	}
	present := map[string]*jsontree.Node{}
	for _, item := range union.Items() {
		present[u.identify(item)] = item
	}
	carried = true
	for _, item := range value.Items() {
		if earlier := present[u.identify(item)]; earlier == nil {
			union.Push(item)
		} else {
			carried = carried && jsontree.Equal(earlier, item)
		}
	}
	for name, member := range value.Members() {
		if union.Get(name) == nil {
			union.Set(name, member)
		}
		carried = carried && jsontree.Equal(union.Member(name), member)
	}
	return carried
}

func (u *Union) identify(item *jsontree.Node) string {
	if len(u.Keys) == 0 {
		return item.Content()
	}
	return strings.Join(xslices.Map(u.Keys, func(key string) string { return item.Get(key).Content() }), ",")
}

// distribute gives each part of an edited union to the fields that had it, and a new one to the first.
// Otherwise an apply that removes one part would have the API server prune all that a later field holds.
func (u *Union) distribute(was, results []*jsontree.Node) {
	union := results[0]
	if len(results) == 1 || union.Len() == 0 {
		return
	}
	holders := map[string][]int{}
	for i, field := range was {
		for _, item := range field.Items() {
			holders[u.identify(item)] = append(holders[u.identify(item)], i)
		}
		for name := range field.Members() {
			holders[name] = append(holders[name], i)
		}
	}
	fieldsOf := func(part string) []int {
		if holders[part] == nil {
			return []int{0}
		}
		return slices.Compact(slices.Clone(holders[part]))
	}
	clear(results)
	for _, item := range union.Items() {
		for _, i := range fieldsOf(u.identify(item)) {
			results[i] = cmp.Or(results[i], jsontree.NewArray())
			results[i].Push(item.Clone())
		}
	}
	for name, member := range union.Members() {
		for _, i := range fieldsOf(name) {
			results[i] = cmp.Or(results[i], jsontree.NewObject())
			results[i].Set(name, member.Clone())
		}
	}
}
