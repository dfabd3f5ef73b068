package upgrade

import (
	"context"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// olderThan returns the versions that storage wants retired before this one, the oldest first.
func (k *kind) olderThan(version string) []string {
	if !k.now.precedes(version, k.now.storage) {
		return nil
	}
	return k.now.all[:slices.Index(k.now.all, version)]
}

// liesBetween is true of a version whose records another one needs, and that one is not leaving before it.
func (k *kind) liesBetween(version string, isInstalled bool) bool {
	if !k.now.precedes(version, k.now.storage) {
		return version != k.now.all[0] && version != k.now.newest()
	}
	leaving := k.leaving(isInstalled)
	return slices.ContainsFunc(k.olderThan(version), func(v string) bool { return !slices.Contains(leaving, v) })
}

// turns returns what --apply retires, in order. An older version has a turn even
// if no finding names it, since the objects may still have its records.
func (k *kind) turns() (versions []string) {
	if k.hasHook { // and so no objects: there is only status.storedVersions to trim
		return []string{""}
	}
	for _, version := range k.toRetire() {
		versions = slices.Concat(versions, k.olderThan(version), []string{version})
	}
	return xslices.Unique(versions)
}

// retireInTurn takes the first turn as rehearsed. A later one can be rehearsed only once the one before is done.
func (s *standing) retireInTurn(ctx context.Context) error {
	for turn := 0; slices.ContainsFunc(s.retirable(), func(k *kind) bool { return turn < len(k.turns()) }); turn++ {
		if turn > 0 {
			if err := s.migrate(ctx, turn, true); err != nil {
				return err
			}
		}
		if err := s.migrate(ctx, turn, false); err != nil {
			return err
		}
	}
	return nil
}

// retireUpTo is the command that retires a version after those that must go first. Added flags are for the last alone.
func (sh Shell) retireUpTo(k *kind, version string) string {
	versions := slices.Concat(k.olderThan(version), []string{version})
	return strings.Join(xslices.Map(versions, func(v string) string { return sh.retire(k, v) }), " && ")
}
