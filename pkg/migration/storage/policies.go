package storage

import (
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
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
	text, _ := o.MarshalJSON() // it was decoded from JSON
	tree, _ := jsontree.Parse(string(text))
	return tree
}

func policyFindings(k *kind, o *object, settings *jsontree.Node) (findings finding.List) {
	if message := policycheck.Unsupported(settings); message != "" {
		findings = append(findings,
			finding.UnsupportedPolicies.Atf(at(k.name, nameOf(o), policycheck.Path), "%s", message))
	}
	if limitsControl(settings.Get("spec").Get("managementPolicy")) && k.dropsSinglePolicy() {
		findings = append(findings, finding.PolicyDropped.Atf(at(k.name, nameOf(o), "spec.managementPolicy"),
			"the --crds drop this from %s, which stores it, so the object would get the default, full control; "+
				"pause it before you install them, and then apply its manifest from convgen migrate", k.storage))
	}
	return findings
}

func (c *cluster) warnOfPolicies(k *kind) {
	if k.planned.Incomplete != nil {
		c.warn(finding.UnclearPolicy.At(at(k.name, "", ""),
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
