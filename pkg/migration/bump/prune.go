package bump

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// PruneOptions say what to prune. Paths that are "" are not used.
type PruneOptions struct {
	// APIs is the folder of the Go types that upjet has just written.
	APIs string
	Lock string
	// Immutable and Config only decide the candidates.
	Immutable, Config string
}

// Pruning is the change to the Go types, ready to be written.
type Pruning struct {
	// Fields counts the fields that go.
	Fields int
	// Candidates are what the next bump would remove. Their To is not set.
	Candidates []Kind
	Warnings   []string

	found
	files   fileset.Set
	journal string
}

// Write changes the Go files, and returns their paths.
func (p *Pruning) Write() ([]string, error) {
	return p.files.WriteUndoable(p.journal)
}

func (p *Pruning) warn(kind string, warnings ...finding.Finding) {
	for _, f := range warnings {
		f.Kind = kind
		p.found, p.Warnings = append(p.found, f.AsWarning()), append(p.Warnings, f.String())
	}
}

// versions are a kind's Go packages, by API version.
type versions map[string]*goPackage

// Prune applies the lock, and only the lock, so a Terraform update never changes
// a released version. It writes nothing, but first undoes a [Pruning.Write] that was killed halfway.
func Prune(options PruneOptions) (*Pruning, error) {
	locked, err := lock.Load(options.Lock)
	if err != nil {
		return nil, err
	}
	journal := filepath.Join(options.APIs, ".convgen-prune.undo")
	if err := fileset.Undo(journal); err != nil {
		return nil, err
	}
	packages, kinds, err := loadPackages(options.APIs)
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(kinds))
	immutable, err := loadImmutable(options.Immutable, options.Config, locked, known)
	if err != nil {
		return nil, err
	}
	p, history := &Pruning{files: fileset.Set{}, journal: journal}, locked.ByKind()
	if len(history) == 0 {
		p.warn("", finding.NothingToDo.At(finding.Place{File: options.Lock}, "there is no bump to apply yet", ""))
	}
	newest, err := newestPackages(kinds, orderingOf(immutable.Config, locked))
	if err != nil {
		return nil, err
	}
	moved := movedTargets(history, newest)
	errs := xslices.Map(packages, func(api *goPackage) error { return api.qualifyReferences(newest, moved) })
	for _, name := range known {
		errs = append(errs, p.pruneKind(name, kinds[name], history[name]))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, entry := range locked.Entries() {
		for _, old := range packages {
			if entry.Kind == typeName(entry.Kind)+"."+old.Group && isGone(old.Version, entry, history[entry.Kind]) {
				old.forget(typeName(entry.Kind))
			}
		}
	}
	changes, err := parallel.Map(packages, (*goPackage).applyEdits)
	if err != nil {
		return nil, err
	}
	for _, changed := range changes {
		maps.Copy(p.files, changed)
	}
	for _, name := range xslices.Filter(known, immutable.Names) {
		if removed, _ := removable(immutable, name, newest[name].schemaOf(typeName(name)), nil); removed != nil {
			p.Candidates = append(p.Candidates, Kind{Name: name, From: newest[name].Version, Removed: removed})
		}
	}
	return p, immutable.Unmatched()
}

func newestPackages(kinds map[string]versions, ordering crd.Ordering) (map[string]*goPackage, error) {
	newest := map[string]*goPackage{}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		sorted, err := ordering.Sorted(name, slices.Collect(maps.Keys(kinds[name])), nil)
		if err != nil {
			return nil, err
		}
		newest[name] = kinds[name][sorted[len(sorted)-1]]
	}
	return newest, nil
}

func typeName(kind string) string {
	name, _, _ := strings.Cut(kind, ".")
	return name
}

func loadPackages(apis string) ([]*goPackage, map[string]versions, error) {
	folders, err := goapi.Find(apis)
	if err != nil {
		return nil, nil, err
	}
	var packages []*goPackage
	for id, list := range folders {
		for _, folder := range list {
			packages = append(packages, &goPackage{GroupVersion: id, folder: folder})
		}
	}
	if len(packages) == 0 {
		return nil, nil, fmt.Errorf("%s: no Go package has a +groupName marker; "+
			"run upjet first, and pass its output as --apis", apis)
	}
	slices.SortFunc(packages, func(a, b *goPackage) int { return strings.Compare(a.folder, b.folder) })
	if _, err := parallel.Map(packages, func(p *goPackage) (bool, error) { return true, p.load() }); err != nil {
		return nil, nil, err
	}
	kinds := map[string]versions{}
	for _, p := range packages {
		for _, kind := range p.kinds() {
			name := kind + "." + p.Group
			if kinds[name] == nil {
				kinds[name] = versions{}
			}
			kinds[name][p.Version] = p
		}
	}
	return packages, kinds, nil
}

const restoreOldFiles = "Restore the files from version control, and make generate.go " +
	"delete only zz_generated.conversion_* and zz_generated.resolvers.go under the API folder"

// pruneKind goes through the versions that the lock made. Each lacks what the
// earlier ones removed too, since upjet writes every field anew.
func (p *Pruning) pruneKind(name string, packages versions, history []lock.Entry) error {
	if history == nil {
		return nil
	}
	last := history[len(history)-1]
	if packages[last.To] == nil {
		return last.At.Errorf("upjet has not written %s as %s; "+
			"call upjet.ApplyLock on its config before the pipeline runs", name, last.To)
	}
	if err := checkLockedPaths(history, packages[last.To].schemaOf(typeName(name))); err != nil {
		return err
	}
	var removed []fieldpath.Path
	for _, entry := range history {
		switch old := packages[entry.From]; {
		case old == nil && entry.Phase != lock.Removed:
			return entry.At.Errorf("the Go type of %s %s is gone, and users still need that version. "+
				"The usual generate.go deletes every zz_ file, and upjet writes only the newest version. "+
				restoreOldFiles, name, entry.From)
		case old != nil && entry.Phase != lock.Removed && old.lacksManagedMethods():
			return entry.At.Errorf("%s has lost zz_generated.managed.go, which its ConvertTo needs "+
				"before angryjet can write it again. "+restoreOldFiles, old.folder)
		}
		for _, older := range slices.Sorted(maps.Keys(packages)) {
			if isGone(older, entry, history) {
				return entry.At.Errorf("this bump's phase is removed, so every version before %s goes, "+
					"and %s still has %s; run convgen bump --phase removed, which deletes its files",
					entry.To, packages[older].folder, typeName(name))
			}
		}
		removed = append(removed, underInitProvider(entry)...)
		if packages[entry.To] != nil {
			fields, warnings := packages[entry.To].prune(typeName(name), removed)
			p.Fields += fields
			p.warn(name, warnings...)
		}
	}
	return nil
}
