package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	crossplanepath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// use is a path that is written in a document, as one resource uses it. A patch set's have one for each user.
type use struct {
	// at is the field that holds the path, or would if it were not left out.
	at fieldpath.Path
	// whole also has the paths into the other object, which are no mentions.
	whole  fieldpath.Path
	holder *jsontree.Node
	text   string
	// old is the text parsed, and current what the migration has made of it.
	old, current fieldpath.Path
	user         string

	writes bool
	merge  *crossplanepath.MergeOptions
	// defaultOf is a field of the holder that has this path if it is left out.
	defaultOf string
	// isPatch is false for a readiness check and a connection detail, and asksOnly true if any value will do.
	isPatch, asksOnly bool
	// list has the holder, if that is a patch that copies one value. replacement is a list to take its place there.
	list, replacement *jsontree.Node
	// source returns the schema of the value that it copies, or nil. It may be nil itself.
	source func() *schema.Node
}

// newUse returns the use of a field's path, or none if it has none that Crossplane could read.
func newUse(holderAt fieldpath.Path, holder *jsontree.Node, field, standard string) []*use {
	text := cmp.Or(holder.Get(field).Text(), standard)
	segments, err := crossplanepath.Parse(text)
	if err != nil || len(segments) == 0 {
		return nil
	}
	path := make(fieldpath.Path, len(segments))
	for i, segment := range segments {
		switch {
		case segment.Type == crossplanepath.SegmentIndex:
			path[i] = fieldpath.Segment{Kind: fieldpath.Index, Index: int(segment.Index)}
		case segment.Field == "*":
			path[i].Kind = fieldpath.AnyIndex
		default:
			path[i].Name = segment.Field
		}
	}
	at := holderAt.Child(field)
	return []*use{{at: at, whole: at, holder: holder, text: text, old: path, current: path}}
}

// pointer is a use as a nested resource sees it, without the first segments.
type pointer struct {
	*use
	depth int
}

func pointersOf(uses []*use) []pointer {
	return xslices.Map(uses, func(u *use) pointer { return pointer{use: u} })
}

func (p pointer) path() fieldpath.Path { return p.current[p.depth:] }

// followPointers takes paths to the target, and refuses those whose meaning would
// change. It returns the others.
func (e *editor) followPointers(u *upgrade, pointers []pointer) (patches []patch) {
	ok := true
	for _, p := range pointers {
		next, problem := u.follow(p.path(), p.writes)
		if problem != "" && p.asksOnly {
			trip := u.Trip(p.path(), u.from, u.target)
			if !trip.Surplus && !trip.Computed && u.schemaAt(u.target, trip.To) != nil {
				next, problem = trip.To, ""
			}
		}
		parts := []patch{{use: p.use, origin: origin{p.path(), next}}}
		if problem != "" {
			var why string
			if parts, why = u.splitWhole(p, patches); parts == nil {
				e.refuse(finding.PatchChanges, p.at, "%s: %s", p.text, cmp.Or(why, problem))
				ok = false
				continue
			}
			if next = p.path(); p.replacement == nil {
				next = parts[0].to
			}
		} else if p.writes && u.takesEffect(p.path(), next) {
			e.warn(finding.FieldTakesEffect, p.at, "%s: "+takesEffect, p.text, u.from, u.target)
		}
		for _, part := range parts {
			e.warnOfOldForm(u, part, p.depth > 0)
		}
		patches = append(patches, parts...)
		p.current = p.current[:p.depth].With(next...)
	}
	if ok && u.from != u.target {
		e.dryRunPatches(u, patches)
	}
	return patches
}

const byHand = "; migrate this resource by hand"

// follow returns a path in the target, or why the value there would not be the same.
func (u *upgrade) follow(path fieldpath.Path, writes bool) (next fieldpath.Path, problem string) {
	return u.followFrom(nil, path, writes)
}

// followFrom is follow for a value that has no more than a source's fields.
func (u *upgrade) followFrom(source *schema.Node, path fieldpath.Path, writes bool) (fieldpath.Path, string) {
	if path.StartsWith(singlePath) && u.lacksSinglePolicy() {
		return nil, u.target + " has managementPolicies instead, which is a list of other values" + byHand
	}
	if u.from != u.target && (len(path) == 0 || writes && !isContent(path) && path[0].Name != "metadata") {
		return nil, "this can decide the resource's version" + byHand
	}
	for _, hop := range u.Hops(u.from, u.target) {
		trip := route.New(hop).Up(path)
		before, after := narrowed(u.schemaAt(hop.From, path), source), u.schemaAt(hop.To, trip.To)
		switch {
		case trip.Surplus:
			return nil, hop.To + " holds only the first item of this list; remove it"
		case trip.Computed:
			return nil, fmt.Sprintf("a rule computes %s from it in %s", listed(trip.Places()), hop.To) + byHand
		case writes && trip.IsInput():
			return nil, fmt.Sprintf("a rule computes %s from it in %s, which this patch would not change",
				listed(trip.Also), hop.To) + byHand
		case before != nil && after == nil:
			return nil, hop.To + " has no such field; remove it"
		case before != nil && !after.Covers(before) || trip.Rewritten:
			return nil, "its value has another shape or spelling in " + hop.To +
				"; patch single fields that stay the same, or migrate this resource by hand"
		}
		path = trip.To
	}
	return path, ""
}

var externalNamePath = fieldpath.Of("metadata", "annotations", record.ExternalNameKey)

func (e *editor) handle(uses []*use) {
	for _, u := range uses {
		e.handled = append(e.handled, u.whole)
	}
}

// writePaths writes the paths that have changed. All users of a patch set must agree.
func (e *editor) writePaths(uses []*use) {
	first := map[string]*use{}
	for _, u := range uses {
		at := u.at.String()
		switch other, shared := first[at]; {
		case !shared:
			first[at] = u
		case other == nil:
		case !jsontree.Equal(other.replacement, u.replacement):
			e.refuse(finding.PatchSetShared, u.at, "this patch set needs other patches for %s than for %s; "+
				"give each its own", other.user, u.user)
			first[at] = nil
		case !slices.Equal(other.current, u.current):
			e.refuse(finding.PatchSetShared, u.at, "this patch set needs %s for %s, but %s for %s; give each its own",
				other.current, other.user, u.current, u.user)
			first[at] = nil
		}
	}
	var replaced []*use
	for _, u := range uses {
		if first[u.at.String()] == u && u.replacement != nil {
			replaced = append(replaced, u)
		}
		if first[u.at.String()] != u || slices.Equal(u.old, u.current) {
			continue
		}
		if u.defaultOf != "" && u.holder.Get(u.defaultOf) == nil {
			u.holder.Set(u.defaultOf, jsontree.NewString(u.text))
		}
		u.holder.Set(u.at[len(u.at)-1].Name, jsontree.NewString(respell(u.text, u.old, u.current)))
	}
	e.replacePatches(replaced)
}

var segmentText = regexp.MustCompile(`\[[^\]]*\]|\.?[^.\[]+`)

// respell writes a new path with as much as it can of the old one's text.
func respell(text string, old, next fieldpath.Path) string {
	spellings := segmentText.FindAllString(text, -1)
	if len(spellings) != len(old) {
		return crossplaneText(next)
	}
	var out string
	for i, segment := range next {
		// A segment is the same as an old one if as many follow it, or as many precede it.
		at := len(old) - (len(next) - i)
		if at < 0 || old[at] != segment {
			at = slices.Index(old, segment)
		}
		switch {
		case at >= 0 && (at == 0) == (i == 0):
			out += spellings[at]
		case segment.Kind != fieldpath.Field || i == 0:
			out += crossplaneText(next[i : i+1])
		case i < len(old) && old[i].Kind == fieldpath.Field && spellings[i][0] == '[':
			out += strings.Replace(spellings[i], old[i].Name, segment.Name, 1)
		default:
			out += "." + segment.Name
		}
	}
	return out
}

func crossplaneText(path fieldpath.Path) string {
	segments := make(crossplanepath.Segments, len(path))
	for i, segment := range path {
		switch segment.Kind {
		case fieldpath.Field:
			segments[i] = crossplanepath.Field(segment.Name)
		case fieldpath.Index:
			segments[i] = crossplanepath.Segment{Type: crossplanepath.SegmentIndex, Index: uint(segment.Index)}
		default:
			segments[i] = crossplanepath.Field("*")
		}
	}
	return segments.String()
}
