package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// patch is a path into a resource, in the old version and in the target.
type patch struct {
	*use
	before, after fieldpath.Path
}

func (p patch) isEnforced() bool {
	return p.before.StartsWith(initProvider) && p.after.StartsWith(forProvider)
}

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
			e.refuse(finding.PatchChanges, p.at, "%s: with this patch, "+
				"the external name may be a full ID that %s needs shortened"+byHand, p.text, u.target)
			return
		case p.writes:
			e.warnOfEmptyValues(u, p, writes)
			writes = append(writes, p)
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
			e.refuse(finding.PatchClash, culprit.at,
				"%s: %s; set that field in one place only, or migrate this resource by hand", culprit.text, problem)
		}
	}
}

func (e *editor) warnOfEmptyValues(u *upgrade, p patch, earlier []patch) {
	inBase := slices.ContainsFunc(u.travellers, func(t *traveller) bool {
		return t.isEnforced() && t.value.Kind() != jsontree.Object && len(t.to) == len(p.after) && t.to.StartsWith(p.after)
	})
	patched := slices.ContainsFunc(earlier, func(other patch) bool { return other.isEnforced() && slices.Equal(other.after, p.after) })
	if !p.isEnforced() && (inBase || patched) {
		e.warn(finding.EmptyValue, p.at,
			"%s: an empty value from this patch lost to initProvider's, and will now replace it", p.text)
	}
}

// scenarios are the patches that may apply together, since one whose source is
// unset is skipped: none, each alone, each two that come to share a field, and all.
func scenarios(writes []patch) [][]patch {
	all := [][]patch{nil}
	for _, p := range writes {
		all = append(all, []patch{p})
	}
	for i, first := range writes {
		for _, second := range writes[i+1:] {
			field := min(len(forProvider)+1, len(first.after), len(second.after), len(first.before), len(second.before))
			if slices.Equal(first.after[:field], second.after[:field]) && !slices.Equal(first.before[:field], second.before[:field]) {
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
		sample := probe{mark: i + 1, keys: []string{"shared", fmt.Sprint("own", i)}, flag: !p.isEnforced()}
		if p.merge != nil {
			sample.keys = append(sample.keys, r.keys...)
		}
		value := sample.of(r.schemaAt(r.from, p.before))
		patched, err := apply(before, p.before, value, p.merge)
		if err != nil {
			if _, err = apply(after, p.after, value, p.merge); err == nil && p.isEnforced() && slices.Contains(p.after, wildcard) {
				return p, "it matches nothing now, but would in " + r.target
			}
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

// probe makes the values that one patch is tried with.
type probe struct {
	mark int
	keys []string
	// flag is false for a patch that must not come to override a true in forProvider.
	flag bool
}

// of returns a full value of a type, whose scalars are unlike those with another mark.
func (p probe) of(n *schema.Node) *jsontree.Node {
	switch {
	case n.IsList():
		return jsontree.NewArray(p.of(n.Items))
	case n.IsObject():
		object, names := jsontree.NewObject(), n.Names()
		if n.IsMap() {
			names = p.keys
		}
		for _, name := range names {
			object.Set(name, p.of(n.Member(name)))
		}
		return object
	case n == nil:
	case n.Type == shape.Bool:
		return jsontree.NewBool(p.flag)
	case n.Type == shape.Int || n.Type == shape.Int32 || n.Type == shape.Number:
		return jsontree.NewInt(70000 + p.mark)
	case n.Type == shape.Time:
		return jsontree.NewString(fmt.Sprintf("%d-01-01T00:00:00Z", 3000+p.mark))
	}
	return jsontree.NewString(fmt.Sprintf("mark%04d", p.mark)) // also valid base64
}

var wildcard = fieldpath.Segment{Kind: fieldpath.AnyIndex}

// apply patches as Crossplane does, where a wildcard stands for the values that exist.
func apply(object *jsontree.Node, path fieldpath.Path, value *jsontree.Node, merge *crossplanepath.MergeOptions) (*jsontree.Node, error) {
	paved, targets := crossplanepath.Pave(nil), []string{crossplaneText(path)}
	err := paved.UnmarshalJSON(object.Append(nil))
	if err == nil && slices.Contains(path, wildcard) {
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
