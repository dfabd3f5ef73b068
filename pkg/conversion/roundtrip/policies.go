package roundtrip

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/policy"
)

const singleField, setField, deletionField = "managementPolicy", "managementPolicies", "deletionPolicy"

var policySets = policy.ReconcilerSets()

// setPolicies makes the sets that matter, which random lists seldom are.
func (g *generator) setPolicies(o object, n *schema.Node) {
	set := []any{}
	chosen := pick(g, pick(g, policySets...), policy.Set{policy.All}, policySets[len(policySets)-1-g.IntN(8)])
	for _, action := range chosen {
		set = append(set, string(action))
	}
	choices := object{
		singleField:   string(pick(g, policy.FullControl, policy.OrphanOnDelete, policy.ObserveOnly)),
		setField:      set,
		deletionField: string(pick(g, policy.DeletionDelete, policy.DeletionOrphan)),
	}
	if len(g.bias.policyValues) > 0 {
		choices[singleField] = string(pick(g, g.bias.policyValues...))
	}
	for _, name := range sortedKeys(choices) {
		if n.Field("spec").Field(name) != nil && g.chance(0.6) {
			grown(o, "spec")[name] = choices[name]
		}
	}
}

// checkPolicies lists what the result allows a provider and the source does not.
// A saved set may allow more than the older version's value can say.
func (o *oracle) checkPolicies(source, result object, up bool) (problems []string) {
	if !o.changesPolicies || o.hooked || objectAt(source, "spec") == nil || objectAt(result, "spec") == nil {
		return nil
	}
	from, to := o.next, o.old
	if up {
		from, to = to, from
	}
	before, after := o.allowed(source, from), o.allowed(result, to)
	problems = checkEnum(source, result, to)
	preserved := annotationOf(source, record.Key)
	if up && strings.Contains(preserved, singleField) {
		after = o.shownOf(after, before)
	}
	if strings.Contains(preserved, `"`+string(record.Orphan)+`"`) {
		before = append(before, policy.Delete) // the saved set overrode Orphan all along
	}
	for _, action := range actions {
		if action != policy.Observe && after.Allows(action) && !before.Allows(action) {
			problems = append(problems,
				fmt.Sprintf("spec.%s: the result allows %s, and the source does not", setField, action))
		}
	}
	return problems
}

// checkEnum finds a managementPolicy that the result's version does not allow.
func checkEnum(source, result object, n *schema.Node) []string {
	field, value := n.Field("spec").Field(singleField), member(result, "spec", singleField)
	text, preserved := encode(value), annotationOf(source, record.Key)
	if field == nil || len(field.Props.Enum) == 0 || value == nil || strings.Contains(preserved, string(text)) {
		return nil // a saved value comes back as it was
	}
	for _, entry := range field.Props.Enum {
		if bytes.Equal(entry.Raw, text) {
			return nil
		}
	}
	return []string{fmt.Sprintf("spec.%s: its enum lacks %s", singleField, text)}
}

var actions = policy.Set{
	policy.Observe, policy.Create, policy.Update, policy.Delete, policy.LateInitialize, policy.Replace,
}

// shownOf returns what the older version's value shows of a saved set.
func (o *oracle) shownOf(saved, before policy.Set) policy.Set {
	if o.policyValues == nil {
		shown, _ := saved.Single().Set()
		return shown
	}
	// A provider's own values need not contain each other, so the set is wrong only if a wider one fits it.
	for _, single := range sortedKeys(o.policyValues) {
		if set := o.policyValues[single]; within(before, set) && !within(set, before) && within(set, saved) {
			return set
		}
	}
	return before
}

func within(set, other policy.Set) bool {
	return !slices.ContainsFunc(actions, func(a policy.Action) bool { return set.Allows(a) && !other.Allows(a) })
}

// allowed names each action that an object allows, once the API server has set its defaults.
func (o *oracle) allowed(whole object, n *schema.Node) policy.Set {
	single := specField(whole, n, singleField, policy.FullControl)
	limit := o.policyValues[single]
	if limit == nil {
		limit, _ = single.Set()
	}
	set := specField(whole, n, setField, policy.Set{policy.All})
	deletes := set.Deletes(specField(whole, n, deletionField, policy.DeletionDelete))
	return xslices.Filter(actions, func(action policy.Action) bool {
		return set.Support() != policy.Unsupported && set.Allows(action) && (action != policy.Delete || deletes) &&
			(limit.Allows(action) || limit.Allows(policy.All))
	})
}

func specField[T any](o object, n *schema.Node, name string, otherwise T) T {
	text, field := encode(member(o, "spec", name)), n.Field("spec").Field(name)
	if string(text) == "null" && field != nil && field.Props.Default != nil {
		text = field.Props.Default.Raw
	}
	var value *T
	if err := unmarshal(text, &value); err != nil || value == nil {
		return otherwise
	}
	return *value
}
