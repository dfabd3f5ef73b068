//go:build e2e

package kube

import (
	"fmt"
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
)

const counted = "properties: {size: {type: integer}, count: {type: integer}, encryption: {type: object}}"

func unserve(crd *apiserver.CRD) *apiserver.CRD {
	crd = crd.DeepCopy()
	crd.Spec.Versions[0].Served = false
	return crd
}

// installForeign installs a release whose webhook is not convgen's.
func (s *site) installForeign(t *testing.T, crd *apiserver.CRD) {
	t.Helper()
	s.handler.Store(new(http.Handler(http.HandlerFunc(changeVersion))))
	testkit.Must(t, s.server.Install(t.Context(), s.hook, crd))
}

func testChangedRules(t *testing.T, s *site) {
	old, renamed := version(v1beta1, "properties: {name: {type: string}}"), version(v1beta2, "properties: {title: {type: string}}")
	s.install(t, s.release(t, v1beta1, old))
	s.apply(t, s.disk(t, v1beta1, "one", "{name: secret-a}"))
	rules := "kinds: [{kind: Disk." + s.group + ", from: v1beta1, to: v1beta2, rules: [{move: {from: spec.name, to: spec.title}}]}]"
	ruled, bare := s.release(t, v1beta2, old, renamed), s.release(t, v1beta2, old, renamed)
	ruled.Annotations = map[string]string{"convgen.dev/rules": rules}
	s.install(t, ruled)
	lacks(t, s.checkAgainst(t, 0, ruled), "warning")
	output := s.checkAgainst(t, 1, bare)
	testkit.Contains(t, output, "one: spec.title: the --crds convert by other rules")
	lacks(t, output, "secret-")

	// The webhook has the rule, and only the stamp is new.
	testkit.Must(t, s.server.Install(t.Context(), s.hook, bare))
	lacks(t, s.checkAgainst(t, 0, ruled), "warning")

	s.install(t, bare)
	s.expectSpec(t, v1beta2, "one", "{}")
}

func testOnlyInTheAnnotation(t *testing.T, s *site) {
	current := s.release(t, v1beta2, version(v1beta1, counted), version(v1beta2, sized))
	s.install(t, current)
	s.apply(t, s.disk(t, v1beta1, "one", "{size: 1, count: 7}"))
	s.apply(t, s.disk(t, v1beta1, "fine", "{size: 1}"))
	unhooked := s.release(t, v1beta2, version(v1beta1, counted), version(v1beta2, counted))
	unhooked.Spec.Conversion = nil
	const lost = "one: spec.count: the --crds have no conversion webhook"
	output := s.checkAgainst(t, 1, unhooked)
	testkit.Contains(t, output, lost)
	lacks(t, output, "fine:")

	s.install(t, unserve(current))
	lacks(t, s.checkAgainst(t, 0, current), "warning")
	testkit.Contains(t, s.checkAgainst(t, 1, unhooked), lost)
	testkit.Contains(t, s.checkAgainst(t, 1, s.release(t, v1beta2, version(v1beta1, sized), version(v1beta2, sized))),
		"one: spec.count: the --crds have no place for this in v1beta1")

	s.install(t, unhooked)
	s.expectSpec(t, v1beta1, "one", "{size: 1}")
}

func testNoLongerServed(t *testing.T, s *site) {
	s.installBoth(t)
	next := unserve(s.release(t, v1beta2, version(v1beta1, sized), version(v1beta2, sized)))
	old := "resourceRules: [" + rule(v1beta1, "disks") + "]"
	s.deny(t, "equivalent", "matchConstraints: {"+old+"}", "")
	s.checkAgainst(t, 0, next)

	s.deny(t, "exact", "matchConstraints: {matchPolicy: Exact, "+old+"}", "")
	s.addRevision(t, "Secret", "chart", 1, "deployed", oldDisk)
	output := s.checkAgainst(t, 1, next)
	testkit.Contains(t, output, "exact: spec.matchConstraints: without v1beta1", "the Helm release chart names Disk")
	lacks(t, output, "equivalent:")

	s.install(t, next)
	s.awaitAnswer(t, s.disk(t, v1beta2, "equivalent", "{}"), "refused")
	s.awaitAnswer(t, s.disk(t, v1beta2, "exact", "{}"), "")
}

func testHiddenLosses(t *testing.T, s *site) {
	old := version(v1beta1, counted)
	s.install(t, s.release(t, v1beta1, old))
	s.apply(t, s.disk(t, v1beta1, "block", "{size: 1, encryption: {}}"))
	s.apply(t, s.disk(t, v1beta1, "leftover", "{size: 1, count: 7}"))
	testkit.Must(t, s.patch(t, v1beta1, "leftover", `metadata: {annotations: {convgen.dev/preserved: '{"v":1,"v1beta2>v1beta1":{}}'}}`))
	next := s.release(t, v1beta2, old, version(v1beta2, sized))
	s.installForeign(t, unserve(next))
	testkit.Contains(t, s.storage(t, 1, "migrate", "--allow-loss"), "v1beta1 is stored but not served", "nothing was written")

	s.installForeign(t, next)
	testkit.Contains(t, s.storage(t, 1, "migrate"), "block: spec.encryption: only v1beta1", "leftover: spec.count: only v1beta1")
	s.expectSpec(t, v1beta1, "leftover", "{size: 1, count: 7}")
	for range 2 {
		s.storage(t, 0, "migrate", "--retire", v1beta1, "--allow-loss")
	}
	testkit.Contains(t, testkit.Read(t, s.savedFiles(t, 1)[0]), `"count": 7`, `"encryption": {}`)
	s.expectSpec(t, v1beta1, "block", "{size: 1}")
}

func testUnservedAndEqual(t *testing.T, s *site) {
	s.install(t, s.release(t, v1beta1, version(v1beta1, sized)))
	s.apply(t, s.disk(t, v1beta1, "one", "{size: 1}"))
	s.installForeign(t, unserve(s.release(t, v1beta2, version(v1beta1, sized), version(v1beta2, counted))))
	lacks(t, s.storage(t, 0, "migrate"), "warning")
	s.expectSpec(t, v1beta2, "one", "{size: 1}")
}

func testDependentLoses(t *testing.T, s *site) {
	s.installBoth(t)
	s.apply(t, s.disk(t, v1beta2, "owner", "{size: 1}"))
	other, old := s.newSite(t), version(v1beta1, counted)
	other.install(t, other.release(t, v1beta1, old))
	for name, spec := range map[string]string{"loses": "{size: 1, count: 7}", "fine": "{size: 1}"} {
		o := other.disk(t, v1beta1, name, spec)
		o.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: fmt.Sprint(s.group, "/", v1beta1), Kind: "Disk", Name: "owner", UID: s.get(t, v1beta2, "owner").GetUID(),
		}})
		other.apply(t, o)
	}
	other.installForeign(t, other.release(t, v1beta2, old, version(v1beta2, sized)))
	output := s.storage(t, 1, "migrate", "--retire", v1beta1, "--allow-loss")
	testkit.Contains(t, output, "loses: not migrated", "would make its webhook drop spec.count")
	lacks(t, output, "fine:")
	other.expectSpec(t, v1beta1, "loses", "{size: 1, count: 7}")

	other.storage(t, 0, "migrate", "--allow-loss")
	s.storage(t, 0, "migrate", "--retire", v1beta1)
}
