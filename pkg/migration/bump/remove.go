package bump

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// histories are a lock's entries, by kind.
type histories map[string][]lock.Entry

// removes reports whether any bump of a kind has removed a version.
func (h histories) removes(kind, version string) bool {
	return slices.ContainsFunc(h[kind], func(e lock.Entry) bool { return isGone(version, e, h[kind]) })
}

// remove takes out the versions that the lock no longer has, and finds what still needs them.
func (r *Release) remove(p *provider, locked histories) error {
	gone := goneNames{}
	for _, api := range p.packages {
		var kinds []string
		for kind := range locked {
			if kind == typeName(kind)+"."+api.Group && locked.removes(kind, api.Version) {
				kinds = append(kinds, typeName(kind))
			}
		}
		if kinds == nil {
			continue
		}
		if err := r.removeKinds(api, xslices.Sorted(kinds), gone); err != nil {
			return err
		}
	}
	if len(gone) > 0 {
		if err := r.findUses(p.Options, gone); err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		if r.files[path] == nil {
			r.Deleted = append(r.Deleted, path)
		} else if path != p.Lock {
			r.Edited = append(r.Edited, path)
		}
	}
	for _, entry := range p.settings.Kinds {
		r.found = append(r.found, p.outlives(entry, locked)...)
	}
	if p.Source != "" {
		r.found = append(r.found, p.oldExamples(locked)...)
	}
	return nil
}

// outlives reports an entry of the config that would match nothing, which stops convgen generate.
func (p *provider) outlives(entry config.Entry, locked histories) finding.List {
	isLost := func(names ...string) (lost bool) {
		for kind, c := range p.crds {
			lacks := func(name string) bool { return !slices.Contains(c.Versions, name) }
			if !entry.Kind.Matches(kind) || slices.ContainsFunc(names, lacks) {
				continue
			}
			if !slices.ContainsFunc(names, func(name string) bool { return locked.removes(kind, name) }) {
				return false
			}
			lost = true
		}
		return lost
	}
	at := finding.Place{File: entry.Kind.At.File, Line: entry.Kind.At.Line}
	var found finding.List
	if entry.From != "" && isLost(entry.From, entry.To) {
		found = append(found, finding.RemovedInUse.Atf(at,
			"the rules of %s start from %s, which goes; delete them", entry.Kind.Text, entry.From))
	}
	for _, name := range xslices.Filter(entry.Versions, func(name string) bool { return isLost(name) }) {
		found = append(found, finding.RemovedInUse.Atf(at,
			"the versions of %s list %s, which goes; take it out", entry.Kind.Text, name))
	}
	return found
}

// oldExamples warns while migrate can still convert them. upjet writes examples-generated anew.
func (p *provider) oldExamples(locked histories) finding.List {
	isOld := func(d document.Document) bool {
		object := d.Value()
		group, version, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
		kind := object.Get("kind").Text() + "." + group
		return locked.removes(kind, version) && hasVersion(p.crds[kind], version)
	}
	folder := filepath.Join(p.Source, "examples")
	files, _ := document.Files(folder) // a provider need not have any
	files = xslices.Filter(files, func(file string) bool {
		documents, _ := document.Load(file) // it may be a template
		return slices.ContainsFunc(document.Objects(documents), isOld)
	})
	if files == nil {
		return nil
	}
	return finding.List{finding.Outdated.Atf(finding.Place{}, "a version that goes is used in %s; "+
		"run convgen migrate --write %s now, while the CRDs and the config still have it",
		plural.Some(files, 3, "file"), folder).AsWarning()}
}

func hasVersion(c *crd.CRD, version string) bool {
	return c != nil && slices.Contains(c.Versions, version)
}
