package storage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
)

func examine(k *kind, o *object) finding.List {
	findings := managerFindings(k, o)
	if len(k.hooks()) == 0 {
		findings = append(findings, conversionFindings(k, o)...)
	}
	for _, version := range k.leaving() {
		remedy := "switch that manager to another version, and then " + runRetire(version)
		findings = append(findings, retiredEntries(k, o, version, remedy)...)
		if values := k.savedFor(o, version); len(values) > 0 && versionOf(o.GetAPIVersion()) != version {
			findings = append(findings, discardFinding(k, o, version, values))
		}
	}
	return findings
}

func conversionFindings(k *kind, o *object) (findings finding.List) {
	failure := func(version string, err error) finding.List {
		return append(findings, finding.NotConvertible.Atf(k.in(o, ""),
			"would not convert to %s: %s; fix it first, or no list of the kind will work", version, err))
	}
	for _, hop := range k.hops() {
		older, err := k.convert(o, hop.From)
		if err != nil {
			return failure(hop.From, err)
		}
		newer, err := k.convert(older, hop.To)
		if err != nil {
			return failure(hop.To, err)
		}
		enforced, err := moveFindings(k, hop, older, newer)
		if err != nil {
			return failure(hop.To, err)
		}
		findings = slices.Concat(findings, enforced, ruleFindings(k, hop, older, newer))
	}
	return findings
}

func managerFindings(k *kind, o *object) (findings finding.List) {
	entries, err := readEntries(o)
	if err != nil {
		place := k.in(o, "metadata.managedFields")
		return finding.List{finding.BadManagedFields.At(place, err.Error(), "remove that entry")}
	}
	var managers []string
	versions := map[string]bool{}
	for _, e := range entries {
		if e.ownsSpec() {
			managers = append(managers, fmt.Sprintf("%s (%s)", e.Manager, versionOf(e.APIVersion)))
			versions[e.APIVersion] = true
		}
		if e.fields.Has(recordsField) && e.Manager != claimManager && e.Manager != fieldManager {
			place := k.in(o, `metadata.annotations["`+record.Key+`"]`)
			findings = append(findings, finding.AnnotationOwned.At(place,
				e.Manager+" owns convgen's annotation, so it can bring back stale values",
				"take the annotation out of that manager's manifests"))
		}
	}
	if len(versions) > 1 {
		findings = append(findings, finding.MixedManagers.At(k.in(o, "spec"),
			"its managers use different versions, so an apply may fail to remove a field: "+
				strings.Join(managers, ", "),
			"switch them to one version, and then run convgen storage migrate --retire on the other"))
	}
	return findings
}

func retiredEntries(k *kind, o *object, version, remedy string) finding.List {
	var managers []string
	for _, e := range o.GetManagedFields() {
		if e.APIVersion == k.apiVersion(version) && !slices.Contains(managers, e.Manager) {
			managers = append(managers, e.Manager)
		}
	}
	if managers == nil {
		return nil
	}
	return finding.List{finding.RetiredManager.Atf(k.in(o, "metadata.managedFields"),
		"an entry at %s blocks server-side apply once that version is gone: %s; %s",
		version, strings.Join(managers, ", "), remedy)}
}
