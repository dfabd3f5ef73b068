package kustomize

import (
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// written returns the paths that a patch sets, and those that it removes from an object.
func (p *Patch) written(object *jsontree.Node) (paths []fieldpath.Path) {
	if p.Body == "" {
		if p.AnyList && p.creates {
			return throughLists(nil, p.Fields[0], object)
		}
		return p.Fields
	}
	add := func(path fieldpath.Path, removes bool) {
		isIdentity := len(path) == 1 && (path[0].Name == "apiVersion" || path[0].Name == "kind")
		if !isIdentity && (!removes || path.In(object) != nil) {
			paths = append(paths, path)
		}
	}
	body, _ := jsontree.Parse(p.Body) // it came from a tree
	for _, operation := range body.Items() {
		op := operation.Get("op").Text()
		if op == "move" {
			add(pathOf(operation.Get("from").Text()), true)
		}
		if op != "test" {
			add(pathOf(operation.Get("path").Text()), op == "remove")
		}
	}
	var merge func(at fieldpath.Path, value *jsontree.Node)
	merge = func(at fieldpath.Path, value *jsontree.Node) {
		directive := value.Get("$patch").Text()
		if value.Kind() != jsontree.Object || directive == "replace" || directive == "delete" {
			add(at, value.Kind() == jsontree.Null || directive == "delete")
			return
		}
		for name, member := range value.Members() {
			merge(at.Child(name), member)
		}
	}
	if body.Kind() == jsontree.Object {
		merge(nil, body)
	}
	return paths
}

// throughLists returns the paths that a transformer's field, which leaves out the items, has in a value.
func throughLists(at, rest fieldpath.Path, value *jsontree.Node) (paths []fieldpath.Path) {
	switch {
	case len(rest) == 0:
		return []fieldpath.Path{at}
	case value.Kind() != jsontree.Array:
		return throughLists(at.With(rest[0]), rest[1:], value.Get(rest[0].Name))
	}
	for i, item := range value.Items() {
		paths = append(paths, throughLists(at.Item(i), rest, item)...)
	}
	return paths
}

// pathOf reads a JSON pointer.
func pathOf(pointer string) (path fieldpath.Path) {
	for _, segment := range strings.Split(pointer, "/")[1:] {
		switch index, err := strconv.Atoi(segment); {
		case err == nil && index >= 0:
			path = path.Item(index)
		case err == nil || segment == "-":
			path = path.With(fieldpath.EveryItem)
		default:
			path = path.Child(unescape(segment))
		}
	}
	return path
}

// SplitTests returns a JSON patch's tests as fields that it reads, and its other operations. Both are nil without any.
func (p *Patch) SplitTests() (tests, rest *Patch) {
	body, _ := jsontree.Parse(p.Body)
	tests, others := &Patch{At: p.At}, jsontree.NewArray()
	for _, operation := range body.Items() {
		if operation.Get("op").Text() != "test" {
			others.Push(operation)
			continue
		}
		path := pathOf(operation.Get("path").Text())
		tests.Fields = append(tests.Fields, path)
		path.Walk(operation.Get("value"), func(inner fieldpath.Path, _ *jsontree.Node) bool {
			tests.Fields = append(tests.Fields, inner)
			return true
		})
	}
	if tests.Fields == nil {
		return nil, nil
	}
	return tests, &Patch{At: p.At, Writes: true, Body: others.String()}
}
