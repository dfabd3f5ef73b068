package storage

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"

	"github.com/convgen/convgen/internal/format/record"
)

// An older version's values and managedFields reach the storage version through the records of each version
// on the way. So one of those can be retired only when nothing is left of the versions before it.

// olderThan returns the versions that convert to the storage version by way of this one, the oldest first.
func (k *kind) olderThan(version string) []string {
	versions := k.planned.Versions()
	if at := slices.Index(versions, version); at > 0 && at < slices.Index(versions, k.storage) {
		return versions[:at]
	}
	return nil
}

// refusalBetween says why the CRD forbids retiring a version that lies between two others, or returns nil.
func (k *kind) refusalBetween(before, after string) error {
	older := k.olderThan(k.retire)
	if len(older) == 0 {
		return fmt.Errorf("conversions between %s and %s need the records of %s; "+
			"retire it once a release has removed the newer versions, or stores one of them", before, after, k.retire)
	}
	if len(k.hooks()) > 0 { // the older ones cannot be retired either, and knowsConversion says why
		return nil
	}
	for _, version := range older {
		if k.isStored(version) || !apihelpers.IsCRDConditionTrue(k.installed, retiredCondition(version)) {
			return fmt.Errorf("conversions between %s and %s need the records of %s; first %s",
				version, k.storage, k.retire, runRetire(version))
		}
	}
	return nil
}

// checkOlder fails for an object that still names an older version. The CRD's condition cannot
// rule that out: a retired version is served, and a client may have written through it since.
func (k *kind) checkOlder(o *object) error {
	for _, version := range k.olderThan(k.retire) {
		records := record.Parse(o.GetAnnotations()[record.Key])
		if _, isRecorded := records.Retire(version); isRecorded || len(retiredEntries(k, o, version, "")) > 0 {
			return fmt.Errorf("%s was written through %s, whose conversions need the records of %s; first %s again",
				nameOf(o), version, k.retire, runRetire(version))
		}
	}
	return nil
}
