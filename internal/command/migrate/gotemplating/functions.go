package gotemplating

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/support/xslices"
)

type block = map[string]any

// unavailable reach outside, or give something else each time. A template that calls one is not rendered.
var unavailable = []string{
	"env", "expandenv", "getHostByName", "encryptAES", "genCA", "genCAWithKey", "genSelfSignedCert",
	"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// functions returns sprig's and the function's own. They give the same each time, so renderings can be compared.
func (r *renderer) functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range unavailable {
		all[name] = func(...any) (any, error) { return nil, fmt.Errorf("convgen does not run %s", name) }
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randBytes"} {
		all[name] = func(count int) string { return strings.Repeat("r", count) }
	}
	for _, name := range []string{"uuidv4", "bcrypt", "htpasswd", "genPrivateKey", "derivePassword"} {
		all[name] = func(...any) string { return "some-" + name }
	}
	sortedKeys := func(b block) []string { return slices.Sorted(maps.Keys(b)) }
	sortedValues := func(b block) []any { return xslices.Map(sortedKeys(b), func(key string) any { return b[key] }) }
	maps.Copy(all, template.FuncMap{
		"now":          func() time.Time { return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC) },
		"randNumeric":  func(count int) string { return strings.Repeat("7", count) },
		"randInt":      func(least, _ int) int { return least },
		"randomChoice": func(choices ...string) string { return choices[0] },
		"shuffle":      func(text string) string { return text },
		"keys":         func(all ...block) []string { return xslices.FlatMap(all, sortedKeys) },
		"values":       sortedValues,
		"print":        fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,

		"include": r.include,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return string(text), err
		},
		"fromYaml": func(text string) (value any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
		"setResourceNameAnnotation":    func(name string) string { return nameKey + ": " + name },
		"getResourceCondition":         conditionOf,
		"getCompositeResource":         func(b block) block { return blockAt(b, "observed", "composite", "resource") },
		"getComposedResource":          composedPart("resource"),
		"getComposedConnectionDetails": composedPart("connectionDetails"),
		"getExtraResources":            func(block, string) []any { return nil },
		"getExtraResourcesFromContext": func(block, string) []any { return nil },
		"getCredentialData":            func(block, string) map[string][]byte { return nil },
	})
	for name, function := range all {
		all[name] = r.limited(name, reflect.ValueOf(function))
	}
	return all
}

func blockAt(b block, names ...string) block {
	for _, name := range names {
		b, _ = b[name].(block)
	}
	return b
}

func composedPart(part string) func(block, string) block {
	return func(request block, name string) block { return blockAt(request, "observed", "resources", name, part) }
}

// condition has the names of Crossplane's Go type, which is what a template sees.
type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

// conditionOf takes a resource, or what the request has under its name.
func conditionOf(name string, resource block) condition {
	if inner := blockAt(resource, "resource"); inner != nil {
		resource = inner
	}
	conditions, _ := blockAt(resource, "status")["conditions"].([]any)
	for _, item := range conditions {
		if c, _ := item.(block); c["type"] == name {
			return condition{Type: name, Status: fmt.Sprint(c["status"]), Reason: fmt.Sprint(c["reason"])}
		}
	}
	return condition{Type: name, Status: "Unknown"}
}

// multiplying functions make as much as a number says.
var multiplying = []string{
	"repeat", "until", "untilStep", "seq", "indent", "nindent", "randAlpha", "randAlphaNum", "randAscii", "randBytes",
	"randNumeric",
}

// limited returns a function that fails before it fills the memory. text/template makes an error of a panic.
func (r *renderer) limited(name string, function reflect.Value) any {
	const mostCount = 1 << 12
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	isLarge := func(v reflect.Value) bool {
		numbers, _ := v.Interface().([]int)
		if v.CanInt() {
			numbers = []int{int(v.Int())}
		}
		return slices.ContainsFunc(numbers, func(n int) bool { return n > mostCount || n < -mostCount })
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if r.step() != nil || slices.Contains(multiplying, name) && slices.ContainsFunc(arguments, isLarge) {
			panic(errLimit)
		}
		results := call(arguments)
		if roomAfter(results[0].Interface(), mostOutput, 0) < 0 {
			panic(errLimit)
		}
		return results
	}).Interface()
}

// roomAfter is negative for a value that is too large, or that holds itself.
func roomAfter(value any, room, depth int) int {
	const sizeOfValue = 8
	if room -= sizeOfValue; room < 0 || depth > mostDepth {
		return -1
	}
	switch v := value.(type) {
	case string:
		room -= len(v)
	case []any:
		for _, item := range v {
			room = roomAfter(item, room, depth+1)
		}
	case block:
		for _, member := range v {
			room = roomAfter(member, room, depth+1)
		}
	}
	return room
}
