package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var applySeeds = flag.Int("apply-seeds", 3, "how many random sequences of applies to try for each storage version")

// setting is a part of a Server's spec that its rules treat as one, in some forms. Each has both versions' spelling.
type setting [][2]string

var serverSettings = []setting{
	{{"drainTimeout: 90s", "deletion: {drainSeconds: 90}"}, {"drainTimeout: 2m0s", "deletion: {drainSeconds: 120}"}},
	{{"zones: 'a,b'", "zones: [a, b]"}, {"zones: c", "zones: [c]"}},
	{{"image: 'a:1'", "repository: a, version: '1'"}, {"image: 'b:2'", "repository: b, version: '2'"}},
	{{"host: a, port: 1", "endpoint: 'a:1'"}, {"host: b, port: 2", "endpoint: 'b:2'"}},
	{{"env: {A: a, B: b}", "env: [{name: A, value: a}, {name: B, value: b}]"}, {"env: {B: c}", "env: [{name: B, value: c}]"}},
	{{"labels: [{key: b, value: b}, {key: a, value: a}]", "labels: {a: a, b: b}"}, {"labels: [{key: c, value: c}]", "labels: {c: c}"}},
	{{"volumes: {a: {path: /a}}", "volumes: [{name: a, path: /a}]"}},
	{{"backup: {target: a}", "backup: {target: a}"}, {"backup: {target: b, days: 1}", "backup: {target: b, days: 1}"}},
	{{"name: a", "name: a, displayName: a"}},
	{{"tags: [a], moreTags: [b]", "tags: [a, b]"}, {"moreTags: [c]", "tags: [c]"}},
	{{"secret: a", "source: a, sourceKind: secret"}, {"configMap: b", "source: b, sourceKind: configMap"}},
	{{"replicas: 1, values: {debug: true, a: b}", "debug: true, values: {a: b, scale: {count: 1}}"}, {"replicas: 2", "values: {scale: {count: 2}}"},
		{"values: {scale: {count: 3}}", "values: {scale: {count: 3}}"}},
	{{"config: 'a:  1'", "config: {a: 1}"}, {"config: 'b: [c]'", "config: {b: [c]}"}},
	{{"public: true", "private: false"}, {"public: false", "private: true"}},
	{{"disk: {size: 1, unit: Mi, type: a}", "disk: {bytes: 1048576, class: class-a, type: a}"}},
	{{"retention: {weeks: 1}", "retention: {hours: 168}"}},
	{{"primary: a", "standby: a"}, {"primary: b, standby: c", "standby: b, primary: c"}},
	{{"probes: [{path: /, period: 60s}]", "checks: [{path: /, seconds: 60}]"}},
}

// lacks returns a path at which a value lacks something of another. A list's order does not count.
func lacks(path string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name, member := range want {
			if missing := lacks(path+"."+name, members[name], member); missing != "" {
				return missing
			}
		}
	case []any:
		items, _ := got.([]any)
	next:
		for i, item := range want {
			for _, candidate := range items {
				if lacks(path, candidate, item) == "" {
					continue next
				}
			}
			return fmt.Sprintf("%s[%d]", path, i)
		}
	default:
		if !sameJSON(got, want) {
			return path
		}
	}
	return ""
}

// sameJSON takes an integer for the float that it equals.
func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return string(first) == string(second)
}

// A manager that owns a label makes the API server convert objects that have no metadata at all.
func TestSwitchingVersionLosesNothingToRules(t *testing.T) {
	t.Parallel()
	ruled(t).forEachStorageVersion(t, func(t *testing.T, k kind) {
		for _, form := range slices.Concat(serverSettings...) {
			for _, labels := range []map[string]string{nil, {"app": "a"}} {
				name := uniqueName()
				for _, version := range []int{0, 1, 0} {
					o := k.manifest(bothVersions[version], name, "{"+form[version]+"}")
					o.SetLabels(labels)
					k.apply(t, o)
					got := k.get(t, v1beta2, name).Object["spec"]
					if path := lacks("spec", got, parse("{"+form[1]+"}")); path != "" {
						t.Errorf("with the labels %v, %s is lost by applying %s: %v", labels, path, form[version], got)
					}
				}
			}
		}
	})
}

// Two managers each have some of the settings, and change them and their version at random. A value may linger, and
// change what a rule computes. But one version shows each setting that a manager has applied.
func TestAppliesAcrossVersionsLoseNothingToRules(t *testing.T) {
	t.Parallel()
	ruled(t).forEachStorageVersion(t, func(t *testing.T, k kind) {
		for seed := range uint64(*applySeeds) {
			random, name := rand.New(rand.NewPCG(seed, 0)), uniqueName()
			owners := random.Perm(len(serverSettings))
			var labels [2]map[string]string
			labels[seed%2] = map[string]string{"app": "a"}
			var wanted [2]setting
			var history []string
			for range 8 {
				manager, version := random.IntN(2), random.IntN(2)
				parts := []string{"region: eu"}
				wanted[manager] = nil
				for i, forms := range serverSettings {
					if form := random.IntN(len(forms) + 1); owners[i]%2 == manager && form < len(forms) {
						wanted[manager], parts = append(wanted[manager], forms[form]), append(parts, forms[form][version])
					}
				}
				spec := "{" + strings.Join(parts, ", ") + "}"
				history = append(history, fmt.Sprint("manager ", manager, " applies ", bothVersions[version], " ", labels[manager], spec))
				o := k.manifest(bothVersions[version], name, spec)
				o.SetLabels(labels[manager])
				k.applyObjectAs(t, fmt.Sprint("manager", manager), o)
				if lost := k.lostOf(t, name, slices.Concat(wanted[:]...)); lost != "" {
					t.Errorf("seed %d: %s is lost after\n%s", seed, lost, strings.Join(history, "\n"))
					break
				}
			}
		}
	})
}

// lostOf returns the newer form of a setting that neither version shows, or "".
func (k kind) lostOf(t *testing.T, name string, forms setting) string {
	t.Helper()
	older, newer := k.get(t, v1beta1, name).Object["spec"], k.get(t, v1beta2, name).Object["spec"]
	for _, form := range forms {
		if lacks("spec", older, parse("{"+form[0]+"}")) != "" && lacks("spec", newer, parse("{"+form[1]+"}")) != "" {
			return form[1]
		}
	}
	return ""
}
