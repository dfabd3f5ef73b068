//go:build e2e

package kube

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/testkit"
)

// An apply removes all that the other version has of a block, wherever the block is and whatever it is called there.
func testPrunedBlockKeepsHiddenValues(t *testing.T, s *site) {
	const keyed = `{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id],
		items: {type: object, required: [id], properties: {id: {type: string}, inner: BLOCK}}}`
	const nested = "{type: object, properties: {id: {type: string}, inner: BLOCK}}"
	const rename = `{"move":{"from":"spec.a","to":"spec.b"}}`
	for _, c := range []struct{ name, schema, newName, rule, value string }{
		{"renamed", "BLOCK", "b", rename, "%s"},
		{"in a renamed one", nested, "b", rename, "{id: a, inner: %s}"},
		{"in a list", keyed, "a", "", "[{id: a, inner: %s}]"},
		{"in a list that loses an item", keyed, "a", "", "[{id: goes}, {id: b}, {id: a, inner: %s}]"},
		{"in a renamed list", keyed, "b", rename, "[{id: a, inner: %s}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, names := s.newSite(t), map[string]string{v1beta1: "a", v1beta2: c.newName}
			schema := func(v string) string {
				block := strings.ReplaceAll(c.schema, "BLOCK", "{type: object, "+texts(v)+"}")
				return version(v, "properties: {seen: {type: string}, size: {type: integer}, "+names[v]+": "+block+"}")
			}
			crd := s.release(t, v1beta2, schema(v1beta1), schema(v1beta2))
			s.addRule(crd, c.rule)
			s.install(t, crd)
			for own, other := range map[string]string{v1beta1: v1beta2, v1beta2: v1beta1} {
				for i, labels := range []map[string]string{nil, {"team": "a"}} {
					name, value := fmt.Sprint(own, "-", i), names[own]+": "+c.value
					for _, block := range []string{"{id: a, " + own + ": a}", "{" + own + ": a}"} {
						o := s.disk(t, own, name, fmt.Sprintf("{"+value+"}", block))
						o.SetLabels(labels)
						s.apply(t, o)
						testkit.Must(t, s.patch(t, other, name, "{spec: {seen: a}}"))
						s.expectSpec(t, own, name, fmt.Sprintf("{seen: a, "+value+"}", block))
						value = strings.Replace(value, "{id: goes}, ", "", 1)
					}
				}
			}
		})
	}
	s.installBoth(t) // for the site's cleanup
}

// A null beside an item with a hidden value is the manifest's own. As {}, it could be a selector that selects anything.
func testManifestsNullMakesNoBlock(t *testing.T, s *site) {
	for i, listType := range []string{"atomic", "map, x-kubernetes-list-map-keys: [id]"} {
		schema := func(v string) string {
			return version(v, "properties: {size: {type: integer}, a: {type: array, x-kubernetes-list-type: "+listType+
				", items: {type: object, required: [id], properties: {id: {type: string}, inner: {type: object, "+texts(v)+"}}}}}")
		}
		s.install(t, s.release(t, v1beta2, schema(v1beta1), schema(v1beta2)))
		name := fmt.Sprint("disk", i)
		s.apply(t, s.disk(t, v1beta1, name, "{a: [{id: a, inner: {id: a, v1beta1: a}}]}"))
		o := s.disk(t, v1beta2, name, "{a: [{id: b, inner: null}, {id: a, inner: {id: a}}]}")
		_, err := s.resource(o).Apply(t.Context(), name, o, metav1.ApplyOptions{FieldManager: "gitops"})
		testkit.Contains(t, fmt.Sprint(err), `Invalid value: "null"`)
	}
}

// An apply removes a block that the move also fills, or initProvider itself.
func testRemovedBlockGoes(t *testing.T, s *site) {
	const zone = forProvider + "zone"
	for i, handler := range []http.Handler{nil, s.behindRegister(t)} {
		s.installWidgets(t, []string{v1beta2, v1beta1}[i], handler)
		for j, c := range []struct{ version, removed, kept string }{
			{v1beta1, forProvider + "labels.a", initProvider + "labels.b"},
			{v1beta1, forProvider + "disk.sizeGb", initProvider + "disk.type"},
			{v1beta1, initProvider + "networkId", zone},
			{v1beta2, initProvider + "disk.sizeGb", zone},
		} {
			for _, labelled := range []bool{false, true} {
				first := write{"gitops", c.version, settings{c.removed: "1", c.kept: "1"}}
				history := sequence{labelled, []write{first, controllerBeside(first), {"gitops", c.version, settings{c.kept: "1"}}}}
				if faults := s.play(t, fmt.Sprint("disk", i, "-", j, "-", labelled), history); len(faults) > 0 {
					t.Errorf("webhook %d, labelled %t: %v", i, labelled, faults)
				}
			}
		}
	}
}

// An update's null is a deletion, which takes along what the record holds in that block.
func testDeletionSticks(t *testing.T, s *site) {
	for i, handler := range []http.Handler{nil, s.behindRegister(t)} {
		for _, storage := range []string{v1beta1, v1beta2} {
			s.installWidgets(t, storage, handler)
			name := fmt.Sprint(storage, "-", i)
			s.apply(t, s.disk(t, v1beta1, name, "{forProvider: {region: eu, boot: {image: a, legacyMode: a}, net: {id: a, legacyMode: a}}}"))
			testkit.Must(t, s.patch(t, v1beta2, name, "{spec: {forProvider: {startup: null}}}"))
			o := s.get(t, v1beta2, name)
			o.Object["spec"].(map[string]any)["forProvider"].(map[string]any)["net"] = nil
			_, err := s.resource(o).Update(t.Context(), o, metav1.UpdateOptions{})
			testkit.Must(t, err)
			for _, version := range []string{v1beta1, v1beta2} {
				lacks(t, testkit.JSON(t, s.get(t, version, name).Object["spec"]), "boot", "startup", "net")
			}
		}
	}
}
