package migration_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

func TestTheKindsOfTheCasesKeepTheLaws(t *testing.T) {
	var kinds []struct {
		Name     string
		Versions []map[string]testkit.Outline
		Rules    []testkit.Object
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Path("testdata", "cases", "outlines.yaml"))), &kinds))
	for _, kind := range kinds {
		if kind.Rules == nil {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			config := "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: " + testkit.JSON(t, kind.Rules) + "}]"
			expectLaws(t, load(t, testkit.CRDFromOutlines("Thing", kind.Versions...), config), 1)
		})
	}
}
