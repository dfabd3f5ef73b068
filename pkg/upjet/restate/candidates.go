package restate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/migration"
)

// choice is the rules that might restate what happens to one field, in YAML and the plainest first.
type choice []string

// choices returns those of the hop up from a version. They are guesses, which only the trials make right.
func (k *kind) choices(hop int) (choices []choice) {
	changes := xslices.Filter(k.planned.Changes, func(c migration.Change) bool {
		return c.From == k.versions[hop].Version && (c.Change == migration.Removed || c.Change == migration.TypeChanged)
	})
	for _, l := range k.leaves(hop) {
		isAround := func(c migration.Change) bool {
			path, err := fieldpath.Parse(c.Path)
			return err == nil && l.path.Names().StartsWith(path.Names())
		}
		if !slices.ContainsFunc(changes, isAround) {
			continue
		}
		for _, to := range k.destinations(hop, l) {
			choices = append(choices, k.moves(hop, l.path, to)...)
		}
		if other := l.retyped(); other != nil {
			choices = append(choices, casts(l, other.Type))
		}
	}
	for _, c := range changes {
		if rule := strings.TrimPrefix(c.Rule, "- "); rule != "" && !strings.HasPrefix(rule, "drop:") {
			choices = append(choices, choice{rule})
		}
	}
	// The leaves of a block repeat its choice, and so do the three blocks that a short path covers.
	seen := map[string]bool{}
	for i, c := range choices {
		choices[i] = xslices.Filter(c, func(rule string) bool { return !seen[rule] })
		for _, rule := range c {
			seen[rule] = true
		}
	}
	return choices
}

// casts restates strconv, which upjet's type changes use. It reads and writes other spellings than convgen's own cast.
func casts(l leaf, to shape.Type) (rules choice) {
	const booleans = `{"true": true, "True": true, "TRUE": true, "t": true, "T": true, "1": true, ` +
		`"false": false, "False": false, "FALSE": false, "f": false, "F": false, "0": false}`
	inCEL := map[shape.Type]string{shape.String: "string", shape.Bool: "bool", shape.Number: "double", shape.Int: "int"}
	for _, path := range spellings(l.path.Names()) {
		if l.Type == shape.String && to == shape.Bool {
			rules = append(rules, fmt.Sprintf("map: {path: %q, values: %s}", path, booleans))
		}
		up, down := inCEL[to], inCEL[l.Type]
		rules = append(rules, fmt.Sprintf("cel: {path: %q, up: %s(self), down: %s(self)}", path, up, down))
	}
	return rules
}

// destinations returns the other fields in which upjet shows a leaf's value. Watching that serves for upjet's renames
// and for the provider's functions alike.
func (k *kind) destinations(hop int, l leaf) (found []fieldpath.Path) {
	var fixed any
	if l.Type == shape.Bool {
		fixed = true
	}
	t := k.try(k.objectWith(hop, l, fixed, 0), route{hop, hop + 1})
	if t == nil || t.failed != nil {
		return nil
	}
	source, _ := jsontree.Parse(string(encode(t.source))) // encoding/json wrote it
	text := strings.Trim(l.path.In(source).String(), `"`)
	var search func(path fieldpath.Path, value any)
	search = func(path fieldpath.Path, value any) {
		switch value := value.(type) {
		case object:
			for name, inner := range value {
				search(path.Child(name), inner)
			}
		case []any:
			for i, item := range value {
				search(path.Item(i), item)
			}
		default:
			if fmt.Sprint(value) == text && !reflect.DeepEqual(path.Names(), l.path.Names()) {
				found = append(found, path)
			}
		}
	}
	search(l.path[:1], t.want[l.path[0].Name]) // nothing moves between spec and status
	slices.SortFunc(found, func(a, b fieldpath.Path) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// moves returns a choice for the outermost block that may have moved whole, and one for the leaf.
func (k *kind) moves(hop int, from, to fieldpath.Path) []choice {
	from, to = withoutLastIndex(from), withoutLastIndex(to)
	outer, target := from, to
	for len(outer) > 2 && len(target) > 2 && outer[len(outer)-1] == target[len(target)-1] {
		outer, target = withoutLastIndex(outer[:len(outer)-1]), withoutLastIndex(target[:len(target)-1])
	}
	return []choice{k.rulesBetween(hop, outer, target), k.rulesBetween(hop, from, to)}
}

func withoutLastIndex(path fieldpath.Path) fieldpath.Path {
	for path[len(path)-1].IsItem() {
		path = path[:len(path)-1]
	}
	return path
}

func (k *kind) rulesBetween(hop int, from, to fieldpath.Path) (rules choice) {
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	// Every item of a list around both takes part. Of another list, that may be only the first.
	firstItems := func(path fieldpath.Path) fieldpath.Path { return path[:shared].Names().With(path[shared:]...) }
	both := func(format string, from, to fieldpath.Path) {
		sources, targets := spellings(from), spellings(to)
		for i := 0; i < len(sources) && len(sources) == len(targets); i++ {
			rules = append(rules, fmt.Sprintf(format, sources[i], targets[i]))
		}
	}
	both("move: {from: %q, to: %q}", from.Names(), to.Names())
	both("move: {from: %q, to: %q}", firstItems(from), firstItems(to))
	// Unlike a move, upjet's rename leaves a field's Ref and Selector behind.
	both("cel: {from: %q, to: %q, up: self, down: self}", from.Names(), to.Names())
	if block := from.Names()[:len(from.Names())-1]; slices.Equal(block, to.Names()[:len(to.Names())-1]) {
		rules = append(rules, overwrites(k.versions[hop].schema, block, from[len(from)-1].Name, to[len(to)-1].Name)...)
	}
	return xslices.Unique(rules)
}

// overwrites restates upjet's rename onto a field that the older version has too. Unlike in a move, the source wins,
// and the way down sets both.
func overwrites(old *schema.Node, block fieldpath.Path, from, to string) (rules choice) {
	if _, target := old.Resolve(block.Child(to)); target == nil {
		return nil
	}
	// Go types leave out an empty list or map, so upjet's rename does not see it.
	for _, isSet := range []string{"has(self." + from + ")", "has(self." + from + ") && size(self." + from + ") > 0"} {
		expressions := fmt.Sprintf(`up: {%[2]s: "%[3]s ? dyn(self.%[1]s) : dyn(self.?%[2]s)"}, `+
			`down: {%[1]s: "self.?%[2]s", %[2]s: "self.?%[2]s"}`, from, to, isSet)
		for _, in := range spellings(block) {
			if len(in) == 0 {
				rules = append(rules, "cel: {"+expressions+"}")
			} else {
				rules = append(rules, fmt.Sprintf("cel: {in: %q, %s}", in, expressions))
			}
		}
	}
	return rules
}

// spellings returns the short path, which applies in forProvider, initProvider and atProvider, and then the whole.
func spellings(path fieldpath.Path) []fieldpath.Path {
	if len(path) >= 2 && slices.Contains([]string{"forProvider", "initProvider", "atProvider"}, path[1].Name) {
		return []fieldpath.Path{path[2:], path}
	}
	return []fieldpath.Path{path}
}
