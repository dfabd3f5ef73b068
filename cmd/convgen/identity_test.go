package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

func TestStampedCRDsAloneConvertNamesAndPolicies(t *testing.T) {
	folder := testkit.Path("testdata", "cases", "vault")
	dir := provider(t, testkit.Read(t, folder, "convgen.yaml"), map[string]string{"vault.yaml": testkit.Read(t, folder, "crd.yaml")})
	convgen(t, exitClean, "", "generate", "--out", "conversions", "--stamp", "--strict")
	t.Chdir(t.TempDir())
	crds := "--crds=" + dir + "/package/crds"

	want := []string{
		`external-name metadata.annotations["crossplane.io/external-name"] externalName`,
		"added spec.forProvider.region stash",
		"values spec.managementPolicy map",
	}
	if diff := cmp.Diff(want, inShort(diffJSON(t, exitClean, crds))); diff != "" {
		t.Error(diff)
	}
	const vault = `{apiVersion: demo.convgen.dev/v1beta1, kind: Vault, spec: {managementPolicy: ObserveOnly},
  metadata: {name: a, annotations: {crossplane.io/external-name: /accounts/1/groups/prod/regions/eu/vaults/keys}}}`
	testkit.Contains(t, convgen(t, exitClean, "---\n"+vault, "convert", crds, "--to", "v1beta2", "-o", "json", "-").stdout,
		`"crossplane.io/external-name":"keys"`, `"groupName":"prod"`, `"region":"eu"`, `"managementPolicies":["Observe"]`)
	convgen(t, exitClean, "", "check", crds)
}
