package upgrade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration/storage"
)

// retirable returns the kinds that have a version to retire, and wait for no person.
func (s *standing) retirable() []*kind {
	// A kind that the package drops has no bearing on the others. Any other finding may hide what depends on them.
	if len(without(s.blockers, finding.CRDRemoved)) > 0 {
		return nil
	}
	return xslices.Filter(s.kinds, func(k *kind) bool { return len(k.blockers) == 0 && len(k.toRetire()) > 0 })
}

// apply rehearses, backs up, retires, and then examines the cluster afresh.
func (s *standing) apply(ctx context.Context) (err error) {
	if err := s.migrate(ctx, 0, true); err != nil {
		return err
	}
	kinds := s.retirable()
	if len(kinds) == 0 {
		return nil
	}
	if err := s.awaitServers(ctx, kinds); err != nil {
		return err
	}
	if s.backup, err = s.backUp(ctx, kinds); err != nil {
		return fmt.Errorf("back up the objects: %w; no object was written", err)
	}
	fmt.Fprintln(s.Progress, "backed up to", s.backup) // now, in case the run is killed
	if err := s.retireInTurn(ctx); err != nil {
		return err
	}
	before := *s
	*s = standing{run: s.run, backup: s.backup}
	if err := s.examine(ctx); err != nil {
		return err
	}
	s.carryOver(&before, kinds)
	return nil
}

// migrate retires one version of each kind. What it finds takes a kind out of the rest of the run.
func (s *standing) migrate(ctx context.Context, turn int, dryRun bool) error {
	byVersion := map[string][]*kind{}
	for _, k := range s.retirable() {
		if turns := k.turns(); turn < len(turns) {
			byVersion[turns[turn]] = append(byVersion[turns[turn]], k)
		}
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		retirable := s.retirable()
		kinds := xslices.Filter(byVersion[version], func(k *kind) bool { return slices.Contains(retirable, k) })
		if len(kinds) == 0 { // no names would mean every CRD
			continue
		}
		options := s.retiring(version, kinds)
		options.DryRun = dryRun
		found, err := s.call(ctx, storage.Safeguards.Migrate, options)
		for _, f := range found {
			s.add(s.withRemedy(f, version))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// carryOver keeps what only a write can find, and notes what the run has done.
func (s *standing) carryOver(before *standing, written []*kind) {
	s.add(slices.Concat(before.warnings, before.blockers)...)
	for _, old := range before.kinds {
		k := xslices.Find(s.kinds, func(k *kind) bool { return k.name == old.name })
		if k == nil {
			continue
		}
		k.blockers = append(k.blockers, old.blockers...)
		for _, version := range old.toRetire() {
			switch {
			case !slices.Contains(written, old):
			case len(k.pending[version]) == 0:
				k.retired = append(k.retired, version)
			case len(k.blockers)+len(s.blockers) == 0: // something still writes through it
				k.blockers = append(k.blockers, k.pending[version]...)
			}
		}
	}
}

// awaitServers keeps an API server that has not yet seen the storage version from storing an object in the old one.
func (s *standing) awaitServers(ctx context.Context, kinds []*kind) error {
	wait := unsettled(kinds, s.Settle, time.Now())
	if wait <= 0 {
		return nil
	}
	fmt.Fprintf(s.Progress, "waiting %s, so that every API server has seen the CRDs' last change\n",
		wait.Round(time.Second))
	select {
	case <-ctx.Done():
		return errors.New("interrupted; no object was written")
	case <-time.After(wait):
		return nil
	}
}

// unsettled is never more than settle, whatever the two clocks say.
func unsettled(kinds []*kind, settle time.Duration, now time.Time) (wait time.Duration) {
	for _, k := range kinds {
		switch {
		case len(k.stored) < 2:
		case k.changed.IsZero():
			return settle
		default:
			wait = max(wait, settle-max(0, now.Sub(k.changed)))
		}
	}
	return wait
}
