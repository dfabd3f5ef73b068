package e2e

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

var vault = fixture{crd: "../../testdata/cases/vault/crd.yaml", config: "../../testdata/cases/vault/convgen.yaml", versions: bothVersions}

const (
	vaultID       = "/accounts/1/GROUPS/prod/regions/eu/vaults/keys"
	vaultNamePath = "metadata.annotations[crossplane.io/external-name]"
)

// vaultAt is one vault as a manager would write it in each version.
func vaultAt(t *testing.T, vaults kind, version, name string, size int) *object {
	t.Helper()
	spec, externalName := "{managementPolicy: ObserveOnly, forProvider: {size: %d}}", vaultID
	if version == v1beta2 {
		spec, externalName = "{managementPolicies: [Observe], forProvider: {size: %d, groupName: prod, region: eu}}", "keys"
	}
	manifest := vaults.manifest(version, name, fmt.Sprintf(spec, size))
	set(t, manifest, vaultNamePath, externalName)
	return manifest
}

func TestNamesAndPoliciesSurviveServerSideApply(t *testing.T) {
	t.Parallel()
	vault.forEachStorageVersion(t, func(t *testing.T, vaults kind) {
		for _, s := range scenarios(bothVersions) {
			t.Run(s.String(), func(t *testing.T) {
				name := uniqueName()
				// The manager changes a field, switches version, changes it again, and switches back.
				for step, version := range []string{v1beta1, v1beta1, v1beta2, v1beta2, v1beta1} {
					vaults.apply(t, s.withMetadata(t, vaultAt(t, vaults, version, name, []int{1, 2, 2, 3, 3}[step])))
					for _, through := range s.controllerVersions {
						o := vaults.get(t, through, name)
						set(t, o, "metadata.annotations.reconciled-"+through, "done")
						o = vaults.update(t, "provider", o)
						set(t, o, "status.atProvider.id", vaultID)
						vaults.update(t, "provider", o, "status")
					}
					older, newer := vaults.get(t, v1beta1, name), vaults.get(t, v1beta2, name)
					expect(t, older, vaultNamePath, vaultID)
					expect(t, older, "spec.managementPolicy", "ObserveOnly")
					expect(t, newer, vaultNamePath, "keys")
					expect(t, newer, "spec.forProvider.groupName", "prod")
					expect(t, newer, "spec.forProvider.region", "eu")
					expect(t, newer, "spec.managementPolicies", "[Observe]")
					if t.Failed() {
						t.Fatalf("after apply %d, as %s", step, version)
					}
				}
			})
		}
	})
}

func TestDefaultsNeverWidenAPolicy(t *testing.T) {
	t.Parallel()
	vault.forEachStorageVersion(t, func(t *testing.T, vaults kind) {
		for policies, want := range map[string]string{"[]": "ObserveOnly", "[Observe, Create, Delete]": "ObserveOnly", "[Observe, Create, Update, LateInitialize]": "OrphanOnDelete"} {
			name := uniqueName()
			vaults.create(t, vaults.manifest(v1beta2, name, "{managementPolicies: "+policies+"}"))
			vaults.patch(t, v1beta1, name, types.MergePatchType, "{spec: {forProvider: {size: 1}}}")
			expect(t, vaults.get(t, v1beta1, name), "spec.managementPolicy", want)
			expect(t, vaults.get(t, v1beta2, name), "spec.managementPolicies", policies)
		}
	})
}
