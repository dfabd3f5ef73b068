package namespaced

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestACounterpartIsValidatedAndKeepsItsDefaults(t *testing.T) {
	dir := t.TempDir()
	old := testkit.CRD(t, "DB", `{for: {zone: str, size: num, tier: "str=basic"}, `+oldSettings+`}`)
	next := strings.NewReplacer(`"Cluster"`, `"Namespaced"`, `"zone":{`, `"zone":{"x-kubernetes-validations":[{"rule":"self != 'x'"}],`).
		Replace(testkit.CRD(t, "DB", `{for: {zone: str, size: num, tier: "str=premium"}, `+newSettings+`}`))
	testkit.Write(t, dir, "old.json", strings.ReplaceAll(old, testkit.Group, oldGroup))
	testkit.Write(t, dir, "new.json", strings.ReplaceAll(next, testkit.Group, newGroup))
	catalog, err := migration.Open(migration.Sources{CRDs: []string{dir}})
	testkit.Must(t, err)
	outcomes := run(t, AddNew, nodes{
		object(t, "DB a", "spec: {forProvider: {zone: a, size: '${SIZE}'}}"), object(t, "DB b", "spec: {forProvider: {zone: x}}"),
	}, Options{Catalog: catalog, Namespace: "team"})
	same(t, outcomes[0].New, object(t, "DB team/a", "spec: {forProvider: {zone: a, size: '${SIZE}', tier: basic}}"))
	testkit.Contains(t, inWords(outcomes[0].Warnings), `unset, it is "basic"`)
	testkit.Contains(t, inWords(outcomes[1].Findings), "spec.forProvider.zone", "would reject it: failed rule: self != 'x'")
}
