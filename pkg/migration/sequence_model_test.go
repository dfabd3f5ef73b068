package migration_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/testkit"
)

// sample is a field's type together with a value, so that a rule changes both without the planner.
type sample struct {
	// role says which rules can take it.
	role    string
	outline testkit.Outline
	value   any
	fields  map[string]*sample // of a block, or of a list's items
}

func (s *sample) render(asOutline bool) any {
	if s.fields == nil && asOutline {
		return s.outline
	} else if s.fields == nil {
		return s.value
	}
	block := testkit.Object{}
	for name, field := range s.fields {
		if inner := field.render(asOutline); inner != nil {
			block[name] = inner
		}
	}
	switch {
	case s.role == "block":
		return block
	case asOutline:
		return []any{block}
	}
	return []any{block, block}
}

// place is a field that is there, or could be.
type place struct {
	block      *sample
	path, name string // the path is the block's, and ends in a dot
}

func (p place) String() string { return p.path + p.name }
func (p place) get() *sample   { return p.block.fields[p.name] }

func (p place) take() *sample {
	defer delete(p.block.fields, p.name)
	return p.get()
}

// ruleWriter draws rules, and applies each to its sample.
type ruleWriter struct {
	*rand.Rand
	root  *sample
	rules []string
	count int
}

func (w *ruleWriter) leaf() *sample {
	w.count++
	text := fmt.Sprint("v", w.count)
	return []*sample{
		{role: "text", outline: "str", value: text},
		{role: "text", outline: "str", value: text},
		{role: "duration", outline: "str", value: fmt.Sprint(w.count, "m")},
		{role: "number", outline: "int", value: w.count},
		{role: "flag", outline: "bool", value: true},
		{role: "joined", outline: "str", value: text + ",x"},
		{role: "texts", outline: []any{"str"}, value: []any{text, "y" + text}},
		{role: "map", outline: testkit.Object{"*": "str"}, value: testkit.Object{"k": text}},
		{role: "schemaless", outline: testkit.Object{"*": "any"}, value: testkit.Object{"own": text}},
		{role: "schemaless", outline: "any", value: testkit.Object{"own": text}},
	}[w.IntN(10)]
}

func (w *ruleWriter) block(depth int) *sample {
	block := &sample{role: "block", fields: map[string]*sample{}}
	for range 2 + w.IntN(4) {
		field := w.leaf()
		if depth > 0 && w.IntN(3) == 0 {
			field = w.block(depth - 1)
			field.role = []string{"block", "list"}[w.IntN(2)]
		}
		block.fields[w.freeName(block)] = field
	}
	return block
}

// freeName draws from few names, so that rules reuse those that others have left.
func (w *ruleWriter) freeName(block *sample) string {
	for count := 6; ; count++ {
		if name := string(rune('a' + w.IntN(count))); block.fields[name] == nil {
			return name
		}
	}
}

// reach lists the fields of a block and of those in it, and now and then those of a list's items instead.
func (w *ruleWriter) reach(block *sample, path string, entersLists bool) (places []place) {
	for _, name := range slices.Sorted(maps.Keys(block.fields)) {
		places = append(places, place{block, path, name})
		if field := block.fields[name]; field.role == "block" {
			places = append(places, w.reach(field, path+name+".", false)...)
		}
	}
	for _, p := range places {
		if entersLists && p.get().role == "list" && w.IntN(2) == 0 {
			return w.reach(p.get(), p.String()+"[*].", true)
		}
	}
	return places
}

// put gives a result the source's place, or a free one near it.
func (w *ruleWriter) put(result *sample, near []place, from place, inPlace bool) place {
	to := from
	if !inPlace {
		outside := slices.DeleteFunc(slices.Clone(near), func(p place) bool { return strings.HasPrefix(p.path, from.String()+".") })
		to = outside[w.IntN(len(outside))]
		for to.name = w.freeName(to.block); to == from; {
			to.name = w.freeName(to.block)
		}
		if w.IntN(4) == 0 {
			block := &sample{role: "block", fields: map[string]*sample{}}
			to.block.fields[to.name] = block
			to = place{block, to.String() + ".", w.freeName(block)}
		}
	}
	to.block.fields[to.name] = result
	return to
}

func (w *ruleWriter) add(format string, args ...any) {
	w.rules = append(w.rules, fmt.Sprintf(format, args...))
}

// addRule may add none.
func (w *ruleWriter) addRule() {
	near := w.reach(w.root, "", true)
	if len(near) == 0 {
		return
	}
	from, other := near[w.IntN(len(near))], near[w.IntN(len(near))]
	field := from.get()
	switch choice := w.IntN(12); {
	case choice < 3:
		w.add("move: {from: '%s', to: '%s'}", from, w.put(from.take(), near, from, false))
	case choice == 3 && field.fields == nil:
		w.add("copy: {from: '%s', to: '%s'}", from, w.put(field, near, from, false))
	case choice == 4:
		filled := w.put(&sample{role: "text", outline: "str", value: "filled"}, near, from, false)
		w.add("default: {path: '%s', value: filled}", filled)
	case other.get().role == "schemaless" && other != from && field.fields == nil:
		content, name := *other.get(), fmt.Sprint("in", len(w.rules))
		content.value = testkit.Patched(content.value.(testkit.Object), testkit.Object{name: testkit.Object{"deep": from.take().value}})
		other.block.fields[other.name] = &content
		w.add("move: {from: '%s', to: '%s.%s.deep'}", from, other, name)
	case other != from && other.get().role == field.role && (field.role == "text" || field.role == "texts"):
		w.combine(near, from, other)
	default:
		w.changeValue(near, from)
	}
}

func (w *ruleWriter) combine(near []place, from, other place) {
	first, second := from.take(), other.take()
	switch {
	case first.role == "texts" && fmt.Sprint(first.value) != fmt.Sprint(second.value):
		both := &sample{role: "list of texts", outline: first.outline, value: slices.Concat(first.value.([]any), second.value.([]any))}
		w.add("union: {from: ['%s', '%s'], to: '%s'}", from, other, w.put(both, near, from, true))
	case first.role == "texts":
		w.add("union: {from: ['%s', '%s'], to: '%s'}", from, other, w.put(first, near, from, true))
	case from.block == other.block && w.IntN(2) == 0:
		both := &sample{role: "text", outline: "str", value: fmt.Sprint(first.value, "-", second.value)}
		in := ""
		if from.path != "" {
			in = "in: '" + strings.TrimSuffix(from.path, ".") + "', "
		}
		w.add(`cel: {%sup: {%s: "self.%[2]s + '-' + self.%[3]s"}, down: {%[2]s: "self.%[2]s.split('-')[0]", %[3]s: "self.%[2]s.split('-')[1]"}}`,
			in, w.put(both, near, from, true).name, other.name)
	default:
		both := &sample{role: "joined", outline: "str", value: fmt.Sprint(first.value, ",", second.value)}
		w.add("join: {from: ['%s', '%s'], to: '%s', separator: ','}", from, other, w.put(both, near, from, w.IntN(2) == 0))
	}
}

func (w *ruleWriter) changeValue(near []place, from place) {
	field := from.get()
	change := func(rule, settings, role string, outline testkit.Outline, value any) {
		from.take()
		to := w.put(&sample{role: role, outline: outline, value: value}, near, from, w.IntN(2) == 0)
		w.add("%s: {from: '%s', to: '%s', %s}", rule, from, to, settings)
	}
	switch text := fmt.Sprint(field.value); field.role {
	case "duration":
		var minutes int
		_, _ = fmt.Sscan(strings.TrimSuffix(text, "m"), &minutes)
		change("duration", "unit: s", "number", "int", minutes*60)
	case "number": // it loses the last digit, and fails on 0 and on large numbers
		change("cel", "up: '10 / self + self / 10', down: 'self * 10'", "count", "int", 10/field.value.(int)+field.value.(int)/10)
	case "flag":
		change("cel", `up: "self ? 'on' : 'off'", down: "{'on': true, 'off': false}[self]"`, "text", "str", "on")
	case "joined":
		first, second, _ := strings.Cut(text, ",")
		change("split", "separator: ','", "list of texts", []any{"str"}, []any{first, second})
	case "texts":
		change("join", "separator: ','", "joined", "str", fmt.Sprint(field.value.([]any)[0], ",", field.value.([]any)[1]))
	case "map":
		pair := testkit.Object{"name": "k", "text": field.value.(testkit.Object)["k"]}
		change("pairs", "key: name, value: text", "pairs", []any{testkit.Object{"name": "str", "text": "str"}}, []any{pair})
	case "pairs":
		pair := field.value.([]any)[0].(testkit.Object)
		change("pairs", "key: name, value: text", "map", testkit.Object{"*": "str"}, testkit.Object{"k": pair["text"]})
	case "text":
		from.block.fields[from.name] = &sample{role: "text", outline: "str", value: "M" + text}
		w.add("map: {path: '%s', values: {'%s': 'M%[2]s', a: b, c: b}}", from, text)
	case "schemaless":
		if own := field.value.(testkit.Object)["own"]; own != nil {
			rest := testkit.Patched(field.value.(testkit.Object), testkit.Object{"own": nil})
			from.block.fields[from.name] = &sample{role: field.role, outline: field.outline, value: rest}
			w.add("move: {from: '%s.own', to: '%s'}", from, w.put(&sample{role: "text", outline: "str", value: own}, near, from, false))
		}
	}
}
