package compat

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// mutate edits what a refusal is about, or else what the experiment is about, with the values that the rules name.
func (h *hunt) mutate(r request, refusals field.ErrorList) {
	reads := h.reads
	reads.Paths = append(slices.Clip(reads.Paths), h.at)
	if refusals != nil {
		reads = h.readsOf(pick(h.random, refusals))
	}
	path := pick(h.random, reads.Paths)
	sides := []map[string]any{r.object}
	if r.stored != nil {
		sides = pick(h.random, [][]map[string]any{{r.object}, {r.stored}, {r.object, r.stored}})
	}
	seed := h.random.Uint64()
	for _, side := range sides {
		mutator{rand.New(rand.NewPCG(seed, 0)), reads, h.examples}.editIn(side, nil, h.old, path)
	}
}

// readsOf gathers the rules at an error's field and around it.
func (h *hunt) readsOf(err *field.Error) celrule.Reads {
	path, _ := fieldpath.Parse(err.Field)
	if h.old.Kept(path) == nil {
		path = h.at[:h.random.IntN(len(h.at)+1)] // the root's rules and the logical keywords name no field
	}
	reads := celrule.Reads{Paths: []fieldpath.Path{path}}
	for length := len(path); length >= 0 && len(reads.Paths) == 1; length-- {
		for _, rule := range h.old.Kept(path[:length]).Props.XValidations {
			if strings.Contains(err.Detail, rule.Message) || rule.MessageExpression != "" {
				reads.Add(rule.Rule, path[:length])
			}
		}
	}
	return reads
}

type mutator struct {
	*rand.Rand
	reads    celrule.Reads
	examples map[*schema.Node]any
}

func (m mutator) example(n *schema.Node) any {
	if m.examples[n] == nil {
		m.examples[n] = constraint.Example(n)
	}
	return runtime.DeepCopyJSONValue(m.examples[n])
}

// editIn follows a path, makes what is missing on the way, and changes what is at its end or somewhere in that.
func (m mutator) editIn(holder any, above *spot, n *schema.Node, path fieldpath.Path) {
	if len(path) == 0 && len(n.Fields) > 0 {
		path = fieldpath.Of(pick(m.Rand, n.Names()))
	} else if len(path) == 0 {
		path = fieldpath.Path{fieldpath.EveryItem}
	}
	spots := inside(holder, above, path[0])
	if path[0].Kind != fieldpath.Field && (spots == nil || m.IntN(3) == 0) {
		spots = m.grow(holder, above, n)
	}
	if spots == nil {
		return
	}
	s := pick(m.Rand, spots)
	inner := n.Inner(s.last())
	value, isSet := s.get()
	switch {
	case inner == nil:
	case isSet && len(path) == 1 && m.IntN(4) == 0:
		s.remove()
	case inner.IsScalar():
		s.set(m.scalar(inner, value))
	case value == nil && len(path) == 1:
		s.set(m.example(inner))
	default:
		if value == nil {
			value = m.example(inner)
			s.set(value)
		}
		m.editIn(value, &s, inner, path[1:])
	}
}

// grow adds an item or a key, and returns its spot.
func (m mutator) grow(holder any, above *spot, n *schema.Node) []spot {
	switch holder := holder.(type) {
	case []any:
		item := m.example(n.Inner(fieldpath.EveryItem))
		if len(holder) > 0 && m.IntN(2) == 0 {
			item = runtime.DeepCopyJSONValue(pick(m.Rand, holder))
		}
		above.set(append(holder, constraint.Distinct(n, holder, item)))
		return above.inside(fieldpath.Segment{Kind: fieldpath.Index, Index: len(holder)})
	case map[string]any:
		if values := n.Inner(fieldpath.EveryKey); values != nil {
			key := m.text("a")
			holder[key] = m.example(values)
			return inside(holder, above, fieldpath.Segment{Name: key})
		}
	}
	return nil
}

func (m mutator) scalar(n *schema.Node, current any) any {
	text, _ := current.(string)
	isText := n.Props.Type == "string" || n.Props.Type == "" && m.IntN(2) == 0
	switch {
	case n.Props.Enum != nil:
		return decode(pick(m.Rand, n.Props.Enum))
	case n.Type == shape.Bool:
		return m.IntN(2) == 0
	case m.IntN(4) == 0:
		return constraint.Example(n, current)
	case isText:
		return m.text(text)
	}
	number := pick(m.Rand, append([]float64{0, 2, 100}, m.reads.Numbers...)) + float64(m.IntN(3)-1)
	if n.Type == shape.Number && m.IntN(3) == 0 {
		return number + 0.5
	}
	return int64(math.Round(number))
}

// Rules parse these more than any other texts.
var texts = []string{
	"", "a", "b", "A", "0", "1", "-", ".", "/", "*", " ", "a.b", "1s", "100h", "1Gi", "50%", "192.0.2.1", "::1",
	"192.0.2.0/24", "https://example.org", "2001-01-01T00:00:00Z", "2031-01-01T00:00:00Z",
}

func (m mutator) text(current string) string {
	choices := texts
	if m.reads.Texts != nil && m.IntN(3) > 0 {
		choices = m.reads.Texts
	}
	text := pick(m.Rand, choices)
	switch m.IntN(8) {
	case 0:
		return current + text
	case 1:
		return text + current
	case 2:
		length := pick(m.Rand, append([]float64{1}, m.reads.Numbers...)) + float64(m.IntN(3)-1)
		return strings.Repeat("a", int(min(max(length, 0), mostBytes/2)))
	}
	return text
}
