package immutability

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// AnnotationKey is the annotation by which an object adds and exempts paths.
const AnnotationKey = "convgen.dev/replace-on-changes"

// StateKey is the annotation in which the provider records those fields.
const StateKey = "convgen.dev/replace-state"

var annotationEntry = regexp.MustCompile(`[^,\s]+`)

// FromAnnotation reads paths with commas or spaces between them. A minus sign
// before a path exempts it. A path that names no field is an error, since a
// misspelt exemption would cost the resource that it was meant to save.
func FromAnnotation(text string, leaves []Leaf) (Layer, error) {
	layer := Layer{Add: Set{}, Exempt: Set{}}
	for _, entry := range annotationEntry.FindAllString(text, -1) {
		into := layer.Add
		entry, exempts := strings.CutPrefix(entry, "-")
		if exempts {
			into = layer.Exempt
		}
		path, err := findField(entry, leaves)
		if err != nil {
			return Layer{}, fmt.Errorf("the annotation %s: %w", AnnotationKey, err)
		}
		into.Add(path)
	}
	return layer, nil
}

// findField takes a reference for the value that it populates.
func findField(text string, leaves []Leaf) (fieldpath.Path, error) {
	path, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(path, func(s fieldpath.Segment) bool { return s.Kind == fieldpath.Index }) {
		return nil, fmt.Errorf("%q names one item of a list; write [*] for all of them", text)
	}
	isAround := func(reference fieldpath.Path) bool { return path.Names().StartsWith(reference.Names()) }
	if slices.ContainsFunc(leaves, func(leaf Leaf) bool { return slices.ContainsFunc(leaf.Unpaired, isAround) }) {
		return nil, fmt.Errorf("%q is a reference whose name does not tell its value; "+
			"write the field that it populates", text)
	}
	named := SetOf(text)
	known := make([]string, len(leaves))
	for i, leaf := range leaves {
		known[i] = leaf.Path.String()
		if named.Covers(leaf.Path) {
			return path, nil
		}
		if slices.ContainsFunc(leaf.References, named.Covers) {
			return leaf.Path, nil
		}
	}
	return nil, fmt.Errorf("forProvider has no field %q%s", text, nearest.Hint(path.String(), known))
}
