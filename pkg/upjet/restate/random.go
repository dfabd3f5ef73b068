package restate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd/pattern"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/shape"
)

// maker makes one object. Those of package roundtrip will not do: they need not be valid, upjet refuses most of
// them, and they lean to where the schemas differ, while a provider's function may read any field.
type maker struct {
	*rand.Rand
	// density is the chance that a field is set, and oddity that its value is empty, long or strange.
	density, oddity float64
	// wanted fields are set whatever the density.
	wanted map[*schema.Node]bool
	// overfills lets a singleton list have more items, for which upjet refuses the whole object.
	overfills bool
	// fixed, if it is set, is the value of the wanted leaf.
	fixed any
	// serial tells the plain values apart, so that a swap of two fields shows.
	serial int64
	// longLists counts those around the value. Each multiplies the object's size.
	longLists int
}

// place is a field of one version, with the fields of that name in the other versions.
type place struct {
	*schema.Node
	others []*schema.Node
}

func (p place) field(name string) place {
	others := xslices.Map(p.others, func(n *schema.Node) *schema.Node { return n.Member(name) })
	return place{p.Member(name), xslices.Filter(others, func(n *schema.Node) bool { return n != nil })}
}

// itemwise passes over the lists of the other versions, which may be single items here.
func (p place) itemwise() place {
	return place{p.Node, xslices.Map(p.others, func(n *schema.Node) *schema.Node {
		if n.IsList() {
			return n.Items
		}
		return n
	})}
}

// retyped returns the scalar of another type that the field is in another version, or nil.
func (p place) retyped() *schema.Node {
	return xslices.Find(p.itemwise().others, func(n *schema.Node) bool { return n.IsScalar() && n.Type != p.Type })
}

func (m *maker) chance(probability float64) bool { return m.Float64() < probability }

func pick[T any](m *maker, choices []T) T { return choices[m.IntN(len(choices))] }

func (m *maker) value(p place) any {
	switch {
	case p.IsList():
		return m.list(p)
	case p.IsObject():
		return m.block(p.itemwise())
	}
	return m.scalar(p)
}

func (m *maker) block(p place) object {
	block := object{}
	for _, name := range p.Names() {
		if m.wanted[p.Fields[name]] || slices.Contains(p.Props.Required, name) || m.chance(m.density) {
			block[name] = m.value(p.field(name))
		}
	}
	if p.Others != nil && !m.chance(m.oddity/2) {
		keys := []string{"key"}
		if m.chance(m.oddity) {
			keys = append(keys, "example.org/b.c")
		}
		for _, key := range keys {
			block[key] = m.value(p.field(key))
		}
	}
	return block
}

func (m *maker) list(p place) []any {
	length := 1
	if m.chance(m.oddity) {
		length = pick(m, []int{0, 2, 2, 3})
	}
	isSingleton := slices.ContainsFunc(p.others, func(n *schema.Node) bool { return !n.IsList() })
	if length > 1 && (m.longLists > 1 || isSingleton && !m.overfills) {
		length = 1
	}
	length = int(within(int64(length), p.Props.MinItems, p.Props.MaxItems))
	if length > 1 {
		m.longLists++
		defer func() { m.longLists-- }()
	}
	list, items := []any{}, place{p.Items, p.itemwise().others}
	for range length {
		item := m.value(items)
		if block, ok := item.(object); ok {
			for _, key := range p.Keys {
				if block[key] == nil && (length > 1 || p.Items.Field(key).Props.Default == nil) {
					block[key] = m.value(items.field(key))
				}
			}
		}
		isSet := p.Props.XListType != nil && *p.Props.XListType == "set"
		if !isSet || !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(item, other) }) {
			list = append(list, item)
		}
	}
	return list
}

func within[T int64 | float64](value T, least, most *T) T {
	if least != nil {
		value = max(value, *least)
	}
	if most != nil {
		value = min(value, *most)
	}
	return value
}

// oddValues are where two spellings of a type, and a value and its absence, part.
var oddValues = []any{
	"", "0", "7", "007", "+7", "-3", "1.50", "1e3", ".5", "0x10", "1_000", "202605192", "9007199254740993",
	"true", "false", "True", "FALSE", "1", "t", "F", " Mixed, Case:a/b ", "a\"\\\n<é😀>",
	int64(0), int64(1), int64(-3), int64(202605192), int64(1) << 53, 1.5, 1e21, -2.5e-9, true, false,
}

func (m *maker) scalar(p place) any {
	m.serial++
	if m.fixed != nil && m.wanted[p.Node] {
		return m.fixed
	}
	if len(p.Props.Enum) > 0 {
		var value any
		_ = kjson.UnmarshalCaseSensitivePreserveInts(pick(m, p.Props.Enum).Raw, &value) // it was read as JSON
		return value
	}
	// A field that changes type gets its odd values in objects of its own, since upjet refuses most of them.
	if p.retyped() == nil && m.chance(m.oddity) {
		switch choices := xslices.Filter(fitting(oddValues, p.Type), p.allows); {
		case len(choices) == 0:
		case m.chance(0.3):
			return choices[0] // the empty value
		default:
			return pick(m, choices)
		}
	}
	return m.plain(p)
}

func isConstrained(n *schema.Node) bool {
	return n.Props.Pattern != "" || n.Props.MinLength != nil || n.Props.MaxLength != nil ||
		n.Props.Minimum != nil || n.Props.Maximum != nil
}

// allows keeps the values that a function may compare with, such as 0 and "", where the schema has them.
func (p place) allows(value any) bool {
	inRange := func(number float64) bool {
		return within(number, p.Props.Minimum, p.Props.Maximum) == number
	}
	switch value := value.(type) {
	case string:
		length := int64(utf8.RuneCountInString(value))
		matches := p.Props.Pattern == ""
		if !matches {
			matches, _ = regexp.MatchString(p.Props.Pattern, value) // with a broken pattern, no value is valid
		}
		return matches && within(length, p.Props.MinLength, p.Props.MaxLength) == length
	case int64:
		return inRange(float64(value))
	case float64:
		return inRange(value)
	}
	return true
}

func fitting(values []any, want shape.Type) []any {
	return xslices.Filter(values, func(value any) bool {
		switch value := value.(type) {
		case string:
			return want == shape.String || want == shape.IntOrString || want == shape.Any
		case bool:
			return want == shape.Bool
		case int64:
			return want == shape.Number || want == shape.Int || want == shape.Int32 && value == int64(int32(value))
		}
		return want == shape.Number
	})
}

func (m *maker) plain(p place) any {
	const first = 1000 // above the defaults and the odd values
	switch other := p.retyped(); {
	case p.Type == shape.Bool:
		return m.chance(0.5)
	case p.Type == shape.Time:
		return fmt.Sprintf("%d-02-28T12:00:00Z", 2000+m.serial%1000)
	case p.Type == shape.Bytes:
		return fmt.Sprintf("%08d", m.serial)
	case p.Type == shape.Number || p.Type == shape.Int || p.Type == shape.Int32:
		value := within(float64(first+m.serial), p.Props.Minimum, p.Props.Maximum)
		if p.Props.ExclusiveMaximum || value != math.Trunc(value) {
			value = math.Ceil(value - 1)
		}
		return int64(value)
	case isConstrained(p.Node):
		return constrainedText(p.Node)
	case other != nil && other.Type == shape.Bool:
		return fmt.Sprint(m.chance(0.5))
	case other != nil:
		return fmt.Sprint(first + m.serial)
	}
	return fmt.Sprint("text", m.serial)
}

// constrainedText returns "" if it finds none, which leaves the object invalid and the field unproven.
func constrainedText(n *schema.Node) string {
	const longest = 1 << 10
	query := pattern.Query{Longest: int(within(longest, nil, n.Props.MaxLength))}
	query.Shortest = int(within(1, n.Props.MinLength, n.Props.MaxLength))
	if n.Props.Pattern != "" {
		query.Matches = []string{n.Props.Pattern}
	}
	text, _ := pattern.Find(query)
	return text
}
