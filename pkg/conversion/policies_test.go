package conversion_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/typed"
)

func TestAForgedRecordGivesNoSetThatTheOldValueDoesNotStandFor(t *testing.T) {
	converter := caseConverter(t, "vault")
	for _, forged := range []string{
		`"was":{"spec.managementPolicy":{"managementPolicies":["*"]}}`,
		`"was":{"spec.managementPolicy":{"managementPolicies":["Observe","Create","Update","LateInitialize"]}}`,
		`"was":{"spec.managementPolicy":{"managementPolicies":"*"}}`,
		`"was":{"spec.managementPolicy":{}}`,
		`"was":{"spec.managementPolicy":["*"]}`,
		`"saved":{"spec.managementPolicies":["*"]}`,
	} {
		given := testkit.Patched(testkit.Whole("Vault", "v1beta1", object{"managementPolicy": "ObserveOnly"}),
			object{"metadata": object{"annotations": object{record.Key: `{"v":1,"v1beta2>v1beta1":{` + forged + `}}`}}})
		if got := testkit.JSON(t, convert(t, converter, given, "v1beta2")["spec"]); got != `{"managementPolicies":["Observe"]}` {
			t.Errorf("%s gave %s", forged, got)
		}
	}
}

func TestOddPoliciesAllowOnlyToObserve(t *testing.T) {
	converter := caseConverter(t, "vault")
	for _, odd := range []any{7, true, "", []any{"FullControl"}, object{}} {
		up := convert(t, converter, testkit.Whole("Vault", "v1beta1", object{"managementPolicy": odd}), "v1beta2")
		down := convert(t, converter, testkit.Whole("Vault", "v1beta2", object{"managementPolicies": odd}), "v1beta1")
		if got := fmt.Sprint(up["spec"], down["spec"]); got != "map[managementPolicies:[Observe]] map[managementPolicy:ObserveOnly]" {
			t.Errorf("%v gave %s", odd, got)
		}
	}
}

func TestAPauseSurvivesAGoTypeThatOmitsEmptyLists(t *testing.T) {
	type policies struct {
		ManagementPolicy   string   `json:"managementPolicy,omitempty"`
		ManagementPolicies []string `json:"managementPolicies,omitempty"`
	}
	type vault struct {
		metav1.ObjectMeta `json:"metadata"`
		Spec              struct{ policies } `json:"spec"`
	}
	var paused, old vault
	paused.Spec.ManagementPolicies = []string{}
	testkit.Must(t, typed.ByEngine(caseConverter(t, "vault"), typed.Route{Group: testkit.Group, Kind: "Vault", From: "v1beta2", To: "v1beta1"}, &paused, &old, nil))
	if old.Spec.ManagementPolicy != "ObserveOnly" {
		t.Errorf("got %+v", old.Spec)
	}
}

// The first release wrote ObserveOnly whatever the enum was.
func TestASetThatWasSavedBesideAValueOutsideTheEnumComesBack(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "managementPolicy: Default|ObserveDelete|Observe", "managementPolicies: strs=*")
	stored := annotated(whole(t, "Thing", "v1beta1", "managementPolicy: ObserveOnly"), record.Key,
		`{"v":1,"v1beta2>v1beta1":{"was":{"spec.managementPolicy":{"managementPolicies":[]}}}}`)
	got := convert(t, converterFor(t, crd, ""), stored, "v1beta2")
	same(t, "paused", whole(t, "Thing", "v1beta2", "managementPolicies: []"), got)
}
