package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/schema"
	"github.com/convgen/convgen/internal/shape"
)

// patch is a path into a resource, in the old version and in the target.
type patch struct {
	*use
	before, after fieldpath.Path
}

func (p patch) moves() bool { return !slices.Equal(p.before.Names(), p.after.Names()) }

// rehearsal applies patches to the old base and to the new one. Paths that are
// each right can still clash, once initProvider and forProvider share a field.
type rehearsal struct {
	*upgrade
	reads []patch
	// keys are those of all maps in the base, so that a map that merges can overlap with any.
	keys []string
}

func (e *editor) rehearse(u *upgrade, patches []patch) {
	r := rehearsal{upgrade: u}
	for _, t := range u.travellers {
		if last := len(t.from) - 1; u.schemaAt(u.from, t.from[:last]).IsMap() {
			r.keys = append(r.keys, t.from[last].Name)
		}
	}
	var writes []patch
	for _, p := range patches {
		switch {
		case p.before[0].Name != "spec":
		case p.writes && u.keepsID:
			e.refuse(p.at, "%s: with this patch, the external name may be a full ID that %s needs shortened"+byHand, p.text, u.target)
			return
		case p.writes:
			writes = append(writes, p)
			e.warnOfEmptyValues(u, p)
		default:
			r.reads = append(r.reads, p)
		}
	}
	blamed := map[*use]bool{}
	for _, applied := range scenarios(writes) {
		if slices.ContainsFunc(applied, func(p patch) bool { return blamed[p.use] }) {
			continue
		}
		if culprit, problem := r.try(applied); problem != "" && !blamed[culprit.use] {
			blamed[culprit.use] = true
			e.refuse(culprit.at, "%s: %s; set that field in one place only, or migrate this resource by hand", culprit.text, problem)
		}
	}
}

func (e *editor) warnOfEmptyValues(u *upgrade, p patch) {
	if at := slices.IndexFunc(u.travellers, func(t *traveller) bool {
		return t.isEnforced() && t.value.Kind() != jsontree.Object && len(t.to) == len(p.after) && t.to.StartsWith(p.after)
	}); at >= 0 && !p.moves() {
		e.warn(p.at, "%s: an empty value from this patch lost to the base's %s, and will now replace it", p.text, u.travellers[at].from)
	}
}

// scenarios are the patches that may apply together, since one whose source is
// unset is skipped: none, each alone, each that moves with each other, and all.
func scenarios(writes []patch) [][]patch {
	all := [][]patch{nil}
	for _, p := range writes {
		all = append(all, []patch{p})
	}
	for i, first := range writes {
		for _, second := range writes[i+1:] {
			if (first.moves() || second.moves()) && len(first.after) > 2 && second.after.StartsWith(first.after[:3]) {
				all = append(all, []patch{first, second})
			}
		}
	}
	return append(all, writes)
}

// try says how the two results differ, and which path to mend.
func (r rehearsal) try(applied []patch) (culprit patch, problem string) {
	before, after := r.original, r.result
	for i, p := range applied {
		keys := []string{"probe"}
		if p.merge != nil {
			keys = append(keys, r.keys...)
		}
		value := probe(r.schemaAt(r.from, p.before), i+1, keys)
		patched, err := apply(before, p.before, value, p.merge)
		if err != nil {
			continue // it never worked
		}
		before, culprit = patched, p
		if after, err = apply(after, p.after, value, p.merge); err != nil {
			return p, "it would fail in " + r.target
		}
	}
	if culprit.use != nil {
		want, err := newUpgrade(r.kind, r.from, before)
		if err != nil {
			return culprit, err.Error()
		}
		if path := firstDifference(want.result, after); path != nil {
			return culprit, fmt.Sprintf("with this patch, %s would not be what the old resource converts to", path)
		}
	}
	for _, p := range r.reads {
		if old := p.before.In(before); old != nil && !jsontree.Equal(old, p.after.In(after)) && r.schemaAt(r.from, p.before) != nil {
			return p, fmt.Sprintf("it would read another value from %s", p.after)
		}
	}
	return patch{}, ""
}

// probe returns a full value of a type, whose scalars are unlike those with another mark.
func probe(of *schema.Node, mark int, keys []string) *jsontree.Node {
	switch {
	case of.IsList():
		return jsontree.NewArray(probe(of.Items, mark, keys))
	case of.IsObject():
		object, names := jsontree.NewObject(), of.Names()
		if of.IsMap() {
			names = keys
		}
		for _, name := range names {
			object.Set(name, probe(of.Member(name), mark, keys))
		}
		return object
	case of == nil:
	case of.Type == shape.Bool:
		return jsontree.NewBool(true)
	case of.Type == shape.Int || of.Type == shape.Int32 || of.Type == shape.Number:
		return jsontree.NewInt(70000 + mark)
	case of.Type == shape.Time:
		return jsontree.NewString(fmt.Sprintf("%d-01-01T00:00:00Z", 3000+mark))
	}
	return jsontree.NewString(fmt.Sprintf("mark%04d", mark)) // also valid base64
}

// apply patches as Crossplane does, where a wildcard stands for the values that exist.
func apply(object *jsontree.Node, path fieldpath.Path, value *jsontree.Node, merge *crossplanepath.MergeOptions) (*jsontree.Node, error) {
	paved, targets := crossplanepath.Pave(nil), []string{crossplaneText(path)}
	err := paved.UnmarshalJSON(object.Append(nil))
	if err == nil && slices.Contains(path, fieldpath.Segment{Kind: fieldpath.AnyIndex}) {
		if targets, err = paved.ExpandWildcards(targets[0]); len(targets) == 0 {
			return nil, fmt.Errorf("%s matches nothing", path)
		}
	}
	for _, target := range targets {
		var decoded any
		if err == nil {
			err = json.Unmarshal(value.Append(nil), &decoded)
		}
		if err == nil {
			err = paved.MergeValue(target, decoded, merge)
		}
	}
	if err != nil {
		return nil, err
	}
	text, err := paved.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(string(text))
}

// firstDifference returns a path that only one object has, or at which they have different
// scalars. The blocks of initProvider count only for their values.
func firstDifference(a, b *jsontree.Node) (found fieldpath.Path) {
	for _, pair := range [][2]*jsontree.Node{{a, b}, {b, a}} {
		fieldpath.Path{}.Walk(pair[0], func(path fieldpath.Path, value *jsontree.Node) bool {
			other := path.In(pair[1])
			switch {
			case found != nil, value.Kind() == jsontree.Null:
			case value.Kind() < jsontree.Array && !jsontree.Equal(value, other), other.Kind() != value.Kind() && !path.StartsWith(initProvider) && value.Len() == 0:
				found = path
			}
			return found == nil
		})
	}
	return found
}
