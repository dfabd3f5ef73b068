//go:build e2e

package kube

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/testkit"
)

// fieldsAt is a manifest that sets some text fields of spec.
type fieldsAt struct{ version, names string }

// Each manifest follows each other, beside a controller at the newer version.
func testRulesUnderApply(t *testing.T, s *site) {
	const cel = `{"cel":{"in":"spec","up":{"x":%[1]q,"z":%[1]q},"down":{"a":%[2]q,"b":%[2]q}}}`
	// If the API server leaves the metadata whole, the webhook cannot tell why such an expression fails.
	const failing = "cel that needs both fields"
	parts := []fieldsAt{{v1beta1, "a"}, {v1beta1, "a b"}, {v1beta2, "x"}, {v1beta2, "x z"}}
	for _, c := range []struct {
		name, rule, old, next string
		manifests             []fieldsAt
	}{
		{"union", `{"union":{"from":["spec.a","spec.b"],"to":"spec.x","discriminator":"kind"}}`, "a b", "x kind",
			[]fieldsAt{{v1beta1, "a"}, {v1beta1, "b"}, {v1beta1, "a b"}, {v1beta2, "x"}, {v1beta2, "x kind"}}},
		{"plain union", `{"union":{"from":["spec.a","spec.b"],"to":"spec.x"}}`, "a b", "x",
			[]fieldsAt{{v1beta1, "a"}, {v1beta1, "b"}, {v1beta1, "a b"}, {v1beta2, "x"}}},
		{"split", `{"split":{"from":"spec.a","to":["spec.x","spec.z"],"separator":":"}}`, "a", "x z",
			[]fieldsAt{{v1beta1, "a"}, {v1beta2, "x"}, {v1beta2, "z"}, {v1beta2, "x z"}}},
		{"join", `{"join":{"from":["spec.a","spec.b"],"to":"spec.x","separator":"-"}}`, "a b", "x",
			[]fieldsAt{{v1beta1, "a"}, {v1beta1, "b"}, {v1beta1, "a b"}, {v1beta2, "x"}}},
		{"cel", fmt.Sprintf(cel, "self.?a.orValue('') + self.?b.orValue('')", "self.?x.orValue('') + self.?z.orValue('')"),
			"a b", "x z", parts},
		{failing, fmt.Sprintf(cel, "self.a + self.b", "self.x + self.z"), "a b", "x z", parts},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := s.newSite(t)
			crd := s.release(t, v1beta2, version(v1beta1, texts(c.old)), version(v1beta2, texts(c.next)))
			s.addRule(crd, c.rule)
			s.install(t, crd)
			for i, first := range c.manifests {
				for j, second := range slices.Delete(slices.Clone(c.manifests), i, i+1) {
					for _, labelled := range []bool{false, true} {
						name := fmt.Sprintf("disk-%d-%d-%t", i, j, labelled)
						s.applyFields(t, name, labelled, first)
						testkit.Must(t, s.patch(t, v1beta2, name, "{spec: {seen: a}}"))
						missing := s.applyFields(t, name, labelled, second)
						if missing != nil && c.name == failing && !labelled {
							t.Logf("%v and then %v: lost %v until the next apply", first, second, missing)
							missing = s.applyFields(t, name, labelled, second)
						}
						if missing != nil {
							t.Errorf("%v and then %v, labelled %t: lost %v", first, second, labelled, missing)
						}
					}
				}
			}
		})
	}
	s.installBoth(t) // for the site's cleanup
}

// Each expression reads one field, so its failure says that this field is gone.
func testRemovedCELFieldGoes(t *testing.T, s *site) {
	crd := s.release(t, v1beta2, version(v1beta1, texts("a b")), version(v1beta2, texts("x z")))
	s.addRule(crd, `{"cel":{"in":"spec","up":{"x":"self.a","z":"self.b"},"down":{"a":"self.x","b":"self.z"}}}`)
	s.install(t, crd)
	s.applyFields(t, "a", true, fieldsAt{v1beta1, "a b"})
	testkit.Must(t, s.patch(t, v1beta2, "a", "{spec: {seen: a}}"))
	s.applyFields(t, "a", true, fieldsAt{v1beta1, "a"})
	s.expectSpec(t, v1beta1, "a", "{id: a, seen: a, a: 'b:c'}")
}

// An apply that switches version stores its record. What that says of a union must not outlast an update.
func testUnionAfterASwitch(t *testing.T, s *site) {
	crd := s.release(t, v1beta2, version(v1beta1, texts("a b c")), version(v1beta2, texts("x kind")))
	s.addRule(crd, `{"union":{"from":["spec.a","spec.b","spec.c"],"to":"spec.x","discriminator":"kind"}}`)
	s.install(t, crd)
	s.apply(t, s.disk(t, v1beta1, "a", "{id: a, c: a}"))
	s.apply(t, s.disk(t, v1beta2, "a", "{id: a, x: a, kind: c}"))
	testkit.Must(t, s.patch(t, v1beta2, "a", "{spec: {x: b, kind: b}}"))
	testkit.Must(t, s.patch(t, v1beta2, "a", "{spec: {kind: null}}"))
	s.expectSpec(t, v1beta1, "a", "{id: a, a: b}")
}

func texts(names string) string {
	return "properties: {" + strings.ReplaceAll("id seen "+names+" ", " ", ": {type: string}, ") + "}"
}

// applyFields returns the fields that the object lacks afterwards.
func (s *site) applyFields(t *testing.T, name string, labelled bool, m fieldsAt) (missing []string) {
	t.Helper()
	o, spec := s.disk(t, m.version, name, "{}"), map[string]any{"id": "a"}
	for field := range strings.FieldsSeq(m.names) {
		spec[field] = "b:c"
		if m.version == v1beta2 {
			spec[field] = "b"
		}
	}
	if o.Object["spec"] = spec; labelled {
		o.SetLabels(map[string]string{"team": "a"})
	}
	applied, err := s.resource(o).Apply(t.Context(), name, o, metav1.ApplyOptions{FieldManager: "gitops", Force: true})
	testkit.Must(t, err)
	for field := range strings.FieldsSeq(m.names) {
		if applied.Object["spec"].(map[string]any)[field] == nil {
			missing = append(missing, field)
		}
	}
	return missing
}
