package bump

import (
	"errors"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/pkg/immutable"
)

// kindBump is a version to add to a CRD.
type kindBump struct {
	lock.Entry
	crd *crd.CRD
	// old is the schema of the version From.
	old *schema.Node
}

// decideKind returns nil if the kind has nothing to remove.
func decideKind(
	c *crd.CRD, history []lock.Entry, known *declared.Fields, ordering crd.Ordering, options Options,
) (*kindBump, error) {
	if !options.TrustDescriptions && history == nil && !known.Names(c.KindName()) {
		return nil, nil
	}
	definition, err := c.Decode()
	if err != nil {
		return nil, err
	}
	newest := crd.Version(definition, c.Versions[len(c.Versions)-1])
	root, err := schema.FromVersion(newest)
	var inferred []string
	if err == nil && options.TrustDescriptions {
		inferred, err = immutable.FromDescriptions(newest)
	}
	if err != nil {
		return nil, c.Errorf("%s: %w", c.Name, err)
	}
	b := &kindBump{Entry: lock.Entry{Kind: c.KindName(), From: newest.Name}, crd: c, old: root}
	b.Removed, b.Inferred = removable(known, b.Kind, root, inferred)
	if history != nil {
		last := history[len(history)-1]
		if err := checkLockedPaths(history, root); err != nil {
			return nil, err
		}
		if !slices.Contains(c.Versions, last.To) {
			return nil, last.At.Errorf("the lock has %s at %s, and its CRD lacks that version; "+
				"generate the CRDs with upjet.ApplyLock and convgen prune, or remove this entry", b.Kind, last.To)
		}
	}
	if b.Removed == nil {
		return nil, nil
	}
	b.To, err = targetVersion(c, options.To, ordering)
	return b, err
}

// loadImmutable also checks that the lock names only known kinds.
func loadImmutable(file, configFile string, locked *lock.Lock, known []string) (*declared.Fields, error) {
	fields, err := declared.Load(file, configFile, known)
	for _, entry := range locked.Entries() {
		if !slices.Contains(known, entry.Kind) {
			err = errors.Join(err, entry.At.Errorf("there is no kind %q%s; if it is gone, remove this entry",
				entry.Kind, nearest.Hint(entry.Kind, known)))
		}
	}
	return fields, err
}

// checkLockedPaths goes by forProvider, which keeps what leaves initProvider.
func checkLockedPaths(history []lock.Entry, root *schema.Node) error {
	var errs []error
	parameters := root.At(observed.ForProvider)
	for _, entry := range history {
		for i, path := range entry.Paths() {
			if text := entry.Removed[i]; parameters.At(path) == nil {
				errs = append(errs, entry.Where[text].Errorf("%s has no field %s%s; if it is gone, remove this line",
					entry.Kind, text, declared.NearestField(text, parameters)))
			}
		}
	}
	return errors.Join(errs...)
}
