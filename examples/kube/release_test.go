//go:build e2e

package kube

import (
	"fmt"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func testPruned(t *testing.T, s *site) {
	current := s.release(t, v1beta1, version(v1beta1, `properties: {size: {type: integer}, zone: {type: string},
		note: {type: string, nullable: true}, extra: {type: object, x-kubernetes-preserve-unknown-fields: true}}`,
		"properties: {id: {type: string}}"))
	next := s.release(t, v1beta1, version(v1beta1, `properties: {size: {type: integer}, note: {type: string},
		extra: {type: object, properties: {known: {type: string}}}}`))
	s.install(t, current)
	s.apply(t, s.disk(t, v1beta1, "fine", "{size: 1, extra: {known: a}}"))
	lacks(t, s.checkAgainst(t, 0, current)+s.checkAgainst(t, 0, next), "warning")
	testkit.Must(t, s.patch(t, v1beta1, "fine", "status: {id: secret-a}", "status"))
	testkit.Contains(t, s.checkAgainst(t, 0, next), "warning: disks."+s.group+" fine: status.id: the --crds have no place")

	s.apply(t, s.disk(t, v1beta1, "loses", "{size: 1, zone: secret-b, note: null, extra: {known: a, other: {a: secret-c}}}"))
	output := s.checkAgainst(t, 1, next)
	testkit.Contains(t, output, "loses: spec.zone: the --crds have no place", "loses: spec.note:", "loses: spec.extra.other:")
	lacks(t, output, "secret-", "fine: spec")

	s.install(t, next)
	s.expectSpec(t, v1beta1, "loses", "{size: 1, extra: {known: a}}")
	s.expectSpec(t, v1beta1, "fine", "{size: 1, extra: {known: a}}")
}

func testRejected(t *testing.T, s *site) {
	const fields = `properties: {size: {type: integer, %s}, tier: {type: string, %s}, since: {type: string, %s},
		owner: {type: string, x-kubernetes-validations: [%s]}, serial: {type: integer, x-kubernetes-validations: [%s]}}`
	s.install(t, s.release(t, v1beta1, version(v1beta1, fmt.Sprintf(fields, "", "", "", "", ""))))
	specs := map[string]string{
		"fine": "{size: 1}", "large": "{size: 99}", "undated": "{since: secret-a}", "owned": "{owner: secret-b}",
		"counted": "{serial: 1}", "invalid": "{tier: secret-c}",
	}
	for name, spec := range specs {
		s.apply(t, s.disk(t, v1beta1, name, spec))
	}
	s.install(t, s.release(t, v1beta1, version(v1beta1, fmt.Sprintf(fields, "", "enum: [gold]", "", "", ""))))
	looser := s.release(t, v1beta1, version(v1beta1, fmt.Sprintf(fields, "", "enum: [gold, tin]", "", "", "")))
	testkit.Contains(t, s.checkAgainst(t, 0, looser), "invalid: spec.tier:", "as the installed CRD does")

	next := s.release(t, v1beta1, version(v1beta1, fmt.Sprintf(fields, "maximum: 10", "enum: [gold]", "format: date",
		`{rule: "self == 'me'", messageExpression: "'not ' + self"}`, `{rule: "self > oldSelf"}`)))
	output := s.checkAgainst(t, 1, next)
	testkit.Contains(t, output,
		"large: spec.size: v1beta1 of the --crds rejects this (Invalid value: should be less than or equal to 10) in a re-create",
		"undated: spec.since:", "owned: spec.owner:", "failed rule: self == 'me') in a re-create",
		"counted: spec.serial:", "self > oldSelf) in every update", "warning: disks."+s.group+" invalid: spec.tier")
	lacks(t, output, "secret-", "fine:")

	s.install(t, next)
	for name, spec := range specs {
		_, created := s.try(t, s.disk(t, v1beta1, "restored", spec))
		updated := s.patch(t, v1beta1, name, "metadata: {labels: {a: b}}")
		if (created == nil) != (name == "fine" || name == "counted") || (updated == nil) != (name != "counted") {
			t.Errorf("%s: a create gets %v, and an update %v", name, created, updated)
		}
	}
}

func testDefaults(t *testing.T, s *site) {
	release := func(size, tier, added string) string {
		return version(v1beta1, fmt.Sprintf("properties: {size: {type: integer, %s}, tier: {type: string, %s}, %s}", size, tier, added))
	}
	s.install(t, s.release(t, v1beta1, release("", "", "")))
	s.apply(t, s.disk(t, v1beta1, "unset", "{}"))
	s.apply(t, s.disk(t, v1beta1, "explicit", "{size: 1, tier: tin}"))
	s.install(t, s.release(t, v1beta1, release("", "default: tin", "")))
	s.expectSpec(t, v1beta1, "unset", "{tier: tin}")

	next := s.release(t, v1beta1, release("default: 5", "default: gold", "added: {type: boolean, default: false}"))
	output := s.checkAgainst(t, 1, next)
	testkit.Contains(t, output, "unset: spec.size: is unset, and the --crds give it a default", "unset: spec.tier: has the default of v1beta1")
	lacks(t, output, "explicit:", "added")

	s.install(t, next)
	s.expectSpec(t, v1beta1, "unset", "{size: 5, tier: gold, added: false}")
	s.expectSpec(t, v1beta1, "explicit", "{size: 1, tier: tin, added: false}")
}

func testNewVersion(t *testing.T, s *site) {
	const disk = "{type: object, properties: {size: {type: integer, maximum: %d}}}"
	old := func(most int) string {
		return version(v1beta1, fmt.Sprintf(`properties: {legacy: {type: string}, tier: {type: string}, name: {type: string},
			boot: {type: array, items: `+disk+"}}", most))
	}
	s.install(t, s.release(t, v1beta1, old(99)))
	s.apply(t, s.disk(t, v1beta1, "preserved", "{legacy: a, tier: tin, name: a, boot: [{size: 1}]}"))
	s.apply(t, s.disk(t, v1beta1, "invalid", "{tier: tin, name: a, boot: [{size: 50}]}"))
	s.install(t, s.release(t, v1beta1, old(10)))
	next := s.release(t, v1beta1, old(10), version(v1beta2, fmt.Sprintf(`required: [name], properties: {name: {type: string},
		tier: {type: string, default: gold}, added: {type: integer, default: 1}, boot: `+disk+"}", 10)))
	output := s.checkAgainst(t, 0, next)
	testkit.Contains(t, output, "invalid: spec.boot.size: v1beta2", "as the installed CRD does")
	lacks(t, output, "preserved:")

	s.apply(t, s.disk(t, v1beta1, "nameless", "{tier: tin}"))
	s.apply(t, s.disk(t, v1beta1, "unset", "{name: a}"))
	testkit.Contains(t, s.checkAgainst(t, 1, next),
		"nameless: spec.name: v1beta2 of the --crds rejects this (Required value) in every update",
		"unset: spec.tier: is unset, and the first write through v1beta2")

	s.install(t, next)
	for _, name := range []string{"preserved", "unset"} {
		testkit.Must(t, s.patch(t, v1beta2, name, "metadata: {labels: {a: b}}"))
	}
	s.expectSpec(t, v1beta1, "preserved", "{legacy: a, tier: tin, name: a, boot: [{size: 1}]}")
	s.expectSpec(t, v1beta1, "unset", "{name: a, tier: gold}")
	testkit.Contains(t, fmt.Sprint(s.patch(t, v1beta2, "nameless", "metadata: {labels: {a: b}}")), "spec.name: Required value")
}

func testSavedValuePruned(t *testing.T, s *site) {
	stored := version(v1beta2, sized)
	s.install(t, s.release(t, v1beta2, version(v1beta1, "properties: {size: {type: integer}, legacy: {type: string}}"), stored))
	s.apply(t, s.disk(t, v1beta1, "one", "{size: 1, legacy: a}"))
	lacks(t, s.checkAgainst(t, 0, s.release(t, v1beta2, version(v1beta1, "properties: {legacy: {type: string}}"), stored)), "one:")
	testkit.Contains(t, s.checkAgainst(t, 1, s.release(t, v1beta2, stored)), "one: spec.legacy: only v1beta1 shows this")
	next := s.release(t, v1beta2, version(v1beta1, sized), stored)
	testkit.Contains(t, s.checkAgainst(t, 1, next), "one: spec.legacy: the --crds have no place for this in v1beta1")

	s.install(t, next)
	s.expectSpec(t, v1beta1, "one", "{size: 1}")
}

func testLackingKind(t *testing.T, s *site) {
	next := s.release(t, v1beta1, version(v1beta1, sized))
	sibling := definition(t, "Sibling", "other."+s.group, "Cluster", v1beta1, version(v1beta1, sized))
	dropped := definition(t, "Tape", s.group, "Cluster", v1beta1, version(v1beta1, sized))
	testkit.Must(t, s.server.Install(t.Context(), s.hook, next, sibling, dropped))
	s.add(t, "{apiVersion: other.GROUP/v1beta1, kind: Sibling, metadata: {name: one}}")
	testkit.Contains(t, s.checkAgainst(t, 0, next), "1 CRD not examined: the --crds lack their API groups")

	s.add(t, "{apiVersion: GROUP/v1beta1, kind: Tape, metadata: {name: one}}")
	output := s.checkAgainst(t, 1, next)
	testkit.Contains(t, output, dropped.Name+": the --crds lack this kind, which has 1 object")
	lacks(t, output, sibling.Name)

	for _, name := range []string{next.Name, sibling.Name} {
		s.apply(t, s.parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: `+name+`,
			ownerReferences: [{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision, name: a, uid: a, controller: true}]}}`))
	}
	testkit.Contains(t, s.checkAgainst(t, 1, next), sibling.Name+": the --crds lack this kind")
}
