package roundtrip

import (
	"fmt"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/internal/schema"
	"github.com/convgen/convgen/pkg/policy"
)

const singleField, setField, deletionField = "managementPolicy", "managementPolicies", "deletionPolicy"

var policySets = policy.ReconcilerSets()

// setPolicies makes the sets that matter, which random lists seldom are.
func (g *generator) setPolicies(o object, n *schema.Node) {
	set := []any{}
	for _, action := range pick(g, pick(g, policySets...), policy.Set{policy.All}, policySets[len(policySets)-1-g.IntN(8)]) {
		set = append(set, string(action))
	}
	choices := object{
		singleField:   string(pick(g, policy.FullControl, policy.OrphanOnDelete, policy.ObserveOnly)),
		setField:      set,
		deletionField: string(pick(g, policy.DeletionDelete, policy.DeletionOrphan)),
	}
	for _, name := range sortedKeys(choices) {
		if n.Field("spec").Field(name) != nil && g.chance(0.6) {
			grown(o, "spec")[name] = choices[name]
		}
	}
}

// policyFaults lists what the result allows a provider and the source does not.
// A saved set may allow more than the older version's value can say.
func (o *oracle) policyFaults(source, result object, up bool) (faults []string) {
	if !o.changesPolicies || o.hooked || objectAt(source, "spec") == nil || objectAt(result, "spec") == nil {
		return nil
	}
	from, to := o.next, o.old
	if up {
		from, to = to, from
	}
	before, after := allowed(source, from), allowed(result, to)
	preserved, _ := member(source, "metadata", "annotations", record.Key).(string)
	if up && strings.Contains(preserved, singleField) {
		after, _ = after.Single().Set()
	}
	if strings.Contains(preserved, `"`+string(record.Orphan)+`"`) {
		before = append(before, policy.Delete) // the saved set overrode Orphan all along
	}
	for _, action := range actions {
		if action != policy.Observe && after.Allows(action) && !before.Allows(action) {
			faults = append(faults, fmt.Sprintf("spec.%s: the result allows %s, and the source does not", setField, action))
		}
	}
	return faults
}

var actions = []policy.Action{policy.Observe, policy.Create, policy.Update, policy.Delete, policy.LateInitialize, policy.Replace}

// allowed names each action that an object allows, once the API server has set its defaults.
func allowed(o object, n *schema.Node) (result policy.Set) {
	limit, _ := specField(o, n, singleField, policy.FullControl).Set()
	set := specField(o, n, setField, policy.Set{policy.All})
	deletes := set.Deletes(specField(o, n, deletionField, policy.DeletionDelete))
	for _, action := range actions {
		if set.Support() != policy.Unsupported && set.Allows(action) && (action != policy.Delete || deletes) && (limit.Allows(action) || limit.Allows(policy.All)) {
			result = append(result, action)
		}
	}
	return result
}

func specField[T any](o object, n *schema.Node, name string, otherwise T) T {
	text, field := encode(member(o, "spec", name)), n.Field("spec").Field(name)
	if string(text) == "null" && field != nil && field.Props.Default != nil {
		text = field.Props.Default.Raw
	}
	var value *T
	if kjson.UnmarshalCaseSensitivePreserveInts(text, &value) != nil || value == nil {
		return otherwise
	}
	return *value
}
