//go:build e2e

package kube

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/testkit"
)

// A removal takes nothing that someone still wants, whatever the controller's version.
func testRemovalBesideAController(t *testing.T, s *site) {
	const zone, initZone, mode, tier = forProvider + "zone", initProvider + "zone", forProvider + "legacyMode", forProvider + "tier"
	const diskType, initMode = initProvider + "disk.type", initProvider + "legacyMode"
	loser := settings{forProvider + "networkId": "a", initProvider + "networkId": "b"}
	for _, storage := range []string{v1beta1, v1beta2} {
		s.installWidgets(t, storage, nil)
		for i, writes := range [][]write{
			{{"gitops", v1beta1, settings{mode: "a", initMode: "b"}}, {"gitops", v1beta1, settings{mode: "a"}}},
			{{"gitops", v1beta1, settings{mode: "a"}}, {"gitops", v1beta1, nil}},
			{{"gitops", v1beta2, settings{tier: "a"}}, {"gitops", v1beta2, nil}},
			{{"gitops", v1beta1, settings{zone: "a", initZone: "b"}}, {"gitops", v1beta1, settings{zone: "a"}}},
			{{"gitops", v1beta1, settings{forProvider + "labels.a": "a", initProvider + "labels.a": "b"}}, {"gitops", v1beta1, nil}},
			// All that the other version has in initProvider goes, and what only the record holds must stay.
			{{"gitops", v1beta1, settings{diskType: "a", initMode: "a"}}, {"gitops", v1beta1, settings{initMode: "a"}}},
			{{"gitops", v1beta1, settings{diskType: "a"}}, {"peer", v1beta1, loser}, {"gitops", v1beta2, nil}},
			// Another applier has the same value.
			{{"gitops", v1beta1, settings{mode: "a"}}, {"twin", v1beta1, settings{mode: "a"}}, {"gitops", v1beta1, nil}},
			{{"gitops", v1beta1, settings{initZone: "a"}}, {"twin", v1beta2, settings{zone: "a"}}, {"gitops", v1beta1, nil}},
			{{"gitops", v1beta1, settings{zone: "a", initZone: "b"}}, {"twin", v1beta2, settings{zone: "a"}}, {"gitops", v1beta1, settings{initZone: "b"}}},
		} {
			for _, labelled := range []bool{false, true} {
				controller := write{"controller", v1beta2, settings{forProvider + "replicas": "1"}}
				if writes[0].version == v1beta2 {
					controller.version = v1beta1
				}
				history := sequence{labelled, slices.Insert(slices.Clone(writes), 1, controller)}
				faults := s.play(t, fmt.Sprint(storage, "-", i, "-", labelled), history)
				if faults[lost]+faults[refused] != "" {
					t.Errorf("stored as %s, labelled %t: %v", storage, labelled, faults)
				}
			}
		}
	}
}

var lingeringLine = regexp.MustCompile(`(?m)^\S+ (\S+): spec\.\S+: it lingers in .*remove it with: (.*)$`)

// After the sequences, check names the objects in which the oracle sees a value linger, and no other.
// Its commands then leave each object as its managers want it.
func testLingeringIsNamed(t *testing.T, s *site) {
	s.installWidgets(t, v1beta2, nil)
	histories := map[string]sequence{"block": {writes: []write{
		{"gitops", v1beta1, settings{forProvider + "disk.type": "a", forProvider + "disk.sizeGb": "1"}},
		{"gitops", v1beta2, settings{forProvider + "disk.type": "a"}},
	}}, "winner": {writes: []write{
		{"gitops", v1beta2, settings{forProvider + "zone": "a", forProvider + "tier": "a"}},
		{"gitops", v1beta1, settings{initProvider + "zone": "b"}},
	}}}
	for seed := range uint64(*applySequences) {
		histories[fmt.Sprint("seed", seed)] = recipe{fields: plainFields, moves: true}.sequence(seed)
	}
	dir, wanted := t.TempDir(), map[string]map[string]write{}
	for name, history := range histories {
		if s.play(t, name, history)[refused] != "" { // then its manifests were not applied
			delete(histories, name)
			continue
		}
		wanted[name] = map[string]write{}
		for _, w := range history.writes {
			wanted[name][w.manager] = w
			if w.manager != "controller" {
				testkit.Write(t, dir, name+"-"+w.manager+".json", testkit.JSON(t, s.manifest(t, name, history.labelled, w)))
			}
		}
	}
	faultsOf := func(name string) map[string]string {
		faults, shown := map[string]string{}, s.shown(t, name)
		for _, w := range wanted[name] {
			maps.Copy(faults, w.judge(shown))
		}
		// What gitops has left in the older version shows only to a peer that is still there.
		for path := range shown[v1beta1] {
			if wanted[name]["peer"].version == v1beta1 && !hasPath(wanted[name]["gitops"].version, path) &&
				strings.HasSuffix(path, "legacyMode") {
				faults[lingering] = path
			}
		}
		return faults
	}
	output := s.storage(t, 1, "check", "--manifests", dir) // mixed managers alone are exit 1
	testkit.Contains(t, output, "block: spec.forProvider.disk.sizeGb: it lingers in v1beta2",
		"winner: spec.forProvider.zone: it lingers in v1beta1", fmt.Sprint(len(histories), " objects compared"))
	commands := map[string][]string{}
	for _, match := range lingeringLine.FindAllStringSubmatch(output, -1) {
		commands[match[1]] = slices.Compact(append(commands[match[1]], match[2]))
	}
	for name, history := range histories {
		if faults := faultsOf(name); (len(faults) > 0) != (commands[name] != nil) {
			t.Errorf("%s has the faults %v and the commands %q after %v", name, faults, commands[name], history.writes)
		}
		for _, command := range commands[name] {
			testkit.Must(t, s.shell(t, command))
		}
		if faults := faultsOf(name); len(faults) > 0 {
			t.Errorf("%s still has the faults %v after %v", name, faults, history.writes)
		}
	}
	t.Logf("values lingered in %d of %d objects", len(commands), len(histories))
	s.expectSpec(t, v1beta2, "block", "{forProvider: {region: eu, disk: {type: a}}}")
	s.expectSpec(t, v1beta2, "winner", "{forProvider: {region: eu, zone: b}, initProvider: {}}")
	lacks(t, s.storage(t, 1, "check", "--manifests", dir), "lingers")

	testkit.Must(t, s.patch(t, v1beta2, "block", "{spec: {forProvider: {disk: {sizeGb: 2}}}}"))
	if s.shell(t, commands["block"][0]) == nil {
		t.Error("an outdated command removed a value that was set since")
	}
}

func (s *site) shell(t *testing.T, line string) error {
	command := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(line, "kubectl", `"$0" --cache-dir "$1"`, 1),
		filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), s.dir)
	command.Env = append(os.Environ(), "KUBECONFIG="+s.kubeconfig)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", line, err, output)
	}
	return nil
}

// Nobody owns a default, of either version. A list's item goes by its key, with its defaults.
func testLingeringBesideDefaults(t *testing.T, s *site) {
	const disk = `{type: object, properties: {size: {type: integer}, tags: {type: object, additionalProperties: {type: string}},
		rules: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id],
		items: {type: object, required: [id], properties: {id: {type: string}, weight: {type: integer, default: 1}}}}}}`
	const config = "config: {type: object, default: {name: a}, properties: {name: {type: string}}}"
	crd := definition(t, "Disk", s.group, "Namespaced", v1beta2,
		version(v1beta1, "properties: {"+config+", mode: {type: string, default: a}, disk: {type: array, items: "+disk+"}}"),
		version(v1beta2, "properties: {"+config+", mode: {type: string}, disk: "+disk+"}"))
	s.install(t, crd)
	apply := func(version, spec string) string {
		o := s.disk(t, version, "a", spec)
		path := testkit.Write(t, s.dir, "a.json", testkit.JSON(t, o))
		o.SetNamespace("default")
		s.apply(t, o)
		return path
	}
	path := apply(v1beta1, `{disk: [{size: 1, tags: {"it's a/~b": a, c: c}, rules: [{id: a}, {id: b}, {id: c}]}]}`)
	lacks(t, s.storage(t, 0, "check", "--manifests", path), "lingers")
	apply(v1beta2, "{disk: {size: 1, tags: {c: c}, rules: [{id: b}]}}")
	output := s.storage(t, 1, "check", "--manifests", path)
	testkit.Contains(t, output, "spec.disk.rules[0].id", "spec.disk.rules[2].id", `spec.disk.tags["it's a/~b"]`)
	_, command, _ := strings.Cut(output, "remove it with: ")
	command, _, _ = strings.Cut(command, "\n")
	testkit.Must(t, s.shell(t, command))
	lacks(t, s.storage(t, 0, "check", "--manifests", path), "lingers")
	o := s.disk(t, v1beta2, "a", "{config: {name: a}, mode: a, disk: {size: 1, tags: {c: c}, rules: [{id: b, weight: 1}]}}")
	o.SetNamespace("default")
	got, err := s.resource(o).Get(t.Context(), "a", metav1.GetOptions{})
	testkit.Must(t, err)
	if testkit.JSON(t, got.Object["spec"]) != testkit.JSON(t, o.Object["spec"]) {
		t.Errorf("the command left %v", got.Object["spec"])
	}
}

// The peer's value has lost to one that lingers, and the peer's manifest is not given.
func testNoCommandTakesAnOwnedValue(t *testing.T, s *site) {
	s.installWidgets(t, v1beta2, nil)
	last := write{"gitops", v1beta2, nil}
	s.play(t, "a", sequence{writes: []write{
		{"gitops", v1beta1, settings{forProvider + "zone": "a"}},
		{"peer", v1beta1, settings{initProvider + "zone": "b"}},
		{"controller", v1beta2, settings{forProvider + "replicas": "1"}},
		last,
	}})
	manifest := testkit.Write(t, t.TempDir(), "a.json", testkit.JSON(t, s.manifest(t, "a", false, last)))
	output := s.storage(t, 1, "check", "--manifests", manifest)
	testkit.Contains(t, output, "would take spec.initProvider.zone from peer")
	for _, match := range lingeringLine.FindAllStringSubmatch(output, -1) {
		testkit.Must(t, s.shell(t, match[2]))
	}
	if shown := s.shown(t, "a")[v1beta1]; shown[initProvider+"zone"] != "b" {
		t.Errorf("the peer's value is gone from %v after:\n%s", shown, output)
	}
}

// A release has removed the version at which a manager has its fields, so nobody can say what they are now.
func testManagerOutsideThePlan(t *testing.T, s *site) {
	s.installBoth(t)
	old := s.disk(t, v1beta1, "a", "{size: 1}")
	_, err := s.resource(old).Apply(t.Context(), "a", old, metav1.ApplyOptions{FieldManager: "peer"})
	testkit.Must(t, err)
	o := s.disk(t, v1beta2, "a", "{size: 1}")
	s.apply(t, o)
	s.install(t, s.release(t, v1beta2, version(v1beta2, sized), version("v1beta3", sized)))
	output := s.storage(t, 1, "check", "--manifests", testkit.Write(t, s.dir, "a.json", testkit.JSON(t, o)))
	testkit.Contains(t, output, "cannot tell whether a value lingers: its manager peer is at v1beta1, which is not in the plan")
	lacks(t, output, "remove it with")
}
