// Package bump takes immutable fields out of initProvider. [Decide] makes the
// next API version once and records it in convgen.lock; [Prune] holds upjet's
// Go types to that lock at every later generation.
package bump

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Options say what to bump. Paths that are "" are not used.
type Options struct {
	CRDs   []string
	Config string
	Lock   string
	// Immutable is the file of immutable fields.
	Immutable string
	// TrustDescriptions also takes a field as immutable if its description says so.
	TrustDescriptions bool
	// To names the new version. The default is the one after each kind's newest.
	To string
	// APIs is the folder of the Go API types, and Source that of all the
	// provider's Go code. With both, Decide looks for uses of the old types.
	APIs, Source string
}

// Decision is a bump that is ready to be written.
type Decision struct {
	Kinds []Kind
	// Before, Now and Later are the sizes of the bumped kinds' CRD files: without
	// the new version, with it, and once the old versions have gone.
	Before, Now, Later Size
	// Mentions are the places where hand-written Go names a bumped kind's old type.
	Mentions []string
	Warnings []string

	found
	files   fileset.Set
	journal string
}

// found is what Mentions and Warnings are made from.
type found = finding.List

func textsOf(findings finding.List) []string { return xslices.Map(findings, finding.Finding.String) }

// Kind is one kind's part of a bump.
type Kind struct {
	// Name is Kind.group.
	Name     string
	From, To string
	// Removed are paths under initProvider. Inferred are those of them that rest on a description.
	Removed, Inferred []string
}

// Size measures text.
type Size struct{ Lines, Bytes int }

// Write changes the CRDs and the lock.
func (d *Decision) Write() error {
	_, err := d.files.WriteUndoable(d.journal)
	return err
}

// Decide works out the next version of each kind that has something to remove.
// It writes nothing, but first undoes a [Decision.Write] that was killed halfway.
func Decide(options Options) (*Decision, error) {
	if options.To != "" && !kubernetesVersion.MatchString(options.To) {
		return nil, fmt.Errorf("--to %s is no Kubernetes version; choose one like v1beta2", options.To)
	}
	if err := fileset.Undo(lock.Journal(options.Lock)); err != nil {
		return nil, err
	}
	crds, err := crd.Load(options.CRDs...)
	if err != nil {
		return nil, err
	}
	locked, err := lock.LoadOrStart(options.Lock)
	if err != nil {
		return nil, err
	}
	immutable, err := loadImmutable(options.Immutable, options.Config, locked, xslices.Map(crds, (*crd.CRD).KindName))
	if err != nil {
		return nil, err
	}
	hasSource := func(c *crd.CRD) bool { return immutable.Lists(c.KindName()) || immutable.Adds(c.KindName()) }
	if !options.TrustDescriptions && !slices.ContainsFunc(crds, hasSource) {
		return nil, errors.New("nothing says which fields are immutable; " + getList)
	}
	history, ordering := locked.ByKind(), orderingOf(immutable.Config, locked)
	if err := ordering.Apply(crds); err != nil {
		return nil, err
	}
	found, err := parallel.Map(crds, func(c *crd.CRD) (*kindBump, error) {
		return decideKind(c, history[c.KindName()], immutable, ordering, options)
	})
	if err := errors.Join(err, immutable.Unmatched()); err != nil {
		return nil, err
	}
	bumps := slices.DeleteFunc(found, func(b *kindBump) bool { return b == nil })
	known := coverageOf(crds, immutable, options)
	d := &Decision{found: known.gaps(), files: fileset.Set{}, journal: lock.Journal(options.Lock)}
	if len(bumps) > 0 {
		d.found = append(d.found, hooked(bumps, immutable.Config)...)
		if err := d.assemble(bumps, locked, options); err != nil {
			return nil, err
		}
		return d, nil
	}
	if err := checkUnusedTarget(options.To, crds, locked); err != nil {
		return nil, err
	}
	// After a bump, finding nothing is what a second run does.
	if len(locked.Bumps) == 0 && !known.hasList && len(d.found) > 0 {
		return nil, errors.New("no immutable field was found in initProvider, but " + d.found[0].String())
	}
	d.Warnings = textsOf(d.found)
	return d, nil
}

// checkUnusedTarget refuses a --to that exists, unless a bump has made it.
func checkUnusedTarget(to string, crds []*crd.CRD, locked *lock.Lock) error {
	at := slices.IndexFunc(crds, func(c *crd.CRD) bool { return slices.Contains(c.Versions, to) })
	if at < 0 || slices.ContainsFunc(locked.Entries(), func(e lock.Entry) bool { return e.To == to }) {
		return nil
	}
	return versionExists(crds[at], to)
}

func versionExists(c *crd.CRD, version string) error {
	return c.Errorf("%s already has the version %s; choose a newer --to, or leave it out", c.KindName(), version)
}

func (d *Decision) assemble(bumps []*kindBump, locked *lock.Lock, options Options) error {
	next := lock.Bump{Phase: lock.Served}
	for _, b := range bumps {
		d.Kinds = append(d.Kinds, Kind{b.Kind, b.From, b.To, b.Removed, b.Inferred})
		next.Kinds = append(next.Kinds, b.Entry)
	}
	err := d.editCRDs(bumps)
	if err != nil {
		return err
	}
	d.files[options.Lock], err = withBump(options.Lock, locked, next)
	if err != nil {
		return fmt.Errorf("%s: %w", options.Lock, err)
	}
	if options.APIs != "" {
		if err := d.removeHubs(options.APIs); err != nil {
			return err
		}
	}
	var mentions finding.List
	if options.APIs != "" && options.Source != "" {
		mentions, err = findMentions(options.Source, options.APIs, d.Kinds)
	}
	d.Warnings, d.Mentions, d.found = textsOf(d.found), textsOf(mentions), append(d.found, mentions...)
	return err
}
