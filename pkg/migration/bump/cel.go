package bump

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/fieldpath"
)

// withoutFields returns a CEL rule as it reads when fields are never set. Their
// paths start at the rule's self. It reports false if the rule uses one of them
// for more than has(), so that only a person can rewrite it.
func withoutFields(rule string, removed []fieldpath.Path) (string, bool) {
	for _, path := range removed {
		if !strings.Contains(rule, path[len(path)-1].Name) {
			continue
		}
		if at := slices.IndexFunc(path, func(s fieldpath.Segment) bool { return s.Kind != fieldpath.Field }); at >= 0 {
			// Inside a list, a macro's variable stands for the item.
			if regexp.MustCompile(`(?s)` + selector(path[:at]) + `\b.*` + members(path[len(path)-1:]) + `\b`).MatchString(rule) {
				return rule, false
			}
			continue
		}
		has := `has\(\s*` + selector(path) + `(?:\.\w+)*\s*\)`
		// upjet's rule for a required parameter ends in this alternative.
		rule = regexp.MustCompile(`\s*\|\|\s*\(\s*has\(self\.initProvider\)\s*&&\s*`+has+`\s*\)`).ReplaceAllString(rule, "")
		rule = regexp.MustCompile(has).ReplaceAllString(rule, "false")
		if regexp.MustCompile(selector(path) + `\b`).MatchString(rule) {
			return rule, false
		}
	}
	return rule, true
}

func selector(path fieldpath.Path) string {
	return `\b(?:self|oldSelf)` + members(path)
}

// members also matches optional selection, and the escapes for CEL's keywords.
func members(path fieldpath.Path) (pattern string) {
	for _, segment := range path {
		name := regexp.QuoteMeta(segment.Name)
		pattern += `\.\??(?:__` + name + `__|` + name + `)`
	}
	return pattern
}

// below returns what is left of the paths that go on from a segment.
func below(paths []fieldpath.Path, segment fieldpath.Segment) (rest []fieldpath.Path) {
	for _, path := range paths {
		if len(path) > 1 && path[0] == segment {
			rest = append(rest, path[1:])
		}
	}
	return rest
}

func underInitProvider(paths []fieldpath.Path) []fieldpath.Path {
	full := make([]fieldpath.Path, len(paths))
	for i, path := range paths {
		full[i] = initPath.With(path...)
	}
	return full
}
