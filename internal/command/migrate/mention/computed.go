package mention

import (
	"regexp"
	"slices"
	"strings"
)

var (
	apiVersionField = regexp.MustCompile(`(?i:api_?version["']?\]?\s*(?::=|:|=)|(?:set|with|from)_?api_?version\w*\()` +
		`\s*([^=\s].*)`)
	readsField  = regexp.MustCompile(`apiVersion|\.(?i:get_?)?(?:API|Api|api_)[Vv]ersion\b`).MatchString
	isLiteral   = regexp.MustCompile(`^\\?["']?([\w.-]+/)?` + versionPattern).MatchString
	nextField   = regexp.MustCompile(`,\s*["']?\w+["']?\s*[:=].*`)
	groupText   = regexp.MustCompile(groupPattern)
	versionText = regexp.MustCompile(`\b` + versionPattern)
	reference   = regexp.MustCompile(`"[\w./-]+"|[$.]*[A-Za-z_][\w.]*`)
)

// piece is text that an expression may take its value from.
type piece struct{ text, file string }

// computed finds the versions of an apiVersion that is an expression, in what that refers to.
func (t *Text) computed(line int) (versions []Version) {
	if !strings.Contains(t.Lines[line], "ersion") {
		return nil
	}
	match := apiVersionField.FindStringSubmatch(t.Lines[line])
	if match == nil || isLiteral(match[1]) {
		return nil
	}
	expression, own := nextField.ReplaceAllString(match[1], ""), t.sibling(line, kindField)
	if t.InAnyGroup(own) == nil && !slices.ContainsFunc(groupText.FindAllString(expression, -1), t.isGroup) &&
		len(t.groupVariables()) == 0 {
		return nil
	}
	var kinds []string
	hasGroup := false
	for _, p := range t.expand(expression) {
		if p.file == "" && apiVersionText.MatchString(p.text) {
			return nil // it is found where it stands
		}
		for _, group := range groupText.FindAllString(p.text, -1) {
			kinds = append(kinds, t.kindsAt(line, group)...)
			hasGroup = hasGroup || t.isGroup(group) || strings.Contains(p.text, group+"/")
		}
		for _, name := range versionText.FindAllString(p.text, -1) {
			versions = append(versions, Version{Line: line, Name: name, Origin: p.file})
		}
	}
	if !hasGroup && (t.Contains("forProvider") || t.Contains("initProvider")) {
		kinds = t.InAnyGroup(own)
	}
	// One that is read from an object follows that object.
	isRead := readsField(expression) && !strings.Contains(expression, ".Values")
	if versions == nil && !isRead {
		versions = []Version{{Line: line}}
	}
	for i := range versions {
		versions[i].Kinds, versions[i].WithoutGroup = kinds, !hasGroup
	}
	return versions
}

func (t *Text) isGroup(name string) bool { return t.kindsByGroup[name] != nil }

// expand returns an expression, and what its variables, values and named templates hold.
func (t *Text) expand(expression string) []piece {
	const most = 50
	pieces, seen, chart := []piece{{text: expression}}, map[string]bool{}, t.chartOf(t.file)
	for i := 0; i < len(pieces) && i < most; i++ {
		for _, name := range reference.FindAllString(pieces[i].text, -1) {
			if seen[name] || t.isGroup(name) {
				continue
			}
			seen[name] = true
			pieces = append(append(pieces, chart.lookUp(name)...), t.assigned(strings.Trim(name, `"`))...)
		}
	}
	return pieces
}

// assigned returns what the text assigns to a variable.
func (t *Text) assigned(name string) (pieces []piece) {
	if strings.Contains(name, ".") || name == "apiVersion" {
		return nil
	}
	name = strings.TrimPrefix(name, "$")
	assignment := regexp.MustCompile(`(?:^|[^\w.])` + regexp.QuoteMeta(name) + `(?:\s*:\s*\w+| string)?\s*:?=([^=].*)`)
	for _, line := range t.Lines {
		if !strings.Contains(line, name) {
			continue
		}
		if match := assignment.FindStringSubmatch(line); match != nil {
			pieces = append(pieces, piece{text: nextField.ReplaceAllString(match[1], "")})
		}
	}
	return pieces
}
