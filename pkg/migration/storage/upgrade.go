package storage

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// upgrade finds what the next release does to a kind's stored objects. The API server reads an object by the
// schema of the version that it is stored in, and then converts it. It validates in the version of the request.
type upgrade struct {
	*kind
	// old and next are by version. Both are nil if the release changes nothing.
	old, next map[string]*judge
	// saved has the paths that each object keeps only in its records.
	saved map[types.UID][]string
	// shown has each object as JSON, in the versions that were listed so far, if the conversion changes.
	shown map[types.UID][][]byte
	// seen keeps an object that may be stored in several versions from having each finding several times.
	seen map[finding.Finding]bool
}

func newUpgrade(k *kind, hasRelease bool) (u *upgrade, err error) {
	u = &upgrade{
		kind: k, saved: map[types.UID][]string{}, shown: map[types.UID][][]byte{}, seen: map[finding.Finding]bool{},
	}
	if !hasRelease || !slices.ContainsFunc(k.planned.Versions(), k.changesVersion) {
		return u, nil
	}
	u.old, err = newJudges(k.installed)
	if err != nil {
		return nil, err
	}
	u.next, err = newJudges(k.release)
	if err != nil {
		return nil, fmt.Errorf("in the --crds: %w", err)
	}
	return u, nil
}

// concerns reports whether the objects have to be examined as a version shows them.
func (u *upgrade) concerns(version string) bool {
	return u.next[version] != nil &&
		(u.isStored(version) || u.changesConversion || len(u.saved) > 0 && u.changesVersion(version))
}

// examine takes an object from the cluster, first at the storage version.
func (u *upgrade) examine(o *object) (found finding.List) {
	version := versionOf(o.GetAPIVersion())
	if u.next[version] == nil {
		return nil
	}
	if version == u.storage {
		for _, other := range u.planned.Versions() {
			if paths := pathsOf(u.savedFor(o, other)); len(paths) > 0 {
				u.saved[o.GetUID()] = append(u.saved[o.GetUID()], paths...)
			}
		}
	}
	read := u.next[version].read(o)
	if u.isStored(version) {
		found = slices.Concat(u.pruned(o, read), u.defaulted(o, read), u.inEachVersion(o, read))
	} else {
		found = u.prunedOfSaved(o, read)
	}
	found = append(found, u.reconverted(o)...)
	if version == u.storage {
		found = append(found, u.unserved(o)...)
	}
	return slices.DeleteFunc(found, func(f finding.Finding) bool {
		repeated := u.seen[f]
		u.seen[f] = true
		return repeated
	})
}

// isSaved is true of a value that only a record holds. The conversion keeps any other that a version stops showing.
func (u *upgrade) isSaved(o *object, path string) bool {
	return slices.ContainsFunc(u.saved[o.GetUID()], func(saved string) bool {
		return fieldpath.Within(path, saved) || fieldpath.Within(saved, path)
	})
}

func (u *upgrade) prunedOfSaved(o, read *object) finding.List {
	return slices.DeleteFunc(u.pruned(o, read), func(f finding.Finding) bool { return !u.isSaved(o, f.Path) })
}

// pruned compares an object with what the next release reads in its place.
func (u *upgrade) pruned(o, read *object) (found finding.List) {
	version := versionOf(o.GetAPIVersion())
	for _, n := range u.view(o).without(u.view(read)) {
		path := n.path.String()
		if path == "spec.managementPolicy" && u.dropsSinglePolicy() { // policyFindings knows what its values mean
			continue
		}
		f := finding.ValuePruned.At(u.in(o, path),
			"the --crds have no place for this in "+version+", so the API server would drop the value",
			"move the value or remove it before you install them")
		switch {
		case n.path.StartsWith(statusField):
			f = f.AsWarning()
			f.Remedy = "see that nothing reads it"
		case n.isDefault(): // it cannot be removed
			f = f.AsWarning()
			f.Remedy = "it is the default, so see what the next release does in its place"
		}
		found = append(found, f)
	}
	return found
}

// inEachVersion tries the object in each version that clients can write it through, or that stores it.
func (u *upgrade) inEachVersion(o, read *object) (found finding.List) {
	stored := versionOf(o.GetAPIVersion())
	for _, version := range u.planned.Versions() {
		v := crd.Version(u.release, version)
		isSame := !u.changesVersion(version) && !u.changesVersion(stored)
		if isSame || !v.Served && !v.Storage || version == u.retire || version != stored && len(u.hooks()) > 0 {
			continue
		}
		// Where the object may be stored in this version too, it is examined as the cluster shows it.
		if version != stored && u.isStored(version) && serves(u.installed, version) && !u.changesVersion(stored) {
			continue
		}
		converted, err := u.convert(read, version)
		if err != nil {
			continue // conversionFindings has it
		}
		if v.Served {
			found = append(found, u.rejected(o, converted)...)
		}
		if version != stored {
			found = append(found, u.defaultedThrough(o, converted)...)
		}
	}
	return found
}

// follow returns the path that a value has in another version.
func (k *kind) follow(text, from, to string) string {
	path, err := fieldpath.Parse(text)
	if err != nil || from == to {
		return text
	}
	return k.planned.Trip(path, from, to).To.String()
}
