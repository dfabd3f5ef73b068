package mention

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Path is one that a line names.
type Path struct {
	Line int
	Path fieldpath.Path
	// Declares says that a value follows it.
	Declares bool
}

var (
	// pathText is a path as field paths, JSON pointers, KCL, Python and Go templates' index and dig spell it.
	pathText = regexp.MustCompile(`\b(forProvider|initProvider|atProvider|managementPolicy)\b(?:["'][\])]?)?` +
		`((?:\.get\(["']\w+["'](?:,\s*(?:\{\}|\[\]|\[\{\}\]))?\)|\)?\??[./]\w+|\??\.?\[(?:\d+|\*|["']\w+["'])\]` +
		`| \d+\b| "\w+")*)(\s*(?::|\+?=[^=]))?`)
	segmentText = regexp.MustCompile(`\.get\(|\w+|\*`)
	parentOf    = map[string]string{
		"forProvider": "spec", "initProvider": "spec", "managementPolicy": "spec", "atProvider": "status",
	}
)

// Paths returns those into a managed resource, in the order of their lines.
func (t *Text) Paths() (paths []Path) {
	for i, line := range t.Lines {
		if !strings.Contains(line, "Provider") && !strings.Contains(line, "managementPolicy") {
			continue
		}
		for _, match := range pathText.FindAllStringSubmatch(line, -1) {
			path := Extended(nil, match[1]+"."+match[2])
			for at, segment := range slices.Backward(path) { // an Object's path may lead on into its manifest
				if parent := parentOf[segment.Name]; parent != "" {
					path = fieldpath.Of(parent).With(path[at:]...)
					break
				}
			}
			paths = append(paths, Path{i, path, match[3] != ""})
		}
	}
	return paths
}

// Extended returns a path with the names and indexes in a text after it.
func Extended(path fieldpath.Path, text string) fieldpath.Path {
	for _, name := range segmentText.FindAllString(text, -1) {
		if index, err := strconv.Atoi(name); err == nil || name == "*" {
			path = path.Item(index)
		} else if name != ".get(" {
			path = path.Child(strings.Clone(name))
		}
	}
	return path
}
