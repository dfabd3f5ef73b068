package storage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/support/shell"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// removalCommand returns a kubectl command that removes the fields. It fails
// on another cluster's object, and once the spec has changed.
func (k *kind) removalCommand(o *object, fields []*node) string {
	patch := jsontree.NewArray()
	add := func(op, path string, value *jsontree.Node) {
		operation := jsontree.NewObject()
		operation.Set("op", jsontree.NewString(op))
		operation.Set("path", jsontree.NewString(path))
		operation.Set("value", value)
		patch.Push(operation)
	}
	add("test", "/metadata/uid", jsontree.NewString(string(o.GetUID())))
	add("test", "/metadata/generation", jsontree.NewInt(int(o.GetGeneration())))
	for _, n := range slices.Backward(fields) { // so that no index shifts
		var pointer strings.Builder
		for _, segment := range n.path {
			if segment.IsItem() {
				segment.Name = strconv.Itoa(segment.Index)
			}
			pointer.WriteString("/" + pointerEscapes.Replace(segment.Name))
		}
		add("remove", pointer.String(), nil)
	}
	spec := k.installed.Spec
	resource := spec.Names.Plural + "." + versionOf(o.GetAPIVersion()) + "." + spec.Group
	words := []string{"kubectl", "patch", resource, o.GetName()}
	if namespace := o.GetNamespace(); namespace != "" {
		words = append(words, "--namespace", namespace)
	}
	return shell.Line(words, []string{"--type", "json", "--patch", string(patch.Append(nil))})
}
