package storage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// lingeringFindings names the spec values that an apply failed to remove: no manifest has them, and no manager owns
// them. It looks through the manifests' versions, and then through the newest, which the provider reconciles.
func lingeringFindings(k *kind, o *object, wanted []*object) (findings finding.List) {
	cannotTell := func(cause string) finding.List {
		return append(findings, finding.ValueLingers.At(k.in(o, ""), "cannot tell whether a value lingers: "+cause,
			"compare it with its manifest yourself"))
	}
	entries, err := readEntries(o)
	if err != nil || !slices.ContainsFunc(entries, entry.applied) {
		return nil // only server-side apply leaves a value behind, and a bad entry has its own finding
	}
	served := servedVersions(k.installed)
	known := xslices.Filter(k.planned.Versions(), func(v string) bool { return slices.Contains(served, v) })
	versions := xslices.SortedSet(xslices.Map(wanted, func(m *object) string { return versionOf(m.GetAPIVersion()) }))
	for _, version := range versions {
		if !slices.Contains(known, version) {
			return cannotTell("its manifest is at " + version + ", which is not served or not in the plan")
		}
	}
	for _, e := range entries {
		if version := versionOf(e.APIVersion); e.ownsSpec() && !slices.Contains(k.planned.Versions(), version) {
			return cannotTell("its manager " + e.Manager + " is at " + version + ", which is not in the plan")
		}
	}
	if len(k.hooks()) > 0 {
		return cannotTell("only the provider has its hook")
	}
	if newest := known[len(known)-1]; !slices.Contains(versions, newest) {
		versions = append(versions, newest)
	}
	for _, version := range versions {
		if o, err = k.convert(o, version); err != nil {
			return cannotTell(err.Error())
		}
		claims, err := k.claimsOn(o, entries, wanted)
		if err != nil {
			return cannotTell(err.Error())
		}
		values, outermost := claims.unclaimed(k.view(o))
		next := afterRemoval(o, outermost)
		if len(outermost) > 0 {
			if err := k.keepsOwned(o, next, entries); err != nil {
				return cannotTell(err.Error())
			}
		}
		remedy := "unless mutating admission has set it, remove it with: " + k.removalCommand(o, outermost)
		for _, n := range values {
			findings = append(findings, finding.ValueLingers.At(k.in(o, n.path.String()),
				"it lingers in "+version+": no manifest has it, and no manager owns it", remedy))
		}
		o = next
	}
	return findings
}

// keepsOwned fails if a removal takes along a manager's value in another version, as a winner does the one that lost.
func (k *kind) keepsOwned(before, after *object, entries []entry) error {
	for _, e := range xslices.Filter(entries, entry.ownsSpec) {
		was, errWas := k.convert(before, versionOf(e.APIVersion))
		is, errIs := k.convert(after, versionOf(e.APIVersion))
		if err := errors.Join(errWas, errIs); err != nil {
			return err
		}
		left := k.view(is).byField()
		for _, n := range k.view(was).nodes {
			if n.isValue() && e.fields.Has(n.field) && left[n.field.String()] == nil {
				return fmt.Errorf("removing what no manager owns would take %s from %s", n.path.String(), e.Manager)
			}
		}
	}
	return nil
}

// afterRemoval returns the object as the command leaves it.
func afterRemoval(o *object, fields []*node) *object {
	if len(fields) == 0 {
		return o
	}
	gone := map[string]bool{}
	for _, n := range fields {
		gone[n.path.String()] = true
	}
	next := &object{Object: copyWithout(fieldpath.Path{}, o.Object, gone).(map[string]any)}
	next.SetGeneration(o.GetGeneration() + 1)
	return next
}
