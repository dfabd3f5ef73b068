// Package mention finds the versions and paths that a text names, in any language.
// It parses none of them, so it may find too much; what is old is the caller's to say.
package mention

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// Catalog has the kinds to look for. It is safe for concurrent use.
type Catalog struct {
	kindsByGroup, groupsByKind map[string][]string
	groups                     []string
	charts                     charts
}

// NewCatalog takes the kinds of each group.
func NewCatalog(kindsByGroup map[string][]string) *Catalog {
	c := &Catalog{
		kindsByGroup: kindsByGroup, groupsByKind: map[string][]string{},
		groups: slices.Sorted(maps.Keys(kindsByGroup)), charts: charts{byFolder: map[string]*chart{}},
	}
	for _, group := range c.groups {
		for _, kind := range kindsByGroup[group] {
			c.groupsByKind[kind] = append(c.groupsByKind[kind], group)
		}
	}
	return c
}

// InAnyGroup returns each Kind.group that has one of the names.
func (c *Catalog) InAnyGroup(kinds []string) (names []string) {
	for _, kind := range kinds {
		for _, group := range c.groupsByKind[kind] {
			names = append(names, kind+"."+group)
		}
	}
	return names
}

// Text is a file or a document, without its comments. Its lines count from 0.
type Text struct {
	*Catalog
	file     string
	language Language
	Lines    []string
	// Kinds are the catalog's that it has as words.
	Kinds []string
	// These are filled on first use.
	groupsByName map[string][]string
	brackets     map[int][]*token
	words        map[string]bool
}

// Read prepares a text of a file.
func (c *Catalog) Read(file, text string) *Text {
	t := &Text{Catalog: c, file: file, language: LanguageOf(file)}
	t.Lines = t.language.lines(text)
	t.Kinds = c.kindsIn(t.Lines)
	return t
}

// MayName is false for most texts that name no version and no path, and is much faster than [Catalog.Read].
func MayName(text string) bool {
	signs := []string{"Provider", "managementPolicy", "alpha", "beta", "piVersion", "pi_version", "PIVersion"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) }) ||
		plainVersion.MatchString(text)
}

var plainVersion = regexp.MustCompile(`v\d+(?:[^\w.]|\.\D|$)`)

func (c *Catalog) kindsIn(lines []string) []string {
	found := map[string]bool{}
	for _, line := range lines {
		for word := range strings.FieldsFuncSeq(line, isNotInWord) {
			if c.groupsByKind[word] != nil && !found[word] {
				found[strings.Clone(word)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func isNotInWord(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// Contains reports whether any line has a text.
func (t *Text) Contains(text string) bool {
	return slices.ContainsFunc(t.Lines, func(line string) bool { return strings.Contains(line, text) })
}

// field is one beside a version, with its value if that is a name.
type field struct{ anywhere, first *regexp.Regexp }

func newField(name, value string) field {
	pattern := `(?i:` + name + `)\\?["']?\s*[:=]\s*(\\?["'])?(` + value + `)?`
	return field{regexp.MustCompile(`\b` + pattern), regexp.MustCompile(`^[\s"'-]*` + pattern)}
}

var kindField, groupField = newField("kind", `[A-Z]\w*`), newField("group", `[a-z0-9.-]+`)

// sibling returns the values of a field of the object that a line is in. A computed one is "".
func (t *Text) sibling(line int, f field) []string {
	value := func(match []string) string {
		if t.language.isCode() && match[1] == "" && t.groupsByKind[match[2]] == nil && t.kindsByGroup[match[2]] == nil {
			return ""
		}
		return match[2]
	}
	if matches := f.anywhere.FindAllStringSubmatch(t.Lines[line], -1); matches != nil {
		return xslices.SortedSet(xslices.Map(matches, value))
	}
	const reach = 200
	column, isItem := columnOf(t.Lines[line])
	for _, step := range []int{1, -1} {
		if step < 0 && isItem {
			break // what is above is another item
		}
		for at := line + step; at >= 0 && at < len(t.Lines) && (at-line)*step < reach; at += step {
			content := strings.TrimSpace(t.Lines[at])
			if content == "" || strings.HasPrefix(content, "{{") || strings.HasPrefix(content, "{%") {
				continue
			}
			other, startsItem := columnOf(t.Lines[at])
			if other < column || strings.HasPrefix(content, "---") || other == column && startsItem && step > 0 {
				break
			}
			if match := f.first.FindStringSubmatch(content); match != nil && other == column {
				return []string{value(match)}
			}
			if other == column && startsItem {
				break
			}
		}
	}
	return nil
}

// columnOf returns where a line's content starts, after any dash of a list's item.
func columnOf(line string) (column int, isItem bool) {
	content := strings.TrimLeft(line, " \t")
	if rest, found := strings.CutPrefix(content, "- "); found {
		content, isItem = strings.TrimLeft(rest, " "), true
	}
	return len(line) - len(content), isItem
}

// near returns the names that a field has within a few lines.
func (t *Text) near(line int, f field) (values []string) {
	const reach = 5
	for _, text := range t.Lines[max(line-reach, 0):min(line+reach+1, len(t.Lines))] {
		for _, match := range f.anywhere.FindAllStringSubmatch(text, -1) {
			if match[2] != "" {
				values = append(values, match[2])
			}
		}
	}
	return values
}
