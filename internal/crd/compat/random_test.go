package compat

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// object is a schema or a value, as JSON has it.
type object = map[string]any

// generator knows nothing of package constraint. Its values are few, so that random ones often meet a limit.
type generator struct{ *rand.Rand }

var (
	fieldNames  = []string{"a", "b", "c"}
	someTexts   = []any{"", "a", "b", "ab", "abc", "A", "0", "a-b", "aaaaa", "1s", "192.0.2.1", "YQ=="}
	someWholes  = []any{int64(-1), int64(0), int64(1), int64(2), int64(3), int64(4), int64(6)}
	someNumbers = append([]any{-0.5, 0.5, 1.5, 2.25}, someWholes...)
	somePattern = []string{"^a", "^[a-z]+$", "^[a-z]*$", "b", "^.{1,2}$", `^\w*$`, "^(a|b)$", "[^a]"}
)

func (g generator) chance(in int) bool { return g.IntN(in) == 0 }

func (g generator) schema(depth int) object {
	s := object{}
	switch kind := g.IntN(5 + 5*min(depth, 1)); kind {
	case 0, 1, 2, 3:
		s["type"] = []string{"string", "integer", "number", "boolean"}[kind]
	case 4:
		s[pick(g.Rand, []string{"x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"})] = true
	case 5, 6:
		s["type"], s["items"] = "array", g.schema(depth-1)
	case 7:
		s["type"], s["additionalProperties"] = "object", g.schema(depth-1)
	default:
		fields := object{}
		for _, name := range fieldNames[:2+g.IntN(2)] {
			fields[name] = g.schema(depth - 1)
		}
		s["type"], s["properties"] = "object", fields
	}
	for range g.IntN(3) {
		g.setKeyword(s)
	}
	return s
}

func (g generator) setKeyword(s object) {
	switch g.IntN(12) {
	case 0:
		s["nullable"] = true
	case 1:
		s["default"] = g.value(s)
	case 2:
		s[pick(g.Rand, []string{"allOf", "anyOf", "oneOf"})] = []any{g.branch(s), g.branch(s)}
	case 3:
		s["not"] = g.branch(s)
	case 4, 5, 6:
		rules, _ := s["x-kubernetes-validations"].([]any)
		s["x-kubernetes-validations"] = append(rules, object{"rule": g.rule(s, "self", "oldSelf", 2)})
	case 7:
		g.setTopology(s)
	default:
		maps.Copy(s, g.restriction(s))
	}
}

func (g generator) setTopology(s object) {
	items, _ := s["items"].(object)
	switch {
	case s["properties"] != nil:
		s["x-kubernetes-preserve-unknown-fields"] = true
	case items == nil:
	case items["properties"] == nil:
		s["x-kubernetes-list-type"] = "set"
	default:
		keys := []any{"a", "b"}[:1+g.IntN(2)]
		s["x-kubernetes-list-type"], s["x-kubernetes-list-map-keys"], items["required"] = "map", keys, keys
	}
}

func (g generator) branch(s object) object {
	fields, _ := s["properties"].(object)
	if items, ok := s["items"].(object); ok && g.chance(2) {
		return object{"items": g.restriction(items)}
	} else if a, ok := fields["a"].(object); ok && g.chance(3) {
		return object{"properties": object{"a": g.restriction(a)}}
	}
	return g.restriction(s)
}

func (g generator) restriction(s object) object {
	side, size := pick(g.Rand, []string{"min", "max"}), int64(g.IntN(4))
	choices := []object{{side + "Length": size}, {"pattern": pick(g.Rand, somePattern)}}
	switch s["type"] {
	case "string":
		choices = append(choices, object{"format": pick(g.Rand, []string{"ipv4", "hostname", "byte", "duration", "x"})},
			object{"enum": []any{g.value(s), "a", "b"}[:1+g.IntN(3)]})
	case "integer":
		choices = []object{{side + "imum": pick(g.Rand, someWholes), "exclusiveM" + side[1:] + "imum": g.chance(3)},
			{"multipleOf": 1 + size}, {"enum": []any{g.value(s), int64(1), int64(2)}[:1+g.IntN(3)]}}
	case "number":
		choices = []object{{side + "imum": pick(g.Rand, someNumbers), "exclusiveM" + side[1:] + "imum": g.chance(3)},
			{"multipleOf": pick(g.Rand, []float64{0.5, 1, 1.5, 2})}}
	case "boolean":
		choices = []object{{"enum": []any{g.chance(2)}}}
	case "array":
		choices = []object{{side + "Items": size}}
	case "object":
		choices = []object{{side + "Properties": size}, {"required": []any{pick(g.Rand, fieldNames)}}}
	}
	return pick(g.Rand, choices)
}

// rule need not compile: the test passes over what the API server would refuse.
func (g generator) rule(s object, self, old string, depth int) string {
	part := func() string { return g.rule(s, self, old, depth-1) }
	if depth > 0 && g.chance(2) {
		return fmt.Sprintf(pick(g.Rand, []string{
			"(%s && %s)", "(%s || %s)", "(!(%s) || %s)", "((%s) == (%s))", "(%s ? %s : false)",
			"([%s, %s].filter(x, x == true).size() <= 1)", "((%s ? 1 : 0) + (%s ? 1 : 0) == 1)",
		}), part(), part())
	}
	if old != "" && g.chance(8) {
		return self + pick(g.Rand, []string{" == ", " == ", " >= "}) + old
	}
	compared, item := pick(g.Rand, []string{" < ", " <= ", " > ", " >= ", " == ", " != "}), fmt.Sprint("v", len(self))
	size := fmt.Sprint("size(", self, ")", compared, g.IntN(3))
	var choices []string
	switch fields, _ := s["properties"].(object); {
	case s["type"] == "integer":
		choices = []string{fmt.Sprint(self, compared, g.IntN(4)), self + " in [1, 2]", self + " % 2 == 0"}
	case s["type"] == "number":
		choices = []string{fmt.Sprint(self, compared, g.IntN(3), ".5")}
	case s["type"] == "boolean":
		choices = []string{self, self + " == false"}
	case s["items"] != nil:
		inner := g.rule(s["items"].(object), item, "", depth-1)
		choices = []string{size, "'a' in " + self, g.loop(self, item, inner), g.loop(self, item, inner)}
	case s["additionalProperties"] != nil:
		inner := g.rule(s["additionalProperties"].(object), self+"["+item+"]", "", depth-1)
		choices = []string{size, "'a' in " + self, g.loop(self, item, inner), g.loop(self, item, item+" != 'b'")}
	case len(fields) > 0:
		name := "." + pick(g.Rand, slices.Sorted(maps.Keys(fields)))
		has, older := "has("+self+name+")", strings.TrimPrefix(old+name, name)
		inner := g.rule(fields[name[1:]].(object), self+name, older, depth-1)
		choices = []string{has, "!" + has, inner, "(!" + has + " || " + inner + ")"}
		if old != "" {
			choices = append(choices, has+" == has("+older+")", self+".?"+name[1:]+" == "+old+".?"+name[1:])
		}
		field := fields[name[1:]].(object)
		if zero := zeros[field["type"]]; zero != "" {
			optional := self + ".?" + name[1:]
			choices = append(choices, optional+".hasValue()", g.rule(field, optional+".orValue("+zero+")", "", depth-1))
		}
	default:
		choices = []string{size, self + " != 'a'", self + " in ['a', 'b', 'ab']", self + ".startsWith('a')",
			self + ".lowerAscii() == 'a'", fmt.Sprintf("%s.matches(r'%s')", self, pick(g.Rand, somePattern))}
	}
	return pick(g.Rand, choices)
}

var zeros = map[any]string{"string": "''", "integer": "1", "boolean": "false", "array": "[]"}

func (g generator) loop(list, item, condition string) string {
	return fmt.Sprintf(pick(g.Rand, []string{
		"%s.all(%s, %s)", "%s.exists(%s, %s)", "%s.exists_one(%s, %s)", "%s.filter(%s, %s).size() <= 1",
	}), list, item, condition)
}

func parts(s object) []object {
	all := []object{s}
	fields, _ := s["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		all = append(all, parts(fields[name].(object))...)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := s[keyword].(object); ok {
			all = append(all, parts(inner)...)
		}
	}
	return all
}

func (g generator) edit(root object) {
	s := pick(g.Rand, parts(root))
	fields, _ := s["properties"].(object)
	rules, _ := s["x-kubernetes-validations"].([]any)
	switch choice := g.IntN(10); {
	case choice == 0 && len(s) > 0:
		delete(s, pick(g.Rand, slices.Sorted(maps.Keys(s))))
	case choice == 1 && fields != nil:
		fields[pick(g.Rand, fieldNames)] = g.schema(1)
	case choice == 2 && fields != nil:
		delete(fields, pick(g.Rand, fieldNames))
	case choice == 3:
		s["type"] = pick(g.Rand, []string{"string", "integer", "number"})
	case choice < 7 && rules != nil:
		rule := pick(g.Rand, rules).(object)
		rule["rule"] = fmt.Sprintf(pick(g.Rand, []string{"(%s) || %s", "(%s) && %s", "%[2]s || (%[1]s)"}),
			rule["rule"], g.rule(s, "self", "oldSelf", 1))
	default:
		g.setKeyword(s)
	}
}

// value has the schema's types, and no field that it prunes.
func (g generator) value(s object) any {
	inner := func(s object) any {
		if (s["nullable"] != nil || s["default"] != nil) && g.chance(5) {
			return nil
		}
		return g.value(s)
	}
	switch s["type"] {
	case "string":
		return pick(g.Rand, someTexts)
	case "integer":
		return pick(g.Rand, someWholes)
	case "number":
		return pick(g.Rand, someNumbers)
	case "boolean":
		return g.chance(2)
	case "array":
		items := []any{}
		for range g.IntN(5) {
			items = append(items, inner(s["items"].(object)))
		}
		return items
	case "object":
		value := object{}
		for _, name := range append(fieldNames, "d") {
			fields, _ := s["properties"].(object)
			field, _ := fields[name].(object)
			if values, ok := s["additionalProperties"].(object); ok {
				field = values
			} else if field == nil && s["x-kubernetes-preserve-unknown-fields"] != nil {
				field = object{}
			}
			if field != nil && g.chance(2) {
				value[name] = inner(field)
			}
		}
		return value
	}
	if s["x-kubernetes-int-or-string"] != nil || g.chance(2) {
		return pick(g.Rand, slices.Concat(someTexts, someWholes))
	}
	return pick(g.Rand, []any{true, 0.5, []any{"a"}, object{"a": object{"b": "c"}}})
}
