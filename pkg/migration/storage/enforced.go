package storage

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/internal/route"
	"github.com/convgen/convgen/pkg/conversion"
)

var (
	initProvider = fieldpath.Path{}.Child("spec").Child("initProvider")
	forProvider  = fieldpath.Path{}.Child("spec").Child("forProvider")
	atProvider   = fieldpath.Path{}.Child("status").Child("atProvider")
)

// enforcedFindings finds the initProvider values that a hop takes to forProvider,
// where a provider acts on every difference.
func enforcedFindings(k *kind, hop conversion.Hop, older, newer *object) (findings []Finding) {
	before, after, way := k.view(older), k.view(newer), route.Recorded(hop, newer.GetAnnotations()[record.Key])
	for _, n := range before.nodes {
		if !n.path.StartsWith(initProvider) || !isSetting(n) {
			continue
		}
		trip := way.Up(n.path)
		dest, lost := trip.To, trip.Lost || trip.Surplus
		if !dest.StartsWith(forProvider) {
			continue
		}
		found := func(problem, remedy string) {
			findings = append(findings, Finding{k.name, nameOf(older), n.path.String(), problem, remedy})
		}
		if lost {
			// A loser is compared in the older version, where it still has a place.
			for _, block := range []fieldpath.Path{forProvider, atProvider} {
				if other := before.at(within(block, n.path)); other != nil && !sameSetting(n, other) {
					found(fmt.Sprintf("differs from %s, and %s has only forProvider's setting, which the provider would enforce", other.path, hop.To),
						"put the value that you mean in forProvider, and remove this one")
					break
				}
			}
		} else if moved := after.at(dest); moved != nil && contradicted(moved, after) {
			found(fmt.Sprintf("differs from %s, and %s has it in forProvider, so the provider would update or replace the resource", within(atProvider, dest), hop.To),
				"set it to the observed value, or remove it")
		}
	}
	return findings
}

// within returns the same place in another of the three blocks.
func within(block, path fieldpath.Path) fieldpath.Path { return block.With(path[len(block):]...) }

// isSetting is true for a scalar, and for a list of scalars, which moves whole.
func isSetting(n *node) bool {
	items, isList := n.value.([]any)
	if !isList {
		return n.isScalar() && n.path[len(n.path)-1].Kind == fieldpath.Field
	}
	return len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { _, isBlock := item.(map[string]any); return isBlock })
}

func sameSetting(a, b *node) bool {
	unordered := listType(a.schema) == "set" || listType(b.schema) == "set"
	spell := func(n *node) (texts []string) {
		items, isList := n.value.([]any)
		if !isList {
			items = []any{n.value}
		}
		for _, item := range items {
			texts = append(texts, fmt.Sprint(item))
		}
		if unordered {
			slices.Sort(texts)
		}
		return texts
	}
	return slices.Equal(spell(a), spell(b))
}

// contradicted reports whether the provider has observed something else. A field that
// it does not report says nothing, but a map without the key or a shorter list does.
func contradicted(setting *node, in *view) bool {
	path := within(atProvider, setting.path)
	if observed := in.at(path); observed != nil {
		return !sameSetting(setting, observed)
	}
	for end := len(path) - 1; end > len(atProvider); end-- {
		if outer := in.at(path[:end]); outer != nil {
			return path[end].Kind == fieldpath.Index || outer.schema != nil && outer.schema.AdditionalProperties != nil
		}
	}
	return false
}
