// Package upjet plugs convgen into a provider that upjet generates: the lock into
// its config, and the conversions into its ConvertTo and ConvertFrom.
package upjet

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/support/nearest"
)

// ApplyLock gives each bumped resource its new version, and keeps the old one as
// the bump's phase says: stored and served, served and deprecated, or gone. A
// deprecation that the provider has set stays. Pass the text of convgen.lock, and
// call it after ConfigureResources, with one scope's config or both. A second call
// changes nothing.
func ApplyLock(lockText []byte, providers ...*config.Provider) error {
	locked, err := lock.Parse(lock.DefaultFile, lockText)
	if err != nil {
		return err
	}
	history := locked.ByKind()
	var errs []error
	for _, provider := range withoutNil(providers...) {
		resources := map[string]*config.Resource{}
		for _, resource := range provider.Resources {
			resources[resource.Kind+"."+groupOf(resource, provider)] = resource
		}
		for _, kind := range slices.Sorted(maps.Keys(history)) {
			switch entries := history[kind]; {
			case resources[kind] != nil:
				errs = append(errs, applyEntries(resources[kind], entries))
			case isInScope(kind, provider):
				errs = append(errs, entries[0].At.Errorf("upjet's config has no kind %q%s; "+
					"call ApplyLock after ConfigureResources, or remove this entry",
					kind, nearest.Hint(kind, slices.Collect(maps.Keys(resources)))))
			}
		}
	}
	return errors.Join(errs...)
}

func withoutNil(providers ...*config.Provider) []*config.Provider {
	return slices.DeleteFunc(slices.Clone(providers), func(p *config.Provider) bool { return p == nil })
}

func groupOf(resource *config.Resource, provider *config.Provider) string {
	if resource.ShortGroup == "" {
		return provider.RootGroup
	}
	return strings.ToLower(resource.ShortGroup) + "." + provider.RootGroup
}

// isInScope is true for Kind.root and Kind.short.root. The other scope's root
// may be m.root, which gives one label more.
func isInScope(kind string, provider *config.Provider) bool {
	head, ok := strings.CutSuffix(kind, "."+provider.RootGroup)
	return ok && strings.Count(head, ".") <= 1 && !strings.HasSuffix(head, ".m")
}

func applyEntries(resource *config.Resource, entries []lock.Entry) error {
	first, last := entries[0], entries[len(entries)-1]
	hasOld := slices.Contains(resource.PreviousVersions, last.From)
	if resource.Version == last.To && hasOld != (last.Phase == lock.Removed) {
		return nil
	}
	if resource.Version != first.From {
		return first.At.Errorf("the lock bumps %s from %s, and upjet's config has it at %s; "+
			"leave its Version at %[2]s, since the lock sets the later ones", first.Kind, first.From, resource.Version)
	}
	// upjet would store the newest version at once, which blocks a rollback.
	storage, hub, served := resource.CRDStorageVersion(), resource.CRDHubVersion(), resource.GetServedVersions()
	explicitlyServed := resource.HasExplicitServedVersions()
	// Resources may share the slice, and some list their own version in it.
	previous := slices.Clone(resource.PreviousVersions)
	previous = slices.DeleteFunc(previous, func(name string) bool { return name == first.From })
	var leaving []string
	for _, entry := range entries {
		previous, served = append(previous, entry.From), append(served, entry.To)
		if entry.Phase != lock.Served {
			storage = entry.To
		}
		if entry.Phase == lock.Removed {
			isGone := func(name string) bool { return name != entry.To } // all that are there so far came before it
			previous, served = slices.DeleteFunc(previous, isGone), slices.DeleteFunc(served, isGone)
		}
		if entry.Phase == lock.Stored {
			leaving = slices.Clone(previous)
		}
	}
	resource.Version, resource.PreviousVersions = last.To, previous
	resource.SetCRDStorageVersion(storage)
	if hub == first.From || !slices.Contains(previous, hub) {
		resource.SetCRDHubVersion(last.To)
	}
	if resource.ControllerReconcileVersion != "" { //nolint:staticcheck // a provider that still sets it must follow
		resource.ControllerReconcileVersion = last.To //nolint:staticcheck // as above
	}
	if explicitlyServed {
		if err := resource.SetServedVersions(served); err != nil {
			return err
		}
	}
	return deprecate(resource, leaving, storage)
}
