package migration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// invalidRule is a rule that matches a kind and cannot work there. Any other
// error means that it does not match, which a wildcard allows for some kinds.
type invalidRule struct{ error }

// providerPaths is where a short path applies. initProvider is first because it
// borrows the schema of what it lacks from forProvider, which a rule changes.
var providerPaths = []fieldpath.Path{initPath, forPath, atPath}

func isFullPath(path fieldpath.Path) bool {
	return len(path) > 1 && (path[0].Name == "spec" || path[0].Name == "status")
}

// expand returns the paths that a rule's path stands for.
func expand(text string) []fieldpath.Path {
	path, _ := fieldpath.Parse(text) // package config has checked it
	if isFullPath(path) {
		return []fieldpath.Path{path}
	}
	paths := make([]fieldpath.Path, len(providerPaths))
	for i, block := range providerPaths {
		paths[i] = block.With(path...)
	}
	return paths
}

// shorten is the reverse of expand, where that is possible.
func shorten(path fieldpath.Path) fieldpath.Path {
	for _, block := range providerPaths {
		if isWithin(path, block) && !isFullPath(path[len(block):]) {
			return path[len(block):]
		}
	}
	return path
}

func anyExists(root *schema.Node, paths []fieldpath.Path) bool {
	return slices.ContainsFunc(paths, func(path fieldpath.Path) bool { return root.At(path) != nil })
}

func unknownPath(version, text string, root *schema.Node) error {
	return fmt.Errorf("%s has no field %s%s", version, text, nearestPath(text, root.Paths()))
}

func nearestPath(text string, paths []fieldpath.Path) string {
	known := make([]string, len(paths))
	for i, path := range paths {
		if len(expand(text)) > 1 {
			path = shorten(path)
		}
		known[i] = path.String()
	}
	return nearest.Hint(text, known)
}

func names(text string, field pair) bool {
	return slices.ContainsFunc(expand(text), func(path fieldpath.Path) bool { return slices.Equal(path.Names(), field.stepPath.Names()) })
}

// applyDropRules returns the step paths whose loss is accepted.
func (p *planner) applyDropRules(pairs []pair) map[string]bool {
	dropped := map[string]bool{}
	var gone []pair
	var gonePaths []fieldpath.Path
	for _, field := range pairs {
		if field.relation == onlyOld || field.relation == unrelated || field.uncastable(nil) != "" {
			gone, gonePaths = append(gone, field), append(gonePaths, field.oldPath)
		}
	}
	for _, rule := range p.rules {
		if rule.Drop == "" {
			continue
		}
		if p.outcomes[rule] = unknownPath("the older version", rule.Drop, p.old); anyExists(p.old, expand(rule.Drop)) {
			p.outcomes[rule] = fmt.Errorf("%s is not a field that the newer version drops%s", rule.Drop, nearestPath(rule.Drop, gonePaths))
		}
		for _, field := range gone {
			if names(rule.Drop, field) {
				p.outcomes[rule] = nil
				block := parentOf(field.stepPath)
				for _, name := range p.old.At(block).Item().UnitOf(lastName(field.stepPath)).Members() {
					dropped[block.Child(name).String()] = true
				}
			}
		}
	}
	return dropped
}

// applyMapRules returns the tables by step path.
func (p *planner) applyMapRules(pairs []pair) map[string][]conversion.ValuePair {
	tables := map[string][]conversion.ValuePair{}
	for _, rule := range p.rules {
		if _, isForPolicies := p.outcomes[rule]; rule.Map != nil && !isForPolicies {
			p.outcomes[rule] = p.applyMapRule(rule.Map, pairs, tables)
		}
	}
	return tables
}

func (p *planner) applyMapRule(rule *config.Map, pairs []pair, tables map[string][]conversion.ValuePair) error {
	outcome := unknownPath("the newer version", rule.Path, p.next)
	if anyExists(p.next, expand(rule.Path)) {
		outcome = fmt.Errorf("%s is not a scalar, or a list or map of scalars, in both versions; use a hook", rule.Path)
	}
	for _, field := range pairs {
		if field.relation != sameScalar && field.relation != castable || !names(rule.Path, field) || !field.old.Element().IsScalar() || !field.next.Element().IsScalar() {
			continue
		}
		path := field.stepPath.String()
		if tables[path] != nil {
			return invalidRule{fmt.Errorf("%s has two map rules; join their values", path)}
		}
		for _, row := range rule.Values {
			old, next := typedValue(row.Old, field.old.Element()), typedValue(row.New, field.next.Element())
			before, allowed := enumValues(field.old.Element()), enumValues(field.next.Element())
			switch {
			case old == nil || next == nil:
				return invalidRule{fmt.Errorf("%q: %q does not fit %s, which goes from %s to %s", row.Old, row.New, path, field.old.Describe(), field.next.Describe())}
			case before != nil && !slices.Contains(before, string(old)):
				return invalidRule{fmt.Errorf("the older version does not allow %s at %s; the nearest is %s", old, path, nearest.Name(string(old), before))}
			case allowed != nil && !slices.Contains(allowed, string(next)):
				return invalidRule{fmt.Errorf("the newer version does not allow %s at %s; use one of %s", next, path, strings.Join(allowed, ", "))}
			}
			tables[path] = append(tables[path], conversion.ValuePair{Old: old, New: next})
		}
		outcome = nil
	}
	return outcome
}

// typedValue reads a table's text as a value of a field's type, or returns nil.
func typedValue(text string, field *schema.Node) json.RawMessage {
	literal, _ := jsontree.Parse(text) // nil, for most strings
	if kind := literal.Kind(); kind != jsontree.Number && kind != jsontree.Bool || field.Type == shape.Any || !field.Shape().Admits(literal) {
		literal = jsontree.NewString(text)
	}
	if !field.Shape().Admits(literal) {
		return nil
	}
	return json.RawMessage(literal.Content())
}

func oldValues(table []conversion.ValuePair) (values []string) {
	for _, row := range table {
		values = append(values, string(row.Old))
	}
	return values
}
