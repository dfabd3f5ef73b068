package namespaced

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestACounterpartGetsWhatRulesCompute(t *testing.T) {
	const fields = "{for: {minutes: int, zones: [str]}, "
	old := testkit.CRD(t, "DB", "{for: {ttl: str, zones: str}, "+oldSettings+"}", fields+oldSettings+"}")
	next := strings.Replace(testkit.CRD(t, "DB", fields+newSettings+"}"), `"Cluster"`, `"Namespaced"`, 1)
	dir := t.TempDir()
	testkit.Write(t, dir, "old.json", strings.ReplaceAll(old, testkit.Group, oldGroup))
	testkit.Write(t, dir, "new.json", strings.ReplaceAll(next, testkit.Group, newGroup))
	config := testkit.Write(t, t.TempDir(), "convgen.yaml", `kinds:
- kind: DB.`+oldGroup+`
  from: v1beta1
  to: v1beta2
  rules:
  - duration: {from: ttl, to: seconds, unit: s}
  - cel: {from: seconds, to: minutes, up: self / 60, down: self * 60}
  - split: {path: zones, separator: ","}
`)
	catalog, err := migration.Open(migration.Sources{CRDs: []string{dir}, Config: config})
	testkit.Must(t, err)
	move := func(fields string, allowLoss bool) Outcome {
		return run(t, AddNew, nodes{object(t, "DB a", "spec: {forProvider: {"+fields+"}}")},
			Options{Catalog: catalog, Namespace: "team", AllowLoss: allowLoss})[0]
	}
	same(t, move("ttl: 120s, zones: 'a,b'", false).New,
		object(t, "DB team/a", "spec: {forProvider: {minutes: 2, zones: [a, b]}}"))
	for fields, want := range map[string]string{
		"ttl: never":        "spec.forProvider.ttl the namespaced kind has the fields of v1beta2, which cannot hold this",
		"ttl: 90s":          "spec.forProvider.ttl a cel rule's way back from v1beta2 gives another value",
		"zones: '${ZONES}'": "spec.forProvider.zones it has a placeholder",
	} {
		testkit.Contains(t, inWords(move(fields, false).Findings), want)
	}
	allowed := move("ttl: 90s", true)
	same(t, allowed.New, object(t, "DB team/a", "spec: {forProvider: {minutes: 1}}"))
	testkit.Contains(t, inWords(allowed.Warnings), "a cel rule's way back")
}
