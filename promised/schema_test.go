package promised

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
)

// The rules that compute fields stand before hook, one on each line.
func TestPromisedRulesAreInTheJSONSchema(t *testing.T) {
	const hook = `                "hook": {`
	file := testkit.Path("convgen.schema.json")
	text := testkit.Read(t, file)
	testkit.Contains(t, text, hook)
	for _, name := range slices.Sorted(maps.Keys(config.StepKeys)) {
		keys, properties := config.StepKeys[name], testkit.Object{}
		for _, key := range slices.Concat(keys.Required, keys.Optional) {
			properties[key] = typeOf(name, key)
		}
		rule := testkit.Object{
			"description": "See docs/steps.md#" + strings.ToLower(name) + ".",
			"type":        "object", "additionalProperties": false, "required": keys.Required, "properties": properties,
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

func typeOf(rule, key string) testkit.Object {
	text := testkit.Object{"type": []string{"string", "number", "boolean"}}
	switch {
	case key == "path" || key == "in":
		return testkit.Object{"type": "string"}
	case key == "from" || key == "to":
		return testkit.Object{"type": []string{"string", "array"}, "items": testkit.Object{"type": "string"}}
	case key == "up" || key == "down":
		return testkit.Object{"type": []string{"string", "number", "boolean", "object"}, "additionalProperties": text}
	case rule == "default":
		return testkit.Object{"not": testkit.Object{"type": "null"}}
	}
	return text
}
