package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Declaration returns the object of a kind whose apiVersion is on a line, or nil if the text does not show it.
// It is a guess at many languages, and so good for advice and not for edits. The offset is to add to its lines.
func (t *Text) Declaration(line int, kind string) (root *declaration.Node, offset int) {
	if root, offset = t.blockAround(line); root == nil || !isOfKind(root, kind) {
		root = nil
	} else if !t.language.isCode() { // in code, CUE and the like can pass for YAML
		return root, offset
	}
	if literal := t.inBrackets(line, kind); literal != nil {
		return literal, 0
	}
	return root, offset
}

func isOfKind(n *declaration.Node, kind string) bool {
	own, isTyped := n.Type()
	return isTyped && own.Name() == kind
}

func (t *Text) inBrackets(line int, kind string) *declaration.Node {
	if t.brackets == nil {
		t.brackets = typedBrackets(strings.Join(t.Lines, "\n"))
	}
	for _, pair := range t.brackets[line] {
		if root := t.object(pair, 0); isOfKind(root, kind) {
			return root
		}
	}
	return nil
}

// literals returns the objects in brackets whose apiVersion is one of the text's versions.
func (t *Text) literals(versions []Version) (objects []Object) {
	for _, v := range versions {
		if len(v.Kinds) != 1 || !t.language.isCode() && startsAPIVersion.MatchString(t.Lines[v.Line]) {
			continue
		}
		if root := t.inBrackets(v.Line, v.Kinds[0]); root != nil && root.Named("spec") != nil {
			objects = append(objects, Object{[]Version{v}, pathsIn(root.Named("spec")[0], fieldpath.Of("spec"))})
		}
	}
	return objects
}

// pathsIn returns those of a value and of all that it spells, apart from what is null. Every item is the first.
func pathsIn(n *declaration.Node, at fieldpath.Path) []Path {
	paths := []Path{{Line: n.Line - 1, Path: at}}
	for _, child := range n.Children {
		switch {
		case child.Form == declaration.Spread || child.Literal.Kind() == jsontree.Null:
		case n.Form == declaration.List:
			paths = append(paths, pathsIn(child, at.Item(0))...)
		default:
			paths = append(paths, pathsIn(child, at.Child(child.Name))...)
		}
	}
	return paths
}

func (t *Text) object(pair *token, depth int) *declaration.Node {
	n := &declaration.Node{Form: declaration.Object, Line: pair.line + 1}
	for _, entry := range pair.entries() {
		n.Children = append(n.Children, t.entry(entry, depth+1))
	}
	return n
}

func (t *Text) entry(tokens []*token, depth int) *declaration.Node {
	name, value := keyIn(tokens)
	if len(tokens) == 1 && tokens[0].isWord() && strings.HasSuffix(t.language.Name, "Script") {
		name, value = tokens[0].text, tokens // it stands for name: name
	}
	if name == "" {
		return &declaration.Node{Form: declaration.Spread, Line: tokens[0].line + 1}
	}
	names := []string{name}
	if !tokens[0].isQuoted() && t.language.isCode() {
		names = strings.Split(name, ".")
	}
	n := t.value(value, depth)
	for i, name := range slices.Backward(names) {
		if n.Name, n.Line = name, tokens[0].line+1; i > 0 {
			n = &declaration.Node{Form: declaration.Object, Children: []*declaration.Node{n}}
		}
	}
	return n
}

var (
	interpolation = regexp.MustCompile(`\$|\\|\{`)
	// modelName is a class whose arguments are its fields.
	modelName = regexp.MustCompile(`(^|\.)([A-Z]\w*|dict)$`)
)

func (t *Text) value(tokens []*token, depth int) *declaration.Node {
	const deepest = 50
	first, last := tokens[0], tokens[len(tokens)-1]
	n := &declaration.Node{Line: first.line + 1}
	isTyped := !slices.ContainsFunc(tokens[:len(tokens)-1], func(each *token) bool { // as Go and KCL name a type
		return each.is("if", "else", "or") ||
			!each.isWord() && !each.is("[", "&", "*") && (!each.is("{") || each.inner != nil)
	})
	switch name, _ := keyIn(tokens); {
	case depth > deepest:
	case name != "": // CUE leaves out the braces
		n.Form, n.Children = declaration.Object, []*declaration.Node{t.entry(tokens, depth+1)}
	case slices.ContainsFunc(last.inner, func(each *token) bool { return each.is("for") }):
	case last.is("[") && len(tokens) == 1, last.is("{") && isTyped && first.is("[") && first.inner == nil:
		n.Form = declaration.List
		for _, entry := range last.entries() {
			item := t.value(entry, depth+1)
			if entry[0].is("*", ".") {
				item.Form, item.Children = declaration.Spread, nil
			}
			n.Children = append(n.Children, item)
		}
	case last.is("{") && len(last.inner) == 1 && last.inner[0].is("{"): // a template's action
	case last.is("{") && isTyped && !first.is("$"),
		last.is("(") && len(tokens) == 2 && modelName.MatchString(first.text):
		return t.object(last, depth)
	case len(tokens) == 1:
		if n.Literal = t.scalar(first); n.Literal != nil {
			n.Form = declaration.Scalar
		}
	}
	return n
}

func (t *Text) scalar(word *token) *jsontree.Node {
	if word.isWord() {
		if value, err := jsontree.Parse(strings.ToLower(word.text)); err == nil {
			return value
		}
	}
	if interpolation.MatchString(word.text) || !word.isQuoted() && (t.language.isCode() || !word.isWord()) {
		return nil
	}
	return jsontree.NewString(word.unquoted())
}

// HasWord reports whether the text has a field's name, in any case and with or without underscores.
func (t *Text) HasWord(name string) bool {
	plain := func(word string) string { return strings.ToLower(strings.ReplaceAll(word, "_", "")) }
	if t.words == nil {
		t.words = map[string]bool{}
		for _, line := range t.Lines {
			for word := range strings.FieldsFuncSeq(line, isNotInWord) {
				t.words[plain(word)] = true
			}
		}
	}
	return t.words[plain(name)]
}
