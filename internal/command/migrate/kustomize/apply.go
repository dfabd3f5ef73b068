package kustomize

import (
	"errors"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ErrUnreadable is the error of a malformed patch.
var ErrUnreadable = errors.New("the patch cannot be read")

var errMismatch = errors.New("the patch has another type than the object")

// Apply returns a copy of an object with the patch's body applied, which is nil if
// that deletes it. It fails where kustomize would.
func (p *Patch) Apply(object *jsontree.Node) (*jsontree.Node, error) {
	body, _ := jsontree.Parse(p.Body) // it came from a tree
	if body.Kind() == jsontree.Array {
		return applyOperations(p.Body, object)
	}
	// These select the object at most, and never change it.
	body.Set("apiVersion", object.Get("apiVersion"))
	body.Set("kind", object.Get("kind"))
	if metadata := body.Get("metadata"); metadata.Kind() == jsontree.Object {
		metadata.Set("name", object.Get("metadata").Get("name"))
		metadata.Set("namespace", nil)
	}
	return merge(object.Clone(), body)
}

// applyOperations uses the library that kustomize has.
func applyOperations(text string, object *jsontree.Node) (result *jsontree.Node, err error) {
	defer func() {
		if recover() != nil { // the library trusts an operation to be well-formed
			result, err = nil, ErrUnreadable
		}
	}()
	operations, err := jsonpatch.DecodePatch([]byte(text))
	if err != nil {
		return nil, ErrUnreadable
	}
	patched, err := operations.Apply(object.Append(nil))
	if err != nil {
		return nil, err
	}
	result, err = jsontree.Parse(string(patched))
	if err != nil || result.Kind() != jsontree.Object {
		return nil, ErrUnreadable
	}
	return result, nil
}

// merge is kustomize's for a custom resource, whose lists have no keys and so are replaced.
func merge(value, patch *jsontree.Node) (*jsontree.Node, error) {
	directive := patch.Get("$patch").Text()
	switch {
	case patch.Kind() == jsontree.Null || directive == "delete":
		return nil, nil
	case value != nil && value.Kind() != patch.Kind() && max(value.Kind(), patch.Kind()) >= jsontree.Array:
		return nil, errMismatch
	case patch.Kind() != jsontree.Object:
		return patch, nil
	case value == nil || directive == "replace":
		value = jsontree.NewObject()
	}
	for name, member := range patch.Members() {
		if name == "$patch" {
			continue
		}
		merged, err := merge(value.Get(name), member)
		if err != nil {
			return nil, err
		}
		value.Set(name, merged)
	}
	return value, nil
}

// Prepared returns a copy of an object with the blocks and values that a JSON patch
// needs and it lacks, as an earlier patch may add them.
func (p *Patch) Prepared(object *jsontree.Node) *jsontree.Node {
	object = object.Clone()
	body, _ := jsontree.Parse(p.Body)
	for _, operation := range body.Items() {
		path, value := operation.Get("path").Text(), jsontree.NewString("sample")
		switch operation.Get("op").Text() {
		case "add", "replace":
			value = nil
		case "test":
			value = operation.Get("value")
		case "copy", "move":
			supply(object, strings.Split(operation.Get("from").Text(), "/")[1:], value)
			value = nil
		}
		supply(object, strings.Split(path, "/")[1:], value)
	}
	return object
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~").Replace

// supply returns a block with what is missing on the way to a pointer, and there a value if it is not nil.
func supply(block *jsontree.Node, pointer []string, value *jsontree.Node) *jsontree.Node {
	if len(pointer) == 0 {
		if block != nil {
			return block
		}
		return value
	}
	index, err := strconv.Atoi(pointer[0])
	isItem := err == nil || pointer[0] == "-"
	switch {
	case block == nil && isItem:
		block = jsontree.NewArray()
	case block == nil:
		block = jsontree.NewObject()
	}
	const mostItems = 100
	switch name := unescape(pointer[0]); {
	case block.Kind() == jsontree.Object:
		block.Set(name, supply(block.Get(name), pointer[1:], value))
	case block.Kind() != jsontree.Array || err != nil || index < 0:
	case index < block.Len():
		supply(block.Item(index), pointer[1:], value)
	case index < mostItems:
		for item := supply(nil, pointer[1:], value); item != nil && block.Len() <= index; {
			block.Push(item.Clone())
		}
	}
	return block
}
