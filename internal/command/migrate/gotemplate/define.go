package gotemplate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// Define is what a named template gives, as far as its text shows.
type Define struct {
	column int
	// outline is nil unless it has one document.
	outline        *declaration.Node
	startsDocument bool
	// uses are the names of the templates that it may include.
	uses []string
}

func (d Define) hasFields() bool {
	isField := func(n *declaration.Node) bool { return n.Name != "" }
	return d.outline != nil && slices.ContainsFunc(d.outline.Children, isField)
}

func (d Define) hasItems() bool { return d.outline != nil && d.outline.Form == declaration.List }

// noteDefine keeps what a named template's first document shows.
func (r *reader) noteDefine(root *declaration.Node) {
	define := r.Defines[r.define.template]
	if define.column, define.outline = r.column, root; r.noted[r.define] {
		define.outline = nil
	}
	if r.define.trimsRight {
		define.column = 0
	}
	r.Defines[r.define.template], r.noted[r.define] = define, true
}

var (
	templateName    = regexp.MustCompile(`(\b(?:include|template)\s+)?"([^"\\]*)"`)
	computedInclude = regexp.MustCompile(`\binclude\s+[$.]`)
)

// noteUses adds to the fragments each named template whose text is parsed or kept, or whose name is passed on.
func (t *Template) noteUses() {
	includesAny := len(t.Options.Defines) > 0 && computedInclude.MatchString(t.text)
	for _, a := range t.actions {
		if a.keyword == "define" || a.keyword == "/*" {
			continue
		}
		body := t.text[a.body.start:a.body.end]
		isKept := a.pipe != nil && len(a.pipe.Decl) > 0 || strings.Contains(body, "fromYaml")
		for _, match := range templateName.FindAllStringSubmatch(body, -1) {
			isIncluded := match[1] != ""
			isPassed := !isIncluded && (includesAny || strings.Contains(body, "include ") || a.keyword == "template") &&
				match[2] != a.template
			if _, isName := t.Options.Defines[match[2]]; isName && (isIncluded && isKept || isPassed) {
				t.Fragments = append(t.Fragments, match[2])
			}
			if (isIncluded || isPassed) && len(a.open) > 0 && a.open[0].keyword == "define" {
				define := t.Defines[a.open[0].template]
				define.uses = append(define.uses, match[2])
				t.Defines[a.open[0].template] = define
			}
		}
	}
}

// AllFragments returns its own, with the named templates that those include.
func (t *Template) AllFragments() []string {
	var all []string
	seen := map[string]bool{}
	for rest := slices.Clone(t.Fragments); len(rest) > 0; rest = rest[1:] {
		if name := rest[0]; !seen[name] {
			seen[name], all, rest = true, append(all, name), append(rest, t.Options.Defines[name].uses...)
		}
	}
	return all
}

// isFragment reports whether something may add to what a named template declares. Without a spec, something must.
func (t *Template) isFragment(name string, root *declaration.Node) bool {
	return slices.Contains(t.Options.Fragments, name) || slices.Contains(t.AllFragments(), name) ||
		root.Named("spec") == nil && root.Named("") == nil
}
