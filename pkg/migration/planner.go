package migration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// planner derives one hop. It takes the renames and moves out of the two
// schemas, working inwards, and then compares what is left.
type planner struct {
	old, next *schema.Node
	rules     []*config.Rule
	// outcomes has an entry for each rule: nil if it applied, or why it did not.
	outcomes map[*config.Rule]error

	early, middle, late, last, hooks []conversion.Step
	lists                            []conversion.KeyedList
	changes                          []Change
	// renamed holds the paths, by their names, that move rules account for.
	// mergedInto holds the targets of moves in the same way.
	renamed, mergedInto map[string]bool
	// moves are all that take a value elsewhere, in order and by their names.
	moves []route
	// rewritten is [compat.Conversion.Rewritten].
	rewritten map[*schema.Node]*schema.Node
}

func newPlanner(old, next *schema.Node) *planner {
	return &planner{
		old: old, next: next, outcomes: map[*config.Rule]error{},
		renamed: map[string]bool{}, mergedInto: map[string]bool{}, rewritten: map[*schema.Node]*schema.Node{},
	}
}

// plan's error is that of [Kind.Incomplete]. What is wrong with a rule is in its outcome.
func (p *planner) plan() error {
	old, next := p.old, p.next // before moves change it
	for _, rule := range p.rules {
		switch {
		case rule.Move != nil:
			p.outcomes[rule] = p.applyMoveRule(rule.Move)
		case rule.ExternalName != nil:
			p.outcomes[rule] = p.applyExternalNameRule(rule.ExternalName, next)
		case rule.Hook != "":
			p.outcomes[rule] = nil
			p.hooks = append(p.hooks, conversion.Step{Hook: rule.Hook})
			p.changes = append(p.changes, Change{Change: Hooked, Step: "hook", Detail: rule.Hook})
		}
	}
	p.moveInitFields()
	err := p.translatePolicies()
	p.reshape()
	p.noteTightened(old, next)
	slices.SortStableFunc(p.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return err
}

// waitingName is how a path spells the name that a value waits under; see rename.
var waitingName = regexp.MustCompile(`\["to ([^"]*)"\]`)

// reshape plans the steps at single fields.
func (p *planner) reshape() {
	pairs := compare(p.old, p.next)
	ruled, dropped := p.applyValueRules(pairs), p.applyDropRules(pairs)
	var stepped []string
	suggestions := suggester{pairs: pairs}
	for i, field := range pairs {
		path := field.stepPath.String()
		step, name := stepFor(field)
		if rule := ruled[i]; rule.name != "" {
			step, name = rule.Step, rule.name
			dropped[path] = dropped[path] || step.Map == nil // what a cast or a stash would drop, it carries
		}
		if name != "" {
			p.middle, stepped = append(p.middle, step), append(stepped, path)
		}
		if change := field.change(); name != "" && !p.isRenamed(field) {
			change.Step, change.Change = name, cmp.Or(change.Change, ValuesChanged)
			if field.isLost() && field.isInSpec() && !dropped[path] {
				change.Warning, change.Rule = lostEffectWarning, suggestions.rule(field)
			}
			if value := field.uncastable(mappedValues(step)); value != "" && !dropped[path] {
				change.Warning = fmt.Sprintf(uncastableWarning, value)
			}
			p.changes = append(p.changes, change)
		}
		if field.defaultReplacesNull() {
			p.changes = append(p.changes, Change{
				Path: field.oldPath.String(), Change: TypeChanged, Detail: "no longer nullable", Warning: nullWarning,
			})
		}
		p.noteRewritten(field, step, name)
		p.noteDefault(field, step)
	}
	p.listKeys(pairs, stepped)
}

const (
	lostEffectWarning = "the newer version cannot hold this field, so it is preserved but has no effect; " +
		"add a move rule, or a drop rule to accept that"
	uncastableWarning = "a value such as %s has no form in the newer type, so it is preserved but has no effect; " +
		"add a map rule or a hook, and a drop rule to accept what is left"
	nullWarning = "a null here is preserved, but the newer version gives the field its default; keep it nullable"
)

func stepFor(field pair) (step conversion.Step, name string) {
	path := field.stepPath.String()
	switch field.relation {
	case onlyOld, onlyNew, unrelated:
		step.Stash, name = &conversion.Stash{Path: path, Old: field.old != nil, New: field.next != nil}, "stash"
	case unwrapped:
		step.Unwrap, name = &conversion.Unwrap{Path: path, Keys: defaultedKeys(field.old)}, "unwrap"
	case wrapped:
		step.Unwrap, name = &conversion.Unwrap{Path: path, Reverse: true, Keys: defaultedKeys(field.next)}, "unwrap"
	case castable:
		step.Cast, name = &conversion.Cast{Path: path}, "cast"
	}
	return step, name
}

func defaultedKeys(list *schema.Node) map[string]json.RawMessage {
	defaults := map[string]json.RawMessage{}
	for _, key := range list.Keys {
		field := list.Items.Field(key)
		if field != nil && field.Props.Default != nil && len(field.Props.Default.Raw) > 0 {
			defaults[key] = field.Props.Default.Raw
		}
	}
	return defaults
}

func (p pair) defaultReplacesNull() bool {
	return p.old.IsNullable() && p.next != nil && !p.next.IsNullable() && p.next.Props.Default != nil && p.isInSpec()
}

// isRenamed is true for what a move rule leaves behind: a block without its
// fields, or a field in a list's later items.
func (p *planner) isRenamed(field pair) bool {
	return field.relation == onlyOld && p.isAllRenamed(field.oldPath, field.old) ||
		field.relation == onlyNew && p.isAllRenamed(field.newPath, field.next)
}

func (p *planner) isAllRenamed(path fieldpath.Path, n *schema.Node) bool {
	if p.renamed[path.Names().String()] {
		return true
	}
	names := n.Item().Names()
	for _, name := range names {
		if !p.isAllRenamed(path.Child(name), n.Item().Field(name)) {
			return false
		}
	}
	return len(names) > 0
}

// listKeys notes the keyed lists that have a step inside.
func (p *planner) listKeys(pairs []pair, stepped []string) {
	for _, list := range pairs {
		if list.relation != sameList || len(list.old.Keys)+len(list.next.Keys) == 0 {
			continue
		}
		path := list.stepPath.String()
		if slices.ContainsFunc(stepped, func(inner string) bool { return fieldpath.Within(inner, path) }) {
			p.lists = append(p.lists, conversion.KeyedList{Path: path, OldKeys: list.old.Keys, NewKeys: list.next.Keys})
		}
	}
}
