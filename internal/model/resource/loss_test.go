package resource_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// A path with a question mark is a loss that convgen cannot be sure of.
func TestLossesAreToldFromSpellings(t *testing.T) {
	catalog, err := migration.Open(migration.Sources{
		CRDs:   []string{testkit.Write(t, t.TempDir(), "crds.yaml", strings.Join(testkit.RuledCRDs(t), "\n---\n"))},
		Config: testkit.Path("testdata", "rules", "convgen.yaml"),
	})
	testkit.Must(t, err)
	kinds := resource.NewIndex(catalog, func(k *resource.Kind) (*resource.Kind, error) { return k, nil })
	const up, down = "Server v1beta1 v1beta2", "Server v1beta2 v1beta1"
	for _, c := range []struct{ way, spec, want string }{
		{up, "drainTimeout: 90s, zones: '', config: 'a:  1 # b', tags: [a], moreTags: [a, b]", ""},
		{up, "labels: [{key: b, value: b}, {key: a, value: a}], values: {scale: {count: 1}}", ""},
		{up, "drainTimeout: 1500ms, secret: a, configMap: b", "configMap drainTimeout"},
		{up, `config: "a: 1\n---\nb: 2"`, "config"},
		{up, "replicas: 1, values: {scale: {count: 2}}", "replicas"},
		{up, "probes: [{period: 60s}, {period: often, note: a}]", "probes[1].note probes[1].period"},
		{up, "disk: {size: 1, unit: Mi, type: a}", "disk.size? disk.unit?"},
		{down, "tier: basic, name: a, displayName: a, backup: {target: a}, source: a", ""},
		{down, "tier: gold, name: a, displayName: b", "displayName tier"},
		{down, "sourceKind: secret, zones: ['a,b']", "sourceKind zones"},
		{down, "disk: {bytes: 1024, type: a, class: b}", "disk.class?"},
		{"Cache v1beta1 v1beta3", "forProvider: {ttl: 90s}", "forProvider.ttl?"},
		{"Cache v1beta3 v1beta1", "forProvider: {ttlMinutes: 1, name: a, displayName: b}", "forProvider.displayName"},
	} {
		way := strings.Fields(c.way)
		kind, err := kinds.Find(way[0] + "." + testkit.Group)
		testkit.Must(t, err)
		object, err := jsontree.Parse(testkit.JSON(t, testkit.Decode(t,
			"apiVersion: "+testkit.Group+"/"+way[1]+"\nkind: "+way[0]+"\nspec: {"+c.spec+"}")))
		testkit.Must(t, err)
		_, losses, err := kind.ConvertWithLosses(object, way[2])
		testkit.Must(t, err)
		var paths []string
		for _, loss := range losses {
			path := loss.Path[1:].String()
			if loss.Inexact {
				path += "?"
			}
			paths = append(paths, path)
		}
		slices.Sort(paths)
		if got := strings.Join(paths, " "); got != c.want {
			t.Errorf("%s: %s: got %q, want %q", c.way, c.spec, got, c.want)
		}
	}
}
