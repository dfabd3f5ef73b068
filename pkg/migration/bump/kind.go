package bump

import (
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/immutable"
)

var (
	forPath  = fieldpath.Path{{Name: "spec"}, {Name: "forProvider"}}
	initPath = fieldpath.Path{{Name: "spec"}, {Name: "initProvider"}}
)

// kindBump is a version to add to a CRD.
type kindBump struct {
	lock.Entry
	crd        *crd.CRD
	definition *apiextensionsv1.CustomResourceDefinition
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
	if err != nil {
		return nil, c.Errorf("%s: %w", c.Name, err)
	}
	var inferred []string
	if options.TrustDescriptions {
		if inferred, err = immutable.FromDescriptions(newest); err != nil {
			return nil, c.Errorf("%s: %w", c.Name, err)
		}
	}
	b := &kindBump{Entry: lock.Entry{Kind: c.KindName(), From: newest.Name}, crd: c, definition: definition}
	b.Removed, b.Inferred = removable(known, b.Kind, root, inferred)
	if history != nil {
		last := history[len(history)-1]
		if err := checkLockedPaths(history, root); err != nil {
			return nil, err
		}
		if !slices.Contains(c.Versions, last.To) {
			return nil, last.At.Errorf("the lock has %s at %s, and its CRD lacks that version; generate the CRDs with upjet.ApplyLock and convgen prune, or remove this entry", b.Kind, last.To)
		}
	}
	if b.Removed == nil {
		return nil, nil
	}
	b.To, err = targetVersion(c, options.To, ordering)
	return b, err
}

func checkLockedKinds(locked *lock.Lock, known []string) error {
	var faults []error
	for _, entry := range locked.Entries() {
		if !slices.Contains(known, entry.Kind) {
			faults = append(faults, entry.At.Errorf("there is no kind %q%s; if it is gone, remove this entry", entry.Kind, nearest.Hint(entry.Kind, known)))
		}
	}
	return errors.Join(faults...)
}

// checkLockedPaths goes by forProvider, which keeps what leaves initProvider.
func checkLockedPaths(history []lock.Entry, root *schema.Node) error {
	var faults []error
	parameters := root.At(forPath)
	for _, entry := range history {
		for i, path := range entry.Paths() {
			if text := entry.Removed[i]; parameters.At(path) == nil {
				faults = append(faults, entry.Where[text].Errorf("%s has no field %s%s; if it is gone, remove this line", entry.Kind, text, declared.NearestField(text, parameters)))
			}
		}
	}
	return errors.Join(faults...)
}
