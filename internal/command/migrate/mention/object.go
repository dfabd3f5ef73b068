package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Object is one in block YAML, which may be a template's, or in brackets.
type Object struct {
	// Versions are those that its apiVersion may have.
	Versions []Version
	// Paths are those in its spec that the text spells out.
	Paths []Path
}

var (
	action     = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	definition = regexp.MustCompile(`^\{[{%]-?\s*(define|macro)\b`)
	yamlKey    = regexp.MustCompile(`^["']?([^\s"'\[{#][^"']*?)["']?\s*:(?:\s+(.*))?$`)
	properties = regexp.MustCompile(`^(?:[&!]\S*\s*)*(?:#.*)?`)
)

// masked stands for each byte of an action. No field's name has it.
const masked = "~"

// row is a line of block YAML. A blank one has no dashes and no content.
type row struct {
	// dashes are the columns of the items that start on it.
	dashes []int
	// column is that of the content, which is a key with its value, or else only a value.
	column     int
	key, value string
}

func (r row) isBlank() bool { return r.dashes == nil && r.key == "" && r.value == "" }

func (r row) start() int {
	if r.dashes != nil {
		return r.dashes[0]
	}
	return r.column
}

// rows returns the lines with their actions masked. One that has only actions is blank.
func (t *Text) rows() []row {
	text := action.ReplaceAllStringFunc(strings.Join(t.Lines, "\n"), func(action string) string {
		if definition.MatchString(action) { // what follows is rendered elsewhere
			return "--- " + strings.Repeat("\n", strings.Count(action, "\n"))
		}
		lines := strings.Split(action, "\n")
		mask := func(line string) string { return strings.Repeat(masked, len(line)) }
		return strings.Join(xslices.Map(lines, mask), "\n")
	})
	return xslices.Map(strings.Split(text, "\n"), func(line string) (r row) {
		line = strings.TrimRight(line, " \t\r")
		content := strings.TrimLeft(line, " \t")
		if strings.Trim(content, masked+" \t") == "" || content[0] == '#' {
			return row{}
		}
		if strings.HasPrefix(strings.TrimLeft(content, masked+" "), "---") {
			return row{column: -1, value: content}
		}
		for content == "-" || strings.HasPrefix(content, "- ") {
			r.dashes, content = append(r.dashes, len(line)-len(content)), strings.TrimLeft(content[1:], " ")
		}
		r.column = len(line) - len(content)
		if match := yamlKey.FindStringSubmatch(content); match != nil {
			r.key, content = match[1], match[2]
		}
		r.value = content[len(properties.FindString(content)):]
		return r
	})
}

// Objects returns those whose apiVersion is one of the text's versions.
func (t *Text) Objects(versions []Version) (objects []Object) {
	if !t.Contains("spec") {
		return nil
	}
	rows, byLine := t.rows(), xslices.GroupBy(versions, func(v Version) int { return v.Line })
	for line, r := range rows {
		if r.key != "apiVersion" {
			continue
		}
		own := byLine[line]
		if own == nil && strings.Contains(r.value, masked) {
			own = t.inVariables(line)
		}
		if own != nil {
			objects = append(objects, Object{own, specAround(rows, line)})
		}
	}
	return append(objects, t.literals(versions)...)
}

// inVariables returns the whole apiVersions that a line takes from the text's variables.
func (t *Text) inVariables(line int) (versions []Version) {
	_, expression, _ := strings.Cut(t.Lines[line], ":")
	for _, p := range t.expand(expression) {
		for _, match := range apiVersionText.FindAllStringSubmatch(p.text, -1) {
			versions = append(versions, Version{Line: line, Name: match[2], Kinds: t.kindsAt(line, match[1])})
		}
	}
	return versions
}

// specAround returns the paths in the nearest spec that is a sibling of a line. One below it comes first.
func specAround(rows []row, line int) []Path {
	const reach = 1000
	column := rows[line].column
	for at := line + 1; at < min(len(rows), line+reach) && (rows[at].isBlank() || rows[at].start() >= column); at++ {
		if rows[at].key == "spec" && rows[at].start() == column {
			return pathsUnder(rows, at)
		}
	}
	for at := line; at >= max(0, line-reach) && (rows[at].isBlank() || rows[at].column >= column); at-- {
		if rows[at].key == "spec" && rows[at].column == column {
			return pathsUnder(rows, at)
		}
		if !rows[at].isBlank() && rows[at].start() < column {
			break // what is above is another item
		}
	}
	return nil
}

// level is a key or an item that the next row may be in.
type level struct {
	column int
	path   fieldpath.Path
	// hasValue says that what is indented under it is the rest of a scalar or of flow style.
	isItem, hasValue bool
}

// pathsUnder returns those of a key and of all that is in it. Every item is the first.
func pathsUnder(rows []row, first int) (paths []Path) {
	const deepest = 50
	levels := []level{{column: -1}}
	enter := func(line, column int, key string) {
		for last := levels[len(levels)-1]; last.column > column ||
			last.column == column && (last.isItem || key != ""); {
			levels = levels[:len(levels)-1]
			last = levels[len(levels)-1]
		}
		path := levels[len(levels)-1].path.Item(0)
		if key != "" {
			path = levels[len(levels)-1].path.Child(key)
		}
		levels = append(levels, level{column: column, path: path, isItem: key == ""})
		paths = append(paths, Path{Line: line, Path: path})
	}
	for line := first; line < len(rows); line++ {
		r, last := rows[line], levels[len(levels)-1]
		switch {
		case line == first:
			r.dashes = nil
		case r.isBlank() || r.start() > last.column && (last.hasValue || len(levels) > deepest):
			continue
		case r.start() <= rows[first].column && r.column >= 0 && strings.HasPrefix(r.key+r.value, masked):
			continue // the action decides its column
		case r.start() <= rows[first].column:
			return paths
		}
		for _, column := range r.dashes[:min(len(r.dashes), deepest)] {
			enter(line, column, "")
		}
		if r.key != "" {
			enter(line, r.column, r.key)
		}
		in := &levels[len(levels)-1]
		if strings.Trim(r.value, masked+" ") != "" && (r.key != "" || r.column > in.column) {
			in.hasValue, paths = true, append(paths, flowPaths(line, in.path, r.value)...)
		}
	}
	return paths
}

// flowPaths returns those in a value in flow style, as far as one line shows them.
func flowPaths(line int, at fieldpath.Path, value string) (paths []Path) {
	if value[0] == '[' {
		paths = []Path{{Line: line, Path: at.Item(0)}}
	} else if value[0] != '{' {
		return nil
	}
	documents, _ := document.Parse("", []byte(value))
	for _, d := range documents {
		at.Walk(d.Value(), func(path fieldpath.Path, _ *jsontree.Node) bool {
			const deepest = 20
			paths = append(paths, Path{Line: line, Path: slices.Clone(path)})
			return len(path) < deepest
		})
	}
	return paths
}
