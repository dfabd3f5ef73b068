package storage

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// planInstalled plans the installed CRD by its own stamps, and notes whether the release converts differently.
func (k *kind) planInstalled() {
	isKept := func(v string) bool { return crd.Version(k.installed, v) != nil }
	kept := slices.DeleteFunc(slices.Clone(k.planned.Versions()), func(v string) bool { return !isKept(v) })
	if len(kept) < 2 {
		return
	}
	k.changesConversion = crd.UsesWebhook(k.installed) != crd.UsesWebhook(k.release)
	project, err := migration.FromDefinitions([]*definition{k.installed}, "")
	if err != nil { // so nothing says that the rules are the same
		k.changesConversion = true
		return
	}
	k.current = &kind{installed: k.installed, release: k.installed, planned: resource.New(project.Kinds[0])}
	differs := func(old conversion.Hop) bool {
		return slices.Contains(kept, old.From) && slices.Contains(kept, old.To) &&
			!reflect.DeepEqual(k.planned.Hops(old.From, old.To), []conversion.Hop{old})
	}
	if k.current.planned.Rules != k.planned.Rules && slices.ContainsFunc(k.current.planned.Plan.Hops, differs) {
		k.changesConversion = true
	}
}

// unserved examines the values that an object's records hold for the versions that cannot be listed.
func (u *upgrade) unserved(o *object) (found finding.List) {
	for _, v := range u.installed.Spec.Versions {
		if v.Served || u.next[v.Name] == nil || v.Name == u.retire || !u.changesVersion(v.Name) ||
			len(u.savedFor(o, v.Name)) == 0 {
			continue
		}
		shown, ok := u.showUnserved(o, v.Name)
		if !ok {
			found = append(found, finding.NotValidated.Atf(u.in(o, ""),
				"its annotation holds values for %s, which is not served, so convgen cannot tell whether "+
					"the --crds keep them; serve that version, and run again", v.Name))
			continue
		}
		found = slices.Concat(found, u.prunedOfSaved(shown, u.next[v.Name].read(shown)), u.reconverted(shown))
	}
	return found
}

func (u *upgrade) showUnserved(o *object, version string) (shown *object, ok bool) {
	if u.current == nil {
		return nil, false
	}
	shown, err := u.current.convert(o, version)
	return shown, err == nil
}

// reconverted holds what the cluster shows of an object in each version against what the release's
// conversion would make of the others. Only that tells of a changed rule, or of a webhook that goes.
func (u *upgrade) reconverted(o *object) (found finding.List) {
	if !u.changesConversion || len(u.hooks()) > 0 {
		return nil
	}
	for _, text := range u.shown[o.GetUID()] {
		other := &object{}
		if other.UnmarshalJSON(text) == nil && other.GetGeneration() == o.GetGeneration() {
			found = slices.Concat(found, u.notShown(o, other), u.notShown(other, o))
		}
	}
	slim := &object{Object: maps.Clone(o.Object)}
	if metadata, ok := o.Object["metadata"].(map[string]any); ok {
		slim.Object["metadata"] = maps.Clone(metadata)
		slim.SetManagedFields(nil)
	}
	text, _ := slim.MarshalJSON() // it was decoded from JSON
	u.shown[o.GetUID()] = append(u.shown[o.GetUID()], text)
	return found
}

// notShown finds the values that a version shows today and has a place for, but would not get from the stored object.
func (u *upgrade) notShown(stored, shown *object) (found finding.List) {
	from, to := versionOf(stored.GetAPIVersion()), versionOf(shown.GetAPIVersion())
	v := crd.Version(u.release, to)
	isUsed := v.Served || v.Storage
	if !u.isStored(from) || from == to || to == u.retire && !v.Storage {
		return nil
	}
	converted, cause := u.next[from].read(stored), "the --crds have no conversion webhook"
	if crd.UsesWebhook(u.release) {
		var err error
		converted, err = u.convert(converted, to)
		if err != nil {
			return nil // conversionFindings has it
		}
		cause = "the --crds convert by other rules"
	}
	placed, later := u.view(u.next[to].read(shown)), u.view(u.next[to].read(converted))
	for _, n := range u.view(shown).nodes {
		if n.isValue() && placed.has(n) && !later.has(n) && (isUsed || u.isSaved(shown, n.path.String())) {
			found = append(found, finding.ValuePruned.At(u.in(shown, n.path.String()),
				fmt.Sprintf("%s, so %s would no longer show this value of an object stored as %s", cause, to, from),
				"do not install them, or if they only lack the stamped rules, give the provider's --config"))
		}
	}
	return found
}
