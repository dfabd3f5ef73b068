package migration

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/policy"
)

var singlePolicyPath, policySetPath = specPath.Child("managementPolicy"), specPath.Child("managementPolicies")

// policyTable says what each value of managementPolicy allows.
type policyTable = map[policy.Single]policy.Set

var crossplanePolicies = []policy.Single{policy.FullControl, policy.ObserveOnly, policy.OrphanOnDelete}

// kubernetesPolicies are provider-kubernetes's, which had the field before Crossplane did.
var kubernetesPolicies = policyTable{
	"Default":             {policy.All},
	"ObserveCreateUpdate": {policy.Observe, policy.Create, policy.Update},
	"ObserveDelete":       {policy.Observe, policy.Delete},
	"Observe":             {policy.Observe},
}

// translatePolicies needs no rule for values that it knows. As two stashes, the old
// field would lose its effect and the new one would default to everything.
// It returns why the step cannot translate every valid object, unless a hook may.
func (p *planner) translatePolicies() (incomplete error) {
	single, oldSet, set := p.old.At(singlePolicyPath), p.old.At(policySetPath), p.next.At(policySetPath)
	if !isString(single) || p.next.At(singlePolicyPath) != nil ||
		!isStringList(set) || oldSet != nil && !isStringList(oldSet) {
		return nil
	}
	step := &conversion.Policies{OldDefault: defaultOf(single, policy.FullControl)}
	step.NewDefault = defaultOf(set, policy.Set{policy.All})
	change := Change{
		Path: singlePolicyPath.String(), Change: ValuesChanged, Step: "map", Detail: "to " + policySetPath.String(),
	}
	var err error
	step.Values, err = p.policyValues(single, set, step.OldDefault)
	switch {
	case err != nil && p.hooks != nil:
		step.Values, change.Warning = nil, "unless the hook sets both policy fields, they are wrong: "+err.Error()
	case err != nil:
		incomplete, change.Warning = fmt.Errorf("%s: %w", singlePolicyPath, err), err.Error()
	}
	p.last, p.changes = append(p.last, conversion.Step{Policies: step}), append(p.changes, change)
	p.old, p.next = p.old.With(singlePolicyPath, nil).With(policySetPath, nil), p.next.With(policySetPath, nil)
	return incomplete
}

// policyValues returns the step's table, or nil where Crossplane's own is right.
// With an error, the table has the values that can be translated.
func (p *planner) policyValues(single, set *schema.Node, standard policy.Single) (policyTable, error) {
	values := enumOf[policy.Single](single)
	ruled := p.applyPolicyRules(values)
	if values == nil {
		values = crossplanePolicies
		if kubernetesPolicies[standard] != nil {
			values = slices.Collect(maps.Keys(kubernetesPolicies))
		}
		if len(ruled) > 0 {
			values = slices.Collect(maps.Keys(ruled))
		}
		values = append(slices.Clone(values), defaultOf(single, slices.Min(values)))
	}
	values = xslices.SortedSet(values)
	table := policyTable{}
	var unknown []string
	for _, value := range values {
		switch actions, known := value.Set(); {
		case ruled[value] != nil:
			table[value] = ruled[value]
		case known:
			table[value] = actions
		case kubernetesPolicies[value] != nil:
			table[value] = slices.Clone(kubernetesPolicies[value])
		default:
			unknown = append(unknown, fmt.Sprintf("%q", value))
		}
	}
	results, allowed := maps.Clone(table), enumOf[policy.Action](set.Items)
	maps.DeleteFunc(table, func(_ policy.Single, actions policy.Set) bool { return lacking(actions, allowed) != "" })
	if unknown != nil {
		return table, fmt.Errorf("convgen cannot tell which actions are allowed by %s; list them in a rule such as "+
			"map: {path: %s, values: {%s: 'Observe,Create'}}",
			strings.Join(unknown, ", "), singlePolicyPath, unknown[0])
	}
	if deletion := specPath.Child("deletionPolicy"); p.old.At(deletion) != nil && p.next.At(deletion) == nil {
		results["deletionPolicy: Orphan"], _ = policy.OrphanOnDelete.Set()
	}
	if err := checkPolicyTable(results, allowed); err != nil {
		return table, err
	}
	if len(ruled) == 0 && slices.Equal(values, crossplanePolicies) {
		table = nil
	}
	return table, nil
}

// checkPolicyTable makes sure that either direction has a result within the target's enum.
func checkPolicyTable(table policyTable, allowed []policy.Action) error {
	observes := false
	for _, value := range slices.Sorted(maps.Keys(table)) {
		observes = observes || table[value].Equal(policy.Set{policy.Observe})
		if action := lacking(table[value], allowed); action != "" {
			return fmt.Errorf("%q allows %q, which the enum of %s lacks; "+
				"add it there, or list other actions in a map rule", value, action, policySetPath)
		}
	}
	if !observes {
		return fmt.Errorf("no value allows only to observe, so none can stand for a set that does; "+
			"add %s to its values", policy.ObserveOnly)
	}
	return nil
}

// lacking returns an action that is not in an enum, or "".
func lacking(actions policy.Set, enum []policy.Action) policy.Action {
	return xslices.Find(actions, func(a policy.Action) bool { return enum != nil && !slices.Contains(enum, a) })
}

// applyPolicyRules reads the map rules for managementPolicy, whose new values are actions with commas between them.
func (p *planner) applyPolicyRules(enum []policy.Single) policyTable {
	table := policyTable{}
	paths := []string{singlePolicyPath.String(), policySetPath.String()}
	for _, rule := range p.rules {
		if rule.Map != nil && slices.Contains(paths, rule.Map.Path) {
			p.outcomes[rule] = addPolicyRows(table, rule.Map.Values, enum)
		}
	}
	return table
}

func addPolicyRows(table policyTable, rows config.Table, enum []policy.Single) error {
	for _, row := range rows {
		value, set := policy.Single(row.Old), policy.Of(strings.Fields(strings.ReplaceAll(row.New, ",", " ")))
		switch {
		case table[value] != nil:
			return invalidf("%s has two rows for %q; remove one", singlePolicyPath, value)
		case enum != nil && !slices.Contains(enum, value):
			return invalidf("the older version does not allow %q at %s; use one of %q", value, singlePolicyPath, enum)
		case len(set) == 0 || set.Support() != policy.Supported:
			return invalidf("%q is no set of policies that crossplane-runtime supports; "+
				"write '*', or actions such as 'Observe,Create,Delete'", row.New)
		}
		table[value] = set
	}
	return nil
}

// enumOf returns the strings of a field's enum, or nil.
func enumOf[T ~string](field *schema.Node) (values []T) {
	for _, entry := range field.Props.Enum {
		var value *T
		if json.Unmarshal(entry.Raw, &value) == nil && value != nil {
			values = append(values, *value)
		}
	}
	return values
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
