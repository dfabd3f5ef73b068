package storage

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// request is what admission rules tell apart, but for the version.
type request struct {
	operation         admission.Operation
	subresource, name string
}

// requests returns one of each sort that the kind gets, with each name that the rules single out, and with none.
func (t target) requests(matches ...admissionv1.MatchResources) (all []request) {
	names := []string{""}
	for _, match := range matches {
		for _, rule := range slices.Concat(match.ResourceRules, match.ExcludeResourceRules) {
			names = append(names, rule.ResourceNames...)
		}
	}
	for _, name := range xslices.Unique(names) {
		all = append(all, request{admission.Create, "", name}, request{admission.Update, "", name},
			request{admission.Delete, "", name})
		for _, subresource := range []string{"status", "scale"} {
			if len(t.remaining(subresource, true)) > 0 {
				all = append(all, request{admission.Update, subresource, name})
			}
		}
	}
	return all
}

// remaining returns the other versions that have a subresource: those that take requests, or all.
func (t target) remaining(subresource string, served bool) (names []string) {
	versions := slices.Clone(t.installed.Spec.Versions)
	if len(versions) == 1 && versions[0].Name == t.version {
		versions = t.release.Spec.Versions
	}
	for _, v := range versions {
		sub := ptr.Deref(v.Subresources, apiextensionsv1.CustomResourceSubresources{})
		has := map[string]bool{"": true, "status": sub.Status != nil, "scale": sub.Scale != nil}[subresource]
		stays := v.Name != t.version && crd.Version(t.release, v.Name) != nil
		if has && stays && (serves(t.release, v.Name) || !served) {
			names = append(names, v.Name)
		}
	}
	return names
}

// anyRule asks the API server's matcher whether a rule takes the request as one of some versions.
func (t target) anyRule(named []admissionv1.NamedRuleWithOperations, r request, versions []string) bool {
	namespace := ""
	if t.installed.Spec.Scope == apiextensionsv1.NamespaceScoped {
		namespace = "default"
	}
	for _, version := range versions {
		attributes := admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, namespace, r.name,
			resourceAt(t.installed, version), r.subresource, r.operation, nil, false, nil)
		for _, rule := range named {
			matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: attributes}
			if matcher.Matches() && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.name)) {
				return true
			}
		}
	}
	return false
}

func (t target) includes(match admissionv1.MatchResources, r request, versions []string) bool {
	return len(match.ResourceRules) == 0 || t.anyRule(match.ResourceRules, r, versions)
}

func (t target) matches(match admissionv1.MatchResources, r request, versions []string) bool {
	return t.includes(match, r, versions) && !t.anyRule(match.ExcludeResourceRules, r, versions)
}

func isExact(match admissionv1.MatchResources) bool {
	return ptr.Deref(match.MatchPolicy, admissionv1.Equivalent) == admissionv1.Exact
}

// now returns the versions as which the server tries a request through the target. For
// Equivalent that is each one in the CRD, served or not, so a rule works until its version is removed.
func (t target) now(match admissionv1.MatchResources, r request) []string {
	if isExact(match) {
		return []string{t.version}
	}
	return append(t.remaining(r.subresource, false), t.version)
}

func (t target) matchesNow(match admissionv1.MatchResources, r request) bool {
	return t.matches(match, r, t.now(match, r))
}

// matchesLater reports whether the request is matched through any version that remains.
func (t target) matchesLater(match admissionv1.MatchResources, r request) bool {
	if !isExact(match) && t.listed {
		return t.matchesNow(match, r)
	}
	if !isExact(match) {
		return t.matches(match, r, t.remaining(r.subresource, false))
	}
	return slices.ContainsFunc(t.remaining(r.subresource, true), func(version string) bool {
		return t.matches(match, r, []string{version})
	})
}

func (t target) matchFindings(place finding.Place, match admissionv1.MatchResources, requests []request) finding.List {
	var stops, starts []string
	for _, r := range requests {
		text := finding.Join(" of ", string(r.operation), r.subresource)
		switch now, later := t.matchesNow(match, r), t.matchesLater(match, r); {
		case now && !later:
			stops = append(stops, text)
		case !now && later && t.includes(match, r, t.now(match, r)):
			starts = append(starts, text)
		}
	}
	var found finding.List
	report := func(change string, sorts []string, where string) {
		if len(sorts) > 0 {
			found = append(found, finding.RetiredInAdmission.At(place,
				fmt.Sprintf("without %s it %s %s (%s)", t.version, change, t.name,
					strings.Join(xslices.Unique(sorts), ", ")),
				"add a version that stays to "+where))
		}
	}
	report("stops matching", stops, "its rules, and see that it can read that version's fields")
	report("no longer excludes", starts, "its excludeResourceRules")
	return found
}
