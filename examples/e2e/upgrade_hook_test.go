package e2e

import (
	"encoding/json"
	"testing"
)

func TestUpgradeChecksABumpAfterUpjetsConverters(t *testing.T) {
	t.Parallel()
	const untried = "its conversions were not tried"
	u := &upgrading{site: newSite(t, gadget), backups: t.TempDir()}
	rules := map[string]string{"convgen.dev/rules": "kinds: [{kind: Gadget.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [hook: upjetConverters]}]"}
	next := func(description string) string {
		crd := u.release(t, v1beta2, gadget.versions...)
		crd.APIVersion, crd.Kind, crd.Annotations = "apiextensions.k8s.io/v1", "CustomResourceDefinition", rules
		root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		root.Description = "Deprecated."
		if description != "" {
			spec := root.Properties["spec"]
			spec.Description = description
			root.Properties["spec"] = spec
		}
		text, err := json.Marshal(crd)
		must(t, err)
		return writeFile(t, "crds.json", text)
	}
	u.install(t, v1beta1, bothVersions...)
	u.install(t, v1beta2, bothVersions...)
	u.apply(t, u.manifest(v1beta2, "one", "{forProvider: {networkName: a}}"))
	expectText(t, u.upgrade(t, 1, next("")), untried) // objects may be stored as v1beta1

	u.storage(t, 0, "migrate", "--all")
	expectText(t, u.upgrade(t, 0, next("")), isSafe)
	expectText(t, u.upgrade(t, 1, next("Another schema.")), untried)
	expectText(t, u.storage(t, 1, "check", "--all", "--retire", v1beta1, "--crds", next("")), untried)

	u.apply(t, u.manifest(v1beta2, "two", "{forProvider: {dbName: a}, initProvider: {dbName: b}}"))
	expectText(t, u.upgrade(t, 1, next("")), "two: spec.initProvider.dbName")
}
