package migration

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/words"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// ruleBetween spells the rule that takes a lost field to its successor, or returns "" if none evidently does.
func (s *suggester) ruleBetween(source, target *surveyed) string {
	isInPlace := slices.Equal(source.stepPath, target.stepPath)
	isRetyped := source.isRetyped || target.isRetyped
	if !isInPlace && (isRetyped || !canReach(source, target) || changesMeaning(source, target)) {
		return ""
	}
	name, settings := ruleForTypes(source, target)
	if name == "" || isInPlace && name == "move" || !target.isNew && (name != "move" || !canMerge(source, target)) ||
		!s.fitsEveryProviderBlock(source, target) {
		return ""
	}
	if isInPlace {
		return fmt.Sprintf("- %s: {path: %s%s}", name, rulePath(source.oldPath), settings)
	}
	from, to := spelled(source.oldPath), spelled(target.newPath)
	shared := sharedNames(from.Names(), to.Names())
	from, to = throughFirstItems(from, shared), throughFirstItems(to, shared)
	return fmt.Sprintf("- %s: {from: %s, to: %s%s}", name, rulePath(from), rulePath(to), settings)
}

// throughFirstItems writes [0] for the lists after a path's first names. Each is one block in the other version.
func throughFirstItems(path fieldpath.Path, names int) fieldpath.Path {
	path = slices.Clone(path)
	for i, segment := range path {
		if !segment.IsItem() {
			names--
		} else if names < 0 {
			path[i].Kind = fieldpath.Index
		}
	}
	return path
}

// canReach is false if the value would leave or enter a list, a map, or forProvider.
func canReach(source, target *surveyed) bool {
	from, to := source.stepPath, target.stepPath
	shared := sharedNames(from, to)
	isField := func(segment fieldpath.Segment) bool { return segment.Kind == fieldpath.Field }
	way := slices.Concat(from[shared:], to[shared:])
	return len(xslices.Filter(way, isField)) == len(way) &&
		isWithin(from, forPath) == isWithin(to, forPath) && isWithin(from, initPath) == isWithin(to, initPath)
}

// canMerge asks more of a field that the older version has too: it must be beside the source, and have its name
// but for a word. With a default it would always win, so the rule would only hide the loss.
func canMerge(source, target *surveyed) bool {
	lacking, added := nameDifference(source, target)
	return source.parent == target.parent && target.before.Covers(source.node) && target.before.Props.Default == nil &&
		(len(lacking) == 0 || len(added) == 0 || isToldToUse(source, target) || slices.Equal(source.text, target.text))
}

// fitsEveryProviderBlock is false if a short path would also name fields of other types, as in atProvider.
func (s *suggester) fitsEveryProviderBlock(source, target *surveyed) bool {
	from, to := shorten(source.stepPath), shorten(target.stepPath)
	if len(from) == len(source.stepPath) || len(to) == len(target.stepPath) {
		return len(from) == len(source.stepPath) && len(to) == len(target.stepPath)
	}
	return !slices.ContainsFunc(providerPaths, func(block fieldpath.Path) bool {
		old, next := s.root.old.At(block.With(from...)), s.root.next.At(block.With(to...))
		before := s.root.old.At(block.With(to...))
		return old != nil && next != nil && (typeFamily(old) != typeFamily(source.node) ||
			typeFamily(next) != typeFamily(target.node) || before != nil && !target.isRetyped && !before.Covers(old))
	})
}

// contrasts are the words that give a field another meaning or unit, however alike the rest is. The last of them
// make it say where a value is kept, or stand for one.
var contrasts = timeWords.With(words.Of("no not non disable skip ignore exclude deny without min max " +
	"private public internal external ingress egress inbound outbound source destination read write start end " +
	"primary secondary days percent percentage bytes kb mb gb tb kib mib gib tib 4 6 64 count " +
	"file path secret map ref selector env hash digest checksum"))

func changesMeaning(source, target *surveyed) bool {
	lacking, added := nameDifference(source, target)
	if source.node.Element().IsObject() {
		return false
	}
	// A name, an ID and an ARN are three values for one thing.
	identifiers := words.Of("name id arn uid url uri")
	return lacking.With(added).Shared(contrasts) > 0 ||
		lacking.Shared(identifiers) > 0 && added.Shared(identifiers) > 0 ||
		source.node.Type == shape.Bool && len(lacking) > 0 && len(added) > 0 ||
		len(lacking) == len(source.name) && source.node.Props.Pattern != target.node.Props.Pattern
}

// ruleForTypes returns the name of the rule that joins two types, and its settings apart from paths.
func ruleForTypes(source, target *surveyed) (name, settings string) {
	old, next := source.node, target.node
	if unit := durationUnit(source, target); unit != "" {
		return "duration", ", unit: " + unit
	}
	if settings := pairsBetween(old, next); settings != "" {
		return "pairs", settings
	}
	switch a, b := typeFamily(old), typeFamily(next); {
	case a == "string" && b == "list of string" && commaSeparated.MatchString(old.Props.Description):
		return "split", `, separator: ","`
	case b == "string" && a == "list of string" && commaSeparated.MatchString(next.Props.Description):
		return "join", `, separator: ","`
	case a == b && keepsEnum(old.Element(), next.Element()),
		// upjet has lists for single blocks.
		a == "list of block" && b == "block" && len(shorten(source.stepPath)) < len(source.stepPath):
		return "move", ""
	}
	return "", ""
}

var commaSeparated = regexp.MustCompile(`(?i)comma[- ](separated|delimited)|separated by (a )?comma`)

const anyFamily = "anything"

// typeFamily names a type without what a move does not mind: a number's size, a string's format, a block's fields.
func typeFamily(n *schema.Node) string {
	switch {
	case n.IsList():
		return "list of " + typeFamily(n.Items)
	case n.IsMap() && n.Others == schema.Anything, n.Type == shape.Any:
		return anyFamily
	case n.IsMap():
		return "map of " + typeFamily(n.Others)
	case n.IsObject():
		return "block"
	case n.Props.Type == "integer":
		return "number"
	}
	return cmp.Or(n.Props.Type, n.Describe())
}

func keepsEnum(old, next *schema.Node) bool {
	allowed := next.EnumValues()
	return allowed == nil ||
		!slices.ContainsFunc(old.EnumValues(), func(value string) bool { return !slices.Contains(allowed, value) })
}

var (
	timeUnits = map[string]string{
		"nanoseconds": "ns", "microseconds": "us", "milliseconds": "ms", "millis": "ms", "ms": "ms",
		"seconds": "s", "secs": "s", "sec": "s", "minutes": "m", "mins": "m", "hours": "h",
	}
	timeWords     = words.Of("nanoseconds microseconds milliseconds millis ms seconds secs minutes hours")
	durationWords = words.Of("duration timeout interval period ttl delay deadline long")
)

// durationUnit is the unit that a number's name ends in, if the other field is a string for a length of time.
func durationUnit(text, number *surveyed) string {
	if text.node.Type != shape.String {
		text, number = number, text
	}
	if text.node.Type != shape.String || typeFamily(number.node) != "number" || text.name.Shared(timeWords) > 0 ||
		text.node.Props.Format != "duration" && text.name.Shared(durationWords)+text.text.Shared(durationWords) == 0 {
		return ""
	}
	if name := words.Split(lastName(number.stepPath)); len(name) > 0 {
		return timeUnits[name[len(name)-1]]
	}
	return ""
}

// pairsBetween returns the settings of a pairs rule between two types, or "".
func pairsBetween(old, next *schema.Node) string {
	return cmp.Or(pairsSettings(old, next), pairsSettings(next, old))
}

// pairsSettings names the fields of a list's items that hold a map's keys and values, if that is all that they have.
func pairsSettings(table, list *schema.Node) string {
	if !table.IsMap() || !list.IsList() {
		return ""
	}
	item := list.Items
	own := slices.DeleteFunc(item.Names(), func(name string) bool { return table.Others.Field(name) != nil })
	keys := xslices.Filter(own, func(name string) bool {
		isKey := name == "key" || name == "name" || slices.Equal(list.Keys, []string{name})
		return isKey && item.Field(name).Type == shape.String
	})
	if len(keys) != 1 {
		return ""
	}
	values := slices.DeleteFunc(own, func(name string) bool { return name == keys[0] })
	switch {
	case len(values) == 0 && len(table.Others.Fields) > 0 && item.Covers(table.Others):
		return ", key: " + ruleText(keys[0])
	case len(values) == 1 && len(item.Fields) == 2 && item.Field(values[0]).Covers(table.Others):
		return fmt.Sprintf(", key: %s, value: %s", ruleText(keys[0]), ruleText(values[0]))
	}
	return ""
}

func rulePath(path fieldpath.Path) string { return ruleText(shorten(spelled(path)).String()) }

var (
	plainText = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	yamlWords = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// ruleText quotes a text where YAML's flow style needs it.
func ruleText(text string) string {
	if plainText.MatchString(text) && !yamlWords.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
