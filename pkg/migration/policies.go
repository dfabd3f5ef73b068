package migration

import (
	"encoding/json"

	"github.com/convgen/convgen/internal/schema"
	"github.com/convgen/convgen/internal/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/policy"
)

var singlePolicyPath, policySetPath = specPath.Child("managementPolicy"), specPath.Child("managementPolicies")

// translatePolicies needs no rule. As two stashes, the old field would lose its
// effect and the new one would default to everything.
func (p *planner) translatePolicies() {
	single, oldSet, set := p.old.At(singlePolicyPath), p.old.At(policySetPath), p.next.At(policySetPath)
	if !isString(single) || p.next.At(singlePolicyPath) != nil || !isStringList(set) || oldSet != nil && !isStringList(oldSet) {
		return
	}
	step := &conversion.Policies{OldDefault: defaultOf(single, policy.FullControl), NewDefault: defaultOf(set, policy.Set{policy.All})}
	p.last = append(p.last, conversion.Step{Policies: step})
	p.changes = append(p.changes, Change{Path: singlePolicyPath.String(), Change: ValuesChanged, Step: "map", Detail: "to " + policySetPath.String()})
	p.old, p.next = p.old.With(singlePolicyPath, nil).With(policySetPath, nil), p.next.With(policySetPath, nil)
}

func isString(field *schema.Node) bool { return field != nil && field.Type == shape.String }

func isStringList(field *schema.Node) bool { return field.IsList() && isString(field.Items) }

func defaultOf[T any](field *schema.Node, otherwise T) T {
	var value *T
	if field.Props.Default == nil || json.Unmarshal(field.Props.Default.Raw, &value) != nil || value == nil {
		return otherwise
	}
	return *value
}
