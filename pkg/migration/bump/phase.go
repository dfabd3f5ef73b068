package bump

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Release is the move to a later phase, ready to be written.
type Release struct {
	// Kinds are those that change their phase. Only their names and versions are set.
	Kinds []Kind
	// Deleted are the generated files that go with a removed version, and Edited those that lose a part.
	Deleted, Edited []string
	// Obstacles are the hand-written places that the removal would break. With any, nothing is written.
	Obstacles []string
	Warnings  []string

	found
	files   fileset.Set
	journal string
}

// Write changes the lock and the Go files. The CRDs follow when the provider is generated again.
func (r *Release) Write() error {
	if len(r.Obstacles) > 0 {
		return fmt.Errorf("the removal would break hand-written files, so nothing was changed: %s", r.Obstacles[0])
	}
	_, err := r.files.WriteUndoable(r.journal)
	return err
}

// Advance takes each bump that is one release before a phase, served, stored or removed, to that phase.
// It reads the options CRDs, Config, Lock, APIs and Source. It writes nothing, but first undoes a
// [Release.Write] that was killed halfway.
func Advance(options Options, phase string) (*Release, error) {
	next := lock.Phase(phase)
	if !next.IsValid() {
		return nil, fmt.Errorf("--phase %q is no phase; use served, stored or removed", phase)
	}
	r := &Release{files: fileset.Set{}, journal: lock.Journal(options.Lock)}
	if err := fileset.Undo(r.journal); err != nil {
		return nil, err
	}
	locked, err := lock.Load(options.Lock)
	if err != nil {
		return nil, err
	}
	if len(locked.Entries()) == 0 {
		return nil, fmt.Errorf("%s has no bump yet; run convgen bump without --phase first", options.Lock)
	}
	moving := xslices.Filter(locked.Entries(), func(e lock.Entry) bool { return next.Since(e.Phase) == 1 })
	// prune sends here whoever edited the lock by hand, and by then generate.go has deleted the CRDs.
	p, err := loadProvider(options, moving != nil)
	if err != nil {
		return nil, err
	}
	if err := p.checkStep(locked, moving, next); err != nil {
		return nil, err
	}
	if moving != nil {
		r.Kinds = xslices.Map(moving, func(e lock.Entry) Kind { return Kind{Name: e.Kind, From: e.From, To: e.To} })
		r.found = unreleased(options.Lock, moving)
		r.files[options.Lock], err = withPhase(options.Lock, next)
		if err == nil {
			locked, err = lock.Parse(options.Lock, r.files[options.Lock])
		}
	}
	if err == nil && next == lock.Removed { // also if none moves, since the lock may have been edited by hand
		err = r.remove(p, locked.ByKind())
	}
	if err != nil {
		return nil, err
	}
	isWarning := func(f finding.Finding) bool { return !f.IsError() }
	r.Warnings = textsOf(xslices.Filter(r.found, isWarning))
	r.Obstacles = textsOf(xslices.Filter(r.found, finding.Finding.IsError))
	return r, nil
}

// provider is a checkout as it was last generated.
type provider struct {
	Options
	settings *config.Config
	crds     map[string]*crd.CRD
	// packages and types are empty without the option APIs.
	packages []*goPackage
	types    map[string]versions
}

func loadProvider(options Options, needsCRDs bool) (*provider, error) {
	crds, err := crd.Load(options.CRDs...)
	if err != nil && (needsCRDs || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	p := &provider{Options: options, crds: map[string]*crd.CRD{}}
	for _, c := range crds {
		p.crds[c.KindName()] = c
	}
	p.settings, err = config.Load(options.Config)
	if err == nil && options.APIs != "" {
		p.packages, p.types, err = loadPackages(options.APIs)
	}
	return p, err
}

// checkStep refuses to skip a phase, or to go back.
func (p *provider) checkStep(locked *lock.Lock, moving []lock.Entry, next lock.Phase) error {
	history, entries := locked.ByKind(), locked.Entries()
	leaving := slices.Clone(moving)
	for _, entry := range entries {
		if next == lock.Removed && entry.Phase == next && hasVersion(p.crds[entry.Kind], entry.From) {
			entry.Phase = lock.Stored // an edit by hand may have skipped it
			leaving = append(leaving, entry)
		}
	}
	for _, entry := range leaving {
		if err := p.checkGenerated(entry, history[entry.Kind]); err != nil {
			return err // the other kinds would say the same
		}
	}
	if moving != nil {
		return nil
	}
	there := xslices.Filter(entries, func(e lock.Entry) bool { return e.Phase == next })
	early := xslices.Filter(entries, func(e lock.Entry) bool { return next.Since(e.Phase) > 1 })
	// Until the provider is generated again, the command only repeats itself.
	isRepeat := slices.ContainsFunc(there, func(e lock.Entry) bool {
		return hasVersion(p.crds[e.Kind], e.From) || p.types[e.Kind][e.From] != nil
	})
	switch last := entries[len(entries)-1]; {
	case early != nil && !isRepeat:
		return early[0].At.Errorf("the bump of %s to %s is only served, and clusters still store %s; "+
			"run convgen bump --phase stored, and release that first", early[0].Kind, early[0].To, early[0].From)
	case there == nil:
		return last.At.Errorf("the bump of %s to %s is already %s, and a phase does not go back; "+
			"if that is not released, restore the lock and the generated files from version control, "+
			"and if it is, users go back by installing the release before", last.Kind, last.To, last.Phase)
	}
	return nil
}

// checkGenerated refuses to leave a phase that the provider's files have never been in.
func (p *provider) checkGenerated(entry lock.Entry, history []lock.Entry) error {
	c := p.crds[entry.Kind]
	if c == nil {
		return entry.At.Errorf("no CRD has the kind %q; if it is gone, remove this entry", entry.Kind)
	}
	definition, err := c.Decode()
	if err != nil {
		return err
	}
	var sign error
	switch stored, to := crd.StorageVersion(definition), crd.Version(definition, entry.To); {
	case to == nil || !to.Served:
		sign = fmt.Errorf("%s does not serve %s", c.File, entry.To)
	case entry.Phase == lock.Stored && !isAtOrAfter(stored, entry, history):
		sign = fmt.Errorf("%s still stores %s", c.File, stored)
	case p.types[entry.Kind] != nil && p.types[entry.Kind][entry.To] == nil:
		sign = fmt.Errorf("%s has no Go type for %s", p.APIs, entry.To) // the CRD is as bump wrote it
	default:
		return nil
	}
	return entry.At.Errorf("the phase %s of %s was never generated, since %w; "+
		"with the lock in that phase, run make generate, and release that first", entry.Phase, entry.Kind, sign)
}
