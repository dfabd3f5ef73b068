package mention

import (
	"regexp"
	"strings"
)

var (
	// groupAssignment may have a type before or after the name.
	groupAssignment = regexp.MustCompile(`(\w+)(?:\s*:\s*&?\w+| string)?\s*:?=\s*["'` + "`" + `]?` + groupPattern +
		`/?(?:["'` + "`" + `]|\s*$)`)
	// looseVersion ends an apiVersion whose group is concatenated, formatted or interpolated.
	looseVersion = regexp.MustCompile(`(?:["'` + "`" + `})]|%[sv]|\$\w+)/` + versionPattern)
)

// groupVariables returns the catalog's groups that the text gives a name, by that name.
func (t *Text) groupVariables() map[string][]string {
	if t.groupsByName != nil {
		return t.groupsByName
	}
	t.groupsByName = map[string][]string{}
	for _, line := range t.Lines {
		if !strings.Contains(line, "=") || !strings.Contains(line, ".") {
			continue
		}
		for _, match := range groupAssignment.FindAllStringSubmatch(line, -1) {
			if t.isGroup(match[2]) {
				t.groupsByName[match[1]] = append(t.groupsByName[match[1]], match[2])
			}
		}
	}
	return t.groupsByName
}

// joined finds a version that is joined to a variable with a group, whatever the result is used for.
func (t *Text) joined(line int) (versions []Version) {
	if !strings.Contains(t.Lines[line], "/v") {
		return nil
	}
	matches := looseVersion.FindAllStringSubmatch(t.Lines[line], -1)
	if matches == nil {
		return nil
	}
	var kinds []string
	for word := range strings.FieldsFuncSeq(t.Lines[line], isNotInWord) {
		for _, group := range t.groupVariables()[word] {
			kinds = append(kinds, t.kindsAt(line, group)...)
		}
	}
	for _, match := range matches {
		versions = append(versions, Version{Line: line, Name: match[1], Kinds: kinds})
	}
	return versions
}
