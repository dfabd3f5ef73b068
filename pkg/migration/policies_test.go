package migration_test

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func policyKind(t *testing.T, single, actions string) string {
	t.Helper()
	return testkit.CRD(t, "Thing", "managementPolicy: "+single, "managementPolicies: ['"+actions+"']")
}

func TestPoliciesWithNoSafeTranslationAreIncomplete(t *testing.T) {
	table := func(values string) string {
		return rules("map: {path: spec.managementPolicy, values: {" + values + "}}")
	}
	for _, c := range []struct{ single, actions, config, want string }{
		{"Managed|ObserveOnly", "str", "", `spec.managementPolicy: convgen cannot tell`},
		{"str=Managed", "str", "", `allowed by "Managed"`},
		{"Managed|Kept|Observe", "str", table("Managed: '*'"), `allowed by "Kept"`},
		{"FullControl|OrphanOnDelete", "str", "", "no value allows only to observe"},
		{"OrphanOnDelete|ObserveOnly", "Observe|Create|Update", "", `allows "LateInitialize", which the enum`},
		{"Managed|Observe", "str", table("Managed: Create"), `:6: Thing.demo.convgen.dev: "Create" is no set`},
		{"Managed|Observe", "str", table("Manged: '*'"), `does not allow "Manged"`},
	} {
		project, err := tryLoad(t, policyKind(t, c.single, c.actions), c.config)
		if err == nil {
			err = project.Kinds[0].Incomplete
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.single, err, c.want)
		}
	}
}

func TestAHookMayTranslateUnknownPolicies(t *testing.T) {
	changes := load(t, policyKind(t, "Managed|Observe", "str"), rules("hook: policies")).Changes()
	testkit.Contains(t, testkit.JSON(t, changes), "unless the hook sets both policy fields")
}
