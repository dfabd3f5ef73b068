package migration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// planner derives one hop. It takes the renames and moves out of the two
// schemas, working inwards, and then compares what is left.
type planner struct {
	old, next *schema.Node
	// given are the two schemas before moves change them.
	given [2]*schema.Node
	roots roots
	rules []*config.Rule
	// outcomes has an entry for each rule: nil if it applied, or why it did not.
	outcomes map[*config.Rule]error

	vias, early, middle, late, last, hooks []conversion.Step
	lists                                  []conversion.KeyedList
	changes                                []Change
	// renamed holds the paths, by their names, that move rules account for.
	// mergedInto holds the targets of moves in the same way.
	renamed, mergedInto map[string]bool
	// targets are those of the move rules so far, and firsts their sources in a list's first item.
	targets, firsts []fieldpath.Path
	// awaited are the targets whose values wait under another name, so that no other can merge with them.
	awaited []fieldpath.Path
	// moves are all that take a value elsewhere, in order and by their names.
	moves []route
	// copied are those of them that leave it in its place too, and computed those that make another value of it.
	copied, computed []route
	// filled are the newer version's fields that a rule may set whatever the object has.
	filled []fieldpath.Path
	// rewritten is [compat.Conversion.Rewritten].
	rewritten map[*schema.Node]*schema.Node
}

func newPlanner(old, next *schema.Node, rules []*config.Rule) *planner {
	return &planner{
		old: old, next: next, given: [2]*schema.Node{old, next}, roots: rootsOf(old, next), rules: rules,
		outcomes: map[*config.Rule]error{},
		renamed:  map[string]bool{}, mergedInto: map[string]bool{}, rewritten: map[*schema.Node]*schema.Node{},
	}
}

// plan's error is that of [Kind.Incomplete]. What is wrong with a rule is in its outcome.
func (p *planner) plan() error {
	for _, rule := range p.rules {
		switch {
		case rule.Move != nil:
			p.outcomes[rule] = p.applyMoveRule(rule.Move)
		case rule.ExternalName != nil:
			p.outcomes[rule] = p.applyExternalNameRule(rule.ExternalName, p.given[1])
		case rule.Hook != "":
			p.outcomes[rule] = nil
			p.hooks = append(p.hooks, conversion.Step{Hook: rule.Hook})
			p.changes = append(p.changes, Change{Change: Hooked, Step: "hook", Detail: rule.Hook})
		}
	}
	p.moveInitFields()
	err := p.translatePolicies()
	p.reshape()
	return err
}

func (p *planner) steps() []conversion.Step {
	return slices.Concat(p.vias, p.early, p.middle, p.late, p.last, p.hooks)
}

// reshape plans the steps at single fields.
func (p *planner) reshape() {
	pairs := compare(p.old, p.next)
	ruled, dropped := p.applyMapRules(pairs), p.applyDropRules(pairs)
	var stepped []string
	suggestions := suggester{pairs: pairs}
	for i, field := range pairs {
		path := field.stepPath.String()
		step, name := stepFor(field)
		if ruled[i] != nil {
			step, name = conversion.Step{Map: ruled[i]}, "map"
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
				Path: spelled(field.oldPath).String(), Change: TypeChanged, Detail: "no longer nullable",
				Warning: nullWarning,
			})
		}
		p.noteRewritten(field, step, name)
		p.noteDefault(field, step)
	}
	p.lists = keyedLists(pairs, stepped)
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

// keyedLists returns the keyed lists that have a step inside.
func keyedLists(pairs []pair, stepped []string) (lists []conversion.KeyedList) {
	for _, list := range pairs {
		if list.relation != sameList || len(list.old.Keys)+len(list.next.Keys) == 0 {
			continue
		}
		path := list.stepPath.String()
		if slices.ContainsFunc(stepped, func(inner string) bool { return fieldpath.Within(inner, path) }) {
			lists = append(lists, conversion.KeyedList{Path: path, OldKeys: list.old.Keys, NewKeys: list.next.Keys})
		}
	}
	return lists
}
