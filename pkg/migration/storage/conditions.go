package storage

import (
	"fmt"
	"regexp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/convgen/convgen/internal/model/finding"
)

const equal, unequal = `[\w.]+\s*==\s*["'][^"']*["']`, `[\w.]+\s*!=\s*["'][^"']*["']`

var (
	// selection is CEL that picks one sort of request, or all but that, by several of its fields.
	selection = regexp.MustCompile(equal + `(\s*&&\s*` + equal + `)+|` +
		`(^|\()\s*` + unequal + `(\s*\|\|\s*` + unequal + `)+\s*(\)|$)`)
	selectedGroup = regexp.MustCompile(`\brequest\.\w+\.group\s*[=!]=\s*["']([^"']*)`)
)

// withoutOtherGroups leaves out the parts of a condition that test for a version of another API group.
func (t target) withoutOtherGroups(expression string) string {
	return selection.ReplaceAllStringFunc(expression, func(part string) string {
		if group := selectedGroup.FindStringSubmatch(part); group != nil && group[1] != t.installed.Spec.Group {
			return " "
		}
		return part
	})
}

// conditionFindings finds a CEL condition that tests for the version, and for none that stays.
func (t target) conditionFindings(
	place finding.Place, conditions []admissionv1.MatchCondition, match admissionv1.MatchResources, requests []request,
) (found finding.List) {
	isAtStake := func(r request) bool {
		// The server goes on converting a request to an unserved version, if the rules name no served one.
		isConverted := t.listed && !isExact(match) && !t.includes(match, r, t.remaining(r.subresource, true))
		return t.matchesNow(match, r) && !isConverted
	}
	if !slices.ContainsFunc(requests, isAtStake) {
		return nil
	}
	for _, condition := range conditions {
		words := word.FindAllString(t.withoutOtherGroups(condition.Expression), -1)
		names := func(version string) bool {
			return slices.Contains(words, version) || slices.Contains(words, t.apiVersion(version))
		}
		if names(t.version) && !slices.ContainsFunc(t.remaining("", true), names) {
			found = append(found, finding.RetiredInAdmission.At(place,
				fmt.Sprintf("the condition %s names %s, so convgen cannot tell whether it goes on matching %s",
					condition.Name, t.version, t.name),
				"name a version that stays too"))
		}
	}
	return found
}
