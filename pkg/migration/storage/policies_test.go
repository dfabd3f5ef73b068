package storage

import (
	"encoding/json"
	"testing"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestOnlyADroppedPolicyThatLimitsControlIsAFinding(t *testing.T) {
	k := &kind{storage: "v1beta1"}
	testkit.Must(t, json.Unmarshal([]byte(testkit.CRD(t, "Thing", "managementPolicy: str")), &k.installed))
	testkit.Must(t, json.Unmarshal([]byte(testkit.CRD(t, "Thing", "managementPolicies: [str]")), &k.release))
	for value, want := range map[string]int{"Default": 0, "FullControl": 0, "ObserveDelete": 1, "ObserveOnly": 1} {
		o := &object{}
		text := `{"kind":"Thing","spec":{"forProvider":{},"managementPolicy":"` + value + `"}}`
		testkit.Must(t, o.UnmarshalJSON([]byte(text)))
		if findings := policyFindings(k, o, managedSettings(o)); len(findings) != want {
			t.Errorf("%s: got %v", value, findings)
		}
	}
}

func TestAnIncompletePlanGetsAWarning(t *testing.T) {
	for value, want := range map[string]int{"OrphanOnDelete": 0, "Paused": 1} {
		crd := testkit.CRD(t, "Thing", "managementPolicy: FullControl|ObserveOnly|"+value, "managementPolicies: [str]")
		project, err := migration.Load(migration.Sources{CRDs: []string{testkit.Write(t, t.TempDir(), "crd.json", crd)}})
		testkit.Must(t, err)
		c := &cluster{}
		c.warnOfPolicies(&kind{planned: resource.New(project.Kinds[0])})
		if got := c.report(t.Context()).Warnings; len(got) != want {
			t.Errorf("%s: got %q", value, got)
		}
	}
}
