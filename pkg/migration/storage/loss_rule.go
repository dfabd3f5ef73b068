package storage

import (
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
)

// withoutSpellings takes the entries that an object has for a version. It returns them at that version's paths,
// and without those that a rule only spells in another way. If the plan cannot tell, it returns all as they are.
func (k *kind) withoutSpellings(o *object, version string, entries []record.Entry) []record.Entry {
	versions, own := k.planned.Versions(), versionOf(o.GetAPIVersion())
	if len(entries) == 0 || version == own || !slices.Contains(versions, version) || !slices.Contains(versions, own) {
		return entries
	}
	hops := k.planned.Hops(version, own)
	hop, neighbour := hops[0], hops[0].To
	if hop.From != version {
		hop, neighbour = hops[len(hops)-1], hops[len(hops)-1].From
	}
	isOfAnotherPlan := func(entry record.Entry) bool {
		isIts := func(s conversion.Step) bool { return s.Via != nil && s.Via.Name == entry.Via }
		return entry.Via != "" && !slices.ContainsFunc(hop.Steps, isIts)
	}
	if !route.HasVia(hop) || slices.ContainsFunc(entries, isOfAnotherPlan) {
		return entries
	}
	// A stored record may predate edits, so this makes a fresh one.
	shown, err := k.planned.Convert(treeOf(o), version)
	if err != nil {
		return entries
	}
	_, losses, err := k.planned.ConvertWithLosses(shown, neighbour)
	if err != nil {
		return entries
	}
	return xslices.Map(losses, func(loss route.Loss) record.Entry {
		return record.Entry{Mark: loss.Mark, Path: loss.Path.String(), Value: loss.Value}
	})
}

// ruleFindings finds the settings that a rule cannot carry through a hop, so that the provider does not see them.
func ruleFindings(k *kind, hop conversion.Hop, older, newer *object) (findings finding.List) {
	if !route.HasVia(hop) || slices.Contains(k.leaving(), hop.From) { // discardFinding has those
		return nil
	}
	for _, loss := range route.Losses(hop, treeOf(older), treeOf(newer)) {
		if !loss.ByRule || !loss.IsSetting() {
			continue
		}
		f := loss.Finding(hop.To)
		f.Place, f.Remedy = k.in(older, f.Path), "write a value that the rule can carry, or set the field through "+hop.To
		if loss.Inexact {
			f.Severity, f.Remedy = finding.Warning, "see that the object means the same in "+hop.To
		}
		findings = append(findings, f)
	}
	return findings
}
