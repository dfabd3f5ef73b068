package migration

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
)

// ChangesSince compares a project with an earlier release, whose CRDs are at the
// path base or else at that git revision. What changes within a version that
// users already have is breaking. For a new version it lists the changes from
// its neighbour. As with [Open], a kind that has not changed is not planned.
func ChangesSince(base string, sources Sources) ([]Change, error) {
	changes, err := CompareRelease(base, sources)
	return xslices.Map(changes, func(c ReleaseChange) Change { return c.Change }), err
}

// CompareRelease is [ChangesSince] with the witnesses.
func CompareRelease(base string, sources Sources) ([]ReleaseChange, error) {
	var releases crd.Releases
	catalog, err := read(sources, releases.Load)
	if err != nil {
		return nil, err
	}
	earlier, err := releases.LoadEarlier(base, sources.CRDs...)
	if err != nil {
		return nil, err
	}
	before := map[string]*crd.CRD{}
	for _, c := range earlier {
		before[c.Name] = c
	}
	differs := func(c *crd.CRD) bool { return before[c.Name] == nil || !c.HasSpecOf(before[c.Name]) }
	changed, err := catalog.plan(differs)
	if err != nil {
		return nil, err
	}
	found, err := parallel.Map(changed, func(k *Kind) ([]ReleaseChange, error) {
		return k.changesSince(before[k.CRDName()])
	})
	changes := slices.Concat(found...)
	for _, entry := range catalog.entries {
		delete(before, entry.Name)
	}
	for name, c := range before {
		removed := Change{CRD: name, Change: CRDRemoved, Breaking: true}
		changes = append(changes, ReleaseChange{Change: removed, Kind: c.KindName()})
	}
	slices.SortStableFunc(changes, func(a, b ReleaseChange) int { return strings.Compare(a.CRD, b.CRD) })
	return changes, err
}

func (k *Kind) changesSince(earlier *crd.CRD) ([]ReleaseChange, error) {
	if earlier == nil {
		return []ReleaseChange{{Change: Change{CRD: k.CRDName(), Change: CRDAdded}, Kind: k.Name()}}, nil
	}
	old, err := earlier.Decode()
	if err != nil {
		return nil, err
	}
	current, err := k.crd.Decode()
	if err != nil {
		return nil, err
	}
	changes := withoutWitnesses(slices.Concat(changedDefinition(old, current), changedStorage(old, current))...)
	changes = append(changes, undecoded(earlier, k.crd)...)
	for _, name := range earlier.Versions {
		found, err := changedVersion(old, crd.Version(old, name), crd.Version(current, name))
		if err != nil {
			return nil, k.crd.Errorf("%s, here or at %s: %w", k.CRDName(), earlier.Position, err)
		}
		changes = append(changes, found...)
	}
	for _, name := range k.crd.Versions {
		if was := crd.Version(old, name); was == nil || !was.Served && crd.Version(current, name).Served {
			warning := crd.WarningIfBetween(name, k.crd.Versions, earlier.Versions)
			changes = append(changes, withoutWitnesses(Change{To: name, Change: VersionAdded, Warning: warning})...)
		}
	}
	needsWebhook := crd.UsesWebhook(old) || storesLess(old, current)
	changes = append(changes, withoutWitnesses(k.newSince(earlier, needsWebhook)...)...)
	for i := range changes {
		changes[i].CRD, changes[i].Kind = k.CRDName(), k.Name()
	}
	return changes, nil
}

// newSince returns the changes between versions that the earlier release did not have.
func (k *Kind) newSince(earlier *crd.CRD, needsWebhook bool) (changes []Change) {
	isNew := func(version string) bool { return version != "" && !slices.Contains(earlier.Versions, version) }
	hasNewVersion := slices.ContainsFunc(k.crd.Versions, isNew)
	for _, c := range k.Changes {
		c.Breaking = c.Change == NoWebhook && needsWebhook
		if c.Breaking || isNew(c.From) || isNew(c.To) || c.Change == NoWebhook && hasNewVersion {
			changes = append(changes, c)
		}
	}
	return changes
}

// storesLess is true if objects are now stored in a version that cannot hold all that the former one could.
func storesLess(old, current *definition) bool {
	was, is := crd.Version(old, crd.StorageVersion(old)), crd.Version(current, crd.StorageVersion(current))
	if was == nil || is == nil || was.Name == is.Name {
		return false
	}
	before, _ := schema.FromVersion(was) // the comparison of each version has reported any error
	after, _ := schema.FromVersion(is)
	return !after.Covers(before)
}

func changedStorage(old, current *definition) []Change {
	change := Change{From: crd.StorageVersion(old), To: crd.StorageVersion(current), Change: StorageChanged}
	if change.From == change.To {
		return nil
	}
	if slices.Contains(current.Spec.Names.Categories, "composite") {
		change.Detail = "Compositions must name " + change.To + " from now on"
	}
	if crd.Version(old, change.To) == nil {
		change.Warning = "the release before cannot read a version that this one adds and stores, " +
			"which blocks a rollback; serve it for one release first"
	}
	return []Change{change}
}
