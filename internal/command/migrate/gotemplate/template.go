// Package gotemplate reads the YAML objects that a Go template declares, and edits them with the rest of the
// text kept. Actions are masked, and what remains is read by its indentation, so that a part which is not
// understood only matters if it has to change.
package gotemplate

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Options say which dialect a template is in.
type Options struct {
	// Left and Right are the delimiters, if they are not the usual ones.
	Left, Right string
	// FromYAMLList is the function that parses a list, if that is not fromYaml.
	FromYAMLList string
	// Defines and Fragments are those of other files.
	Defines   map[string]Define
	Fragments []string
}

// Template is one that parses.
type Template struct {
	Options
	// Defines are its own named templates.
	Defines map[string]Define
	// Fragments are the named templates that it includes as a part of a document.
	Fragments []string

	text, newline string
	// masked is the text with a mask for each byte of an action.
	masked  string
	actions []*action
	rows    []*row
	roots   []*declaration.Node
	syntax  map[*declaration.Node]*syntax
	// assigned has the pipeline that each variable is set to, or "" if there are several. It is made on first use.
	assigned map[string]string
}

// Read fails where text/template would, apart from unknown functions.
func Read(text string, options Options) (*Template, error) {
	options.Left, options.Right = cmp.Or(options.Left, "{{"), cmp.Or(options.Right, "}}")
	t := &Template{Options: options, text: text, newline: "\n"}
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		t.newline = "\r\n"
	}
	if err := t.readActions(); err != nil {
		return nil, err
	}
	t.readRows()
	t.readNodes()
	if len(t.Defines) > 0 { // what includes them may stand above them
		t.Options.Defines = maps.Clone(t.Defines)
		for name, define := range options.Defines {
			if _, isOwn := t.Defines[name]; !isOwn {
				t.Options.Defines[name] = define
			}
		}
		t.readNodes()
	}
	return t, nil
}

// Declarations returns the documents, and the items of Lists, that have one apiVersion and one kind.
// Those may be computed.
func (t *Template) Declarations() []*declaration.Node {
	return xslices.FlatMap(t.roots, t.declarationsIn)
}

// declarationsIn parts a document that has one object in each arm of a condition.
func (t *Template) declarationsIn(root *declaration.Node) (objects []*declaration.Node) {
	versions, parted := root.Named("apiVersion"), 0
	for _, version := range versions {
		object := root
		isOwn := func(n *declaration.Node) bool {
			return version.Beyond(n) == nil || len(versions) == 1 && n.Form == declaration.Spread
		}
		own := xslices.Filter(root.Children, isOwn)
		if len(versions) > 1 {
			object = &declaration.Node{Form: root.Form, Children: own, Line: own[0].Line, Branches: version.Branches}
			t.syntax[object] = &syntax{column: -1, row: t.syntax[own[0]].row, last: t.syntax[own[len(own)-1]].last}
		}
		parted += len(own)
		if kinds := object.Named("kind"); len(kinds) == 1 && kinds[0].Beyond(version) == nil {
			objects = append(objects, object)
		}
	}
	if parted != len(root.Children) { // they share a field, which cannot be right for two versions
		return nil
	}
	if root.Text("kind") == "List" {
		return xslices.FlatMap(root.Named("items"), func(items *declaration.Node) []*declaration.Node {
			return xslices.FlatMap(items.Children, t.declarationsIn)
		})
	}
	return objects
}

// Source returns the text of a value that is on one line, or of a spread.
func (t *Template) Source(n *declaration.Node) string {
	s := t.syntax[n]
	return t.text[s.value.start:s.value.end]
}

// DefineOf returns the named template that a declaration is in, or "".
func (t *Template) DefineOf(root *declaration.Node) string {
	if open := t.openAt(t.syntax[root].row.content.start); len(open) > 0 && open[0].keyword == "define" {
		return open[0].template
	}
	return ""
}

// FreeVariable returns a name with a prefix that hides none of a text's variables.
func FreeVariable(text, prefix string) string {
	name := prefix
	for i := 2; strings.Contains(text, name); i++ {
		name = prefix + strconv.Itoa(i)
	}
	return name
}

// hasAlias reports whether an edit in a declaration may show in a second place.
func (t *Template) hasAlias(root *declaration.Node) (has bool) {
	root.Walk(func(n *declaration.Node) bool {
		has = has || t.syntax[n].isAlias
		return !has
	})
	return has
}
