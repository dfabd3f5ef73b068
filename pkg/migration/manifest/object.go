package manifest

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// object is a document, or an item of a List. It migrates whole or not at all.
type object struct {
	source   *source
	document *rewrite.Document
	at       fieldpath.Path
	value    *jsontree.Node
	// readOnly says that it is a patch or a template, which is only searched for mentions.
	readOnly bool
	// patched says that overlays change it, so what they build is validated in its place.
	patched bool

	// successors take its place if it changes: one, or in a move to a namespace two or none.
	changes    bool
	successors []successor
	// changesInPatches says that it is right as it is, but what overlays build of it is not.
	changesInPatches bool
	// handled are the paths whose text needs no search for mentions.
	handled []fieldpath.Path
	// programs are those of its steps that convgen has read, and observed all that those may read.
	programs []*program
	observed declaration.Observed
	tally
}

// tally counts managed resources, for the summary.
type tally struct {
	unchecked, lateInitialized, newer int
	// proven and unproven count those that are rewritten in templates, programs and overlays.
	proven, unproven int
	// withoutCRD has the group of each one whose kind is not known.
	withoutCRD []string
}

func (t *tally) include(other tally) {
	t.unchecked += other.unchecked
	t.lateInitialized += other.lateInitialized
	t.newer += other.newer
	t.proven += other.proven
	t.unproven += other.unproven
	for _, group := range other.withoutCRD {
		t.withoutCRD = append(t.withoutCRD, unique.Make(group).Value()) // a copy, which keeps no document in memory
	}
}

// successor is an object's new value. Its origins are relative to the object.
type successor struct {
	value   *jsontree.Node
	origins []origin
}

// origin is a path in the old version and in the target.
type origin struct{ from, to fieldpath.Path }

// isEnforced reports whether a value has gone from initProvider to forProvider.
func (o origin) isEnforced() bool {
	return o.from.StartsWith(initProvider) && o.to.StartsWith(forProvider)
}

// add records a finding at a path of the object.
func (o *object) add(path fieldpath.Path, f finding.Finding) {
	key, metadata := keyOf(o.value), o.value.Get("metadata")
	name := strings.Clone(metadata.Get("name").Text()) // it outlives its document
	f.Place = finding.Place{
		File: o.source.Path, Line: o.document.Line(o.at.With(path...)), Path: path.String(),
		Kind: finding.Join(".", key.kind, key.group), Name: finding.Join("/", metadata.Get("namespace").Text(), name),
		Subject: oneLine(strings.TrimSpace(key.kind + " " + name)),
	}
	f.Problem, f.Remedy = oneLine(f.Problem), oneLine(f.Remedy)
	o.source.found = append(o.source.found, f)
}

func (o *object) find(code finding.Code, path fieldpath.Path, format string, args ...any) {
	o.add(path, code.Atf(finding.Place{}, format, args...))
}

func (o *object) warn(code finding.Code, path fieldpath.Path, format string, args ...any) {
	o.add(path, code.Atf(finding.Place{}, format, args...).AsWarning())
}

// oneLine keeps users' text from starting a line of its own.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\x1b", `\x1b`).Replace

// rewrite gives the document at hand its new text.
func (r *run) rewrite(s *source, d *rewrite.Document, edit *rewrite.Edit) error {
	if !slices.ContainsFunc(s.objects, func(o *object) bool { return o.changes }) {
		return nil
	}
	texts, err := rewriteDocument(d, s.objects)
	switch {
	case err == nil:
		edit.Replace(d, texts)
	case r.Namespace != "": // other new objects may refer to this one
		return fmt.Errorf("%s:%d: cannot edit this document: %w; write it in plain block style",
			s.Path, d.Line(nil), err)
	default:
		s.found = append(s.found, finding.NotEditable.Atf(finding.Place{File: s.Path, Line: d.Line(nil)},
			"cannot edit this document: %v; write it in plain block style, or use convgen convert", err))
		for _, o := range s.objects {
			o.changes = false
		}
	}
	return nil
}

func rewriteDocument(d *rewrite.Document, objects []*object) (texts []string, err error) {
	for _, next := range successorsOf(d.Value, &objects) {
		origins := rewrite.Origins{}
		for _, o := range next.origins {
			origins[o.to.String()] = o.from
		}
		text, err := d.Rewrite(next.value, origins)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// successorsOf returns what takes a value's place. It takes the value's objects off the front of a list.
func successorsOf(value *jsontree.Node, objects *[]*object) []successor {
	items, at := rewrite.ListItems(value, nil)
	if items == nil {
		o := (*objects)[0]
		*objects = (*objects)[1:]
		if o.changes {
			return o.successors
		}
		return []successor{{value: value}}
	}
	list := successor{value: jsontree.NewArray()}
	for i, item := range items.Items() {
		successors := successorsOf(item, objects)
		for _, next := range successors {
			from, to := at.Item(i), at.Item(list.value.Len())
			if list.value.Len() != i || len(successors) > 1 || len(list.origins) > 0 {
				list.origins = append(list.origins, origin{from, to})
			}
			for _, o := range next.origins {
				list.origins = append(list.origins, origin{from.With(o.from...), to.With(o.to...)})
			}
			list.value.Push(next.value)
		}
	}
	if items != value {
		outer := value.Clone()
		outer.Set("items", list.value)
		list.value = outer
	}
	return []successor{list}
}
