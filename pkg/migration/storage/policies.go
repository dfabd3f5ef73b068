package storage

import (
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

// managedSettings returns a managed resource as a tree, and nil for any other
// object, whose fields of the same names may mean anything.
func managedSettings(o *object) *jsontree.Node {
	if spec, _ := o.Object["spec"].(map[string]any); spec["forProvider"] == nil {
		return nil
	}
	return treeOf(o)
}

func policyFindings(k *kind, o *object, settings *jsontree.Node) (findings finding.List) {
	if message := policycheck.Unsupported(settings); message != "" {
		findings = append(findings, finding.UnsupportedPolicies.Atf(k.in(o, policycheck.Path), "%s", message))
	}
	if limitsControl(settings.Get("spec").Get("managementPolicy")) && k.dropsSinglePolicy() {
		findings = append(findings, finding.PolicyDropped.Atf(k.in(o, "spec.managementPolicy"),
			"the --crds drop this from %s, which stores it, so the object would get the default, full control; "+
				"pause it before you install them, and then apply its manifest from convgen migrate", k.storage))
	}
	if losesExternalName(o, settings) {
		findings = append(findings, finding.NoExternalName.At(k.in(o, record.ExternalNamePath), "is not set, "+
			"though the resource exists; an install restarts the provider, which may then create a second one",
			"set it to the resource's name, which status.atProvider.id is or holds"))
	}
	return findings
}

// losesExternalName is true of a resource whose name only the running provider knows. upjet learns
// the name after an asynchronous create, and the reconciler stores it only when it late-initializes.
func losesExternalName(o *object, settings *jsontree.Node) bool {
	policies := policycheck.Of(settings)
	storesNoName := policies.Allows(policy.Create) && !policies.Allows(policy.LateInitialize)
	exists := settings.Get("status").Get("atProvider").Get("id").Text() != ""
	return storesNoName && exists && o.GetAnnotations()[record.ExternalNameKey] == ""
}

func (c *cluster) warnOfPolicies(k *kind) {
	if k.planned.Incomplete != nil {
		c.warn(finding.UnclearPolicy.At(k.at(""),
			"cannot tell what each managementPolicy becomes in another version; convgen diff says why",
			"compare its objects' policies in both versions yourself"))
	}
}

// limitsControl is true for a value that may allow less than everything. Default is provider-kubernetes's FullControl.
func limitsControl(single *jsontree.Node) bool {
	return single != nil && single.Text() != string(policy.FullControl) && single.Text() != "Default"
}

// dropsSinglePolicy reports whether the release replaces managementPolicy within
// the storage version, where no webhook is asked.
func (k *kind) dropsSinglePolicy() bool {
	has := func(d *definition) bool {
		_, found := crd.Version(d, k.storage).Schema.OpenAPIV3Schema.Properties["spec"].Properties["managementPolicy"]
		return found
	}
	return crd.Version(k.release, k.storage) != nil && has(k.installed) && !has(k.release)
}
