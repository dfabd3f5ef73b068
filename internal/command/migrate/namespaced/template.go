package namespaced

import (
	"errors"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Suffix ends the name of a Composition's counterpart.
const Suffix = "-namespaced"

var (
	documentKind = regexp.MustCompile(`(?m)^kind:\s*["']?(\S*?)["']?\s*(#.*)?$`)
	// nameLine has what comes before a name's end, and what follows. A pipe may quote or cut the name.
	nameLine = regexp.MustCompile(`^(\s*name:\s+["']?(?:[\w.-]|\{\{[^|}]*\}\})+)(["']?(?:\s+#.*|\s*))$`)
)

// CompositionsIn counts a template's that are no counterparts, and those that are. Both are 0 if it has other objects.
func CompositionsIn(template string) (own, counterparts int) {
	for _, match := range documentKind.FindAllStringSubmatch(template, -1) {
		if own++; match[1] != "Composition" {
			return 0, 0
		}
	}
	for line := range strings.Lines(template) {
		if match := nameLine.FindStringSubmatch(strings.TrimSuffix(line, "\n")); match != nil &&
			strings.HasSuffix(match[1], Suffix) && own > 0 {
			own, counterparts = own-1, counterparts+1
		}
	}
	return own, counterparts
}

// WithCounterparts returns a Go template of Compositions, and after it its rewrite, with other names and no labels.
func WithCounterparts(old, rewritten string) (string, error) {
	template, err := gotemplate.Read(rewritten, gotemplate.Options{})
	if err != nil {
		return "", err
	}
	if count, _ := CompositionsIn(old); len(template.Defines) > 0 || len(template.Declarations()) != count {
		return "", errors.New("it also has a named template, or a Composition that cannot be read")
	}
	lines := strings.Split(rewritten, "\n")
	for _, root := range template.Declarations() {
		names := inMetadata(root, "name")
		if len(names) != 1 || !nameLine.MatchString(lines[names[0].Line-1]) {
			return "", errors.New("nothing can be added to the end of its name")
		}
		lines[names[0].Line-1] = nameLine.ReplaceAllString(lines[names[0].Line-1], "${1}"+Suffix+"${2}")
	}
	next, err := withoutLabels(strings.Join(lines, "\n"))
	newline := "\n"
	if strings.Contains(old, "\r\n") {
		newline = "\r\n"
	}
	separator := "---"
	if strings.HasSuffix(strings.TrimSpace(old), "-}}") || strings.HasPrefix(strings.TrimSpace(next), "{{-") {
		separator = `{{ print "\n---\n" }}` // their actions would trim a line break of the text
	} else if strings.HasPrefix(next, "---") {
		separator = ""
	}
	if !strings.HasSuffix(old, "\n") {
		old += newline
	}
	return old + strings.TrimPrefix(separator+newline, newline) + next, err
}

func inMetadata(root *declaration.Node, name string) []*declaration.Node {
	named := func(n *declaration.Node) []*declaration.Node { return n.Named(name) }
	return xslices.FlatMap(root.Named("metadata"), named)
}

func withoutLabels(text string) (string, error) {
	template, err := gotemplate.Read(text, gotemplate.Options{})
	if err != nil {
		return "", err
	}
	plans := xslices.Map(template.Declarations(), func(root *declaration.Node) *declaration.Plan {
		return &declaration.Plan{Root: root, Edits: xslices.Map(inMetadata(root, "labels"),
			func(n *declaration.Node) declaration.Edit { return declaration.Edit{Op: declaration.Remove, Node: n} })}
	})
	if text = template.Edit(plans); xslices.Find(plans, (*declaration.Plan).IsRefused) != nil {
		return "", errors.New("its labels cannot be taken out")
	}
	return text, nil
}
