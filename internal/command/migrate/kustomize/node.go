package kustomize

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// node is a value, with its place in a file.
type node struct {
	*jsontree.Node
	file     string
	document *rewrite.Document
	path     fieldpath.Path
	// above counts the file's lines before the text, if that is a string in it.
	above int
	// in says which document it is in.
	in place
}

func (n node) get(names ...string) node {
	for _, name := range names {
		n = n.member(keyOf(n.Node, name))
	}
	return n
}

// member minds a name's case.
func (n node) member(name string) node {
	n.Node, n.path = n.Node.Get(name), n.path.Child(name)
	return n
}

// Get takes the place of the tree's, which minds a name's case.
func (n node) Get(name string) *jsontree.Node { return n.Node.Get(keyOf(n.Node, name)) }

// keyOf returns a name as a block spells it. kustomize reads its
// settings as JSON with sorted keys, so any case will do, and the last one wins.
func keyOf(block *jsontree.Node, name string) string {
	found := ""
	for key := range block.Members() {
		if strings.EqualFold(key, name) {
			found = max(found, key)
		}
	}
	return cmp.Or(found, name)
}

func (n node) items() (items []node) {
	for i, item := range n.Items() {
		items = append(items, node{item, n.file, n.document, n.path.Item(i), n.above, n.in})
	}
	return items
}

func (n node) at() document.Position {
	return document.Position{File: n.file, Line: n.above + n.document.Line(n.path)}
}

// beside returns where a path in the node's file leads.
func (n node) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return shown(filepath.Join(document.RealPath(filepath.Dir(n.file)), path))
}

// beside is the node's, except that a transformer's paths start at its kustomization.
func (o *overlay) beside(n node, path string) string {
	if o.folder == "" || filepath.IsAbs(path) {
		return n.beside(path)
	}
	return shown(filepath.Join(o.folder, path))
}

// shown spells a path from the current folder, as people name the others.
func shown(path string) string {
	if relative, err := filepath.Rel(document.RealPath("."), path); err == nil {
		return relative
	}
	return path
}

func parse(file string, content []byte, above int, outer *place) (nodes []node, err error) {
	text, err := rewrite.Decode(file, content)
	if err != nil {
		return nil, err
	}
	for i, part := range document.Split(text.Content) {
		documents, err := text.DocumentsIn(part)
		if err != nil {
			return nil, err
		}
		for j, d := range documents {
			in := place{outer: outer, part: i, document: j}
			nodes = append(nodes, node{Node: d.Value, file: file, document: d, above: above, in: in})
		}
	}
	return nodes, nil
}

// load reads a file that an overlay names.
func (o *overlay) load(file string) ([]node, error) {
	if err := checkReadable(file, cmp.Or(o.folder, filepath.Dir(o.at.File))); err != nil {
		return nil, err
	}
	return load(file)
}

func load(file string) ([]node, error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parse(file, content, 0, nil)
}

// isInline reports whether a string that may be a path is YAML.
func (n node) isInline() bool {
	return strings.Contains(n.Text(), ": ") || strings.Contains(n.Text(), "\n")
}

func (n node) inline() ([]node, error) {
	return parse(n.file, []byte(n.Text()), n.at().Line-1+min(strings.Count(n.Text(), "\n"), 1), new(n.place()))
}
