package promised

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/testkit"
)

// The rules that spell a step stand before hook, one on each line.
func TestPromisedRulesAreInTheJSONSchema(t *testing.T) {
	const hook = `                "hook": {`
	file := testkit.Path("convgen.schema.json")
	text := testkit.Read(t, file)
	testkit.Contains(t, text, hook)
	for _, name := range slices.Sorted(maps.Keys(step.Rules)) {
		keys, properties := step.Rules[name].Keys, testkit.Object{}
		for _, key := range keys {
			properties[key] = testkit.Object{"type": []string{"string", "number", "boolean"}}
		}
		properties["path"] = testkit.Object{"type": "string"}
		addOtherKeys(properties, name)
		rule := testkit.Object{
			"description": "See docs/steps.md#" + strings.ToLower(name) + ".",
			"type":        "object", "additionalProperties": false, "required": keys, "properties": properties,
		}
		line := fmt.Sprintf("%16s%q: %s,\n", "", name, testkit.JSON(t, rule))
		switch {
		case strings.Contains(text, line):
		case os.Getenv("CONVGEN_PROMISE") == "" || strings.Contains(text, fmt.Sprintf("\n%16s%q: {", "", name)):
			t.Errorf("convgen.schema.json lacks the rule %s as it is now; remove any old line, and run make promise", name)
		default:
			text = strings.Replace(text, hook, line+hook, 1)
			testkit.Must(t, os.WriteFile(file, []byte(text), 0o644))
		}
	}
}

// addOtherKeys adds the keys that a rule may have, and the types of those that are not text.
func addOtherKeys(properties testkit.Object, rule string) {
	text, path := testkit.Object{"type": []string{"string", "number", "boolean"}}, properties["path"]
	delete(properties, "path")
	for _, key := range slices.Concat(step.Rules[rule].Keys, step.Rules[rule].Optional) {
		switch {
		case key == "path" || key == "in":
			properties[key] = path
		case key == "from" || key == "to":
			properties[key] = testkit.Object{"type": []string{"string", "array"}, "items": path}
		case key == "up" || key == "down":
			properties[key] = testkit.Object{"type": []string{"string", "number", "boolean", "object"}, "additionalProperties": text}
		case rule == "default":
			properties[key] = testkit.Object{"not": testkit.Object{"type": "null"}}
		default:
			properties[key] = text
		}
	}
}
