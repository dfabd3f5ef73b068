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

// patch is a use whose path starts at the resource.
type patch struct {
	*use
	origin
	// gives is the schema of what it copies, where that matters and is known.
	gives *schema.Node
}

// dryRun applies patches to the old base and to the new one. Paths that are
// each right can still clash, once initProvider and forProvider share a field.
type dryRun struct {
	*upgrade
	reads []patch
	// keys are those of all maps in the base, so that a map that merges can overlap with any.
	keys []string
}

func (e *editor) dryRunPatches(u *upgrade, patches []patch) {
	r := dryRun{upgrade: u}
	for _, t := range u.values {
		if last := len(t.from) - 1; u.schemaAt(u.from, t.from[:last]).IsMap() {
			r.keys = append(r.keys, t.from[last].Name)
		}
	}
	var writes []patch
	for _, p := range patches {
		switch {
		case p.from[0].Name != "spec", p.asksOnly && !u.schemaAt(u.from, p.from).IsScalar():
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
	reported := map[*use]bool{}
	for _, applied := range scenarios(writes) {
		if slices.ContainsFunc(applied, func(p patch) bool { return reported[p.use] }) {
			continue
		}
		cause, problem := r.try(applied)
		if problem != "" && !reported[cause.use] {
			reported[cause.use] = true
			e.refuse(finding.PatchClash, cause.at,
				"%s: %s; set that field in one place only, or migrate this resource by hand", cause.text, problem)
		}
	}
}

func (e *editor) warnOfEmptyValues(u *upgrade, p patch, earlier []patch) {
	inBase := slices.ContainsFunc(u.values, func(t *tracked) bool {
		return t.isEnforced() && t.value.Kind() != jsontree.Object && len(t.to) == len(p.to) && t.to.StartsWith(p.to)
	})
	patched := slices.ContainsFunc(earlier, func(q patch) bool {
		return q.isEnforced() && slices.Equal(q.to, p.to)
	})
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
			field := min(len(forProvider)+1, len(first.to), len(second.to), len(first.from), len(second.from))
			if slices.Equal(first.to[:field], second.to[:field]) &&
				!slices.Equal(first.from[:field], second.from[:field]) {
				all = append(all, []patch{first, second})
			}
		}
	}
	return append(all, writes)
}

// try says how the two results differ, and which path to fix.
func (r dryRun) try(applied []patch) (cause patch, problem string) {
	before, after := r.original, r.result
	for i, p := range applied {
		sample := probe{mark: i + 1, keys: []string{"shared", fmt.Sprint("own", i)}, flag: !p.isEnforced()}
		if p.merge != nil {
			sample.keys = append(sample.keys, r.keys...)
		}
		value := sample.of(narrowed(r.schemaAt(r.from, p.from), p.gives))
		patchedBefore, errBefore := p.apply(before, p.from, value)
		patchedAfter, errAfter := p.apply(after, p.to, value)
		switch {
		case errBefore != nil && errAfter == nil && p.isEnforced() && slices.Contains(p.to, fieldpath.EveryItem):
			return p, "it matches nothing now, but would in " + r.target
		case errBefore != nil: // it never worked
		case errAfter != nil:
			return p, "it would fail in " + r.target
		default:
			before, after, cause = patchedBefore, patchedAfter, p
		}
	}
	if cause.use != nil {
		want, err := newUpgrade(r.kind, r.from, before)
		if err != nil {
			return cause, err.Error()
		}
		if path := firstDifference(want.result, after); path != nil {
			return cause, fmt.Sprintf("with this patch, %s would not be what the old resource converts to", path)
		}
	}
	for _, p := range r.reads {
		old := p.from.In(before)
		if old != nil && !jsontree.Equal(old, p.to.In(after)) && r.schemaAt(r.from, p.from) != nil {
			return p, fmt.Sprintf("it would read another value from %s", p.to)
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

// apply patches as Crossplane does, where a wildcard stands for the values that exist.
func (p patch) apply(object *jsontree.Node, path fieldpath.Path, value *jsontree.Node) (*jsontree.Node, error) {
	paved, targets := crossplanepath.Pave(nil), []string{crossplaneText(path)}
	err := paved.UnmarshalJSON(object.Append(nil))
	if err == nil && slices.Contains(path, fieldpath.EveryItem) {
		targets, err = paved.ExpandWildcards(targets[0])
		if len(targets) == 0 {
			return nil, fmt.Errorf("%s matches nothing", path)
		}
	}
	for _, target := range targets {
		var decoded any
		if err == nil {
			err = json.Unmarshal(value.Append(nil), &decoded)
		}
		if err == nil {
			err = paved.MergeValue(target, decoded, p.merge)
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
			case value.Kind() < jsontree.Array && !jsontree.Equal(value, other),
				other.Kind() != value.Kind() && !path.StartsWith(initProvider) && value.Len() == 0:
				found = path
			}
			return found == nil
		})
	}
	return found
}
