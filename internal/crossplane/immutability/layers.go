// Package immutability decides which of a kind's fields force a replacement, and
// whether their values have changed. bump, generate, plan and the running
// provider all ask it, so they agree.
package immutability

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// ForProvider is the block that all paths here start from.
var ForProvider = fieldpath.Path{{Name: "spec"}, {Name: "forProvider"}}

// Parse reads a path, with or without spec.forProvider before it.
func Parse(text string) (fieldpath.Path, error) {
	path, err := fieldpath.Parse(text)
	if len(path) > len(ForProvider) && slices.Equal(path[:len(ForProvider)], ForProvider) {
		path = path[len(ForProvider):]
	}
	return path, err
}

// Set holds paths by their names. A block stands for all that is in it.
type Set map[string]bool

// SetOf holds the texts that are paths.
func SetOf(texts ...string) Set {
	set := Set{}
	for _, text := range texts {
		if path, err := Parse(text); err == nil {
			set.Add(path)
		}
	}
	return set
}

// Add puts a path in the set.
func (s Set) Add(path fieldpath.Path) { s[path.Names().String()] = true }

// Covers reports whether the set has the path, or a block around it.
func (s Set) Covers(path fieldpath.Path) bool {
	for path = path.Names(); len(s) > 0 && len(path) > 0; path = path[:len(path)-1] {
		if s[path.String()] {
			return true
		}
	}
	return false
}

// Layer is what one source says. Within it, an exemption wins.
type Layer struct{ Add, Exempt Set }

// Layers are sources in rising rank: the last that covers a path decides.
type Layers []Layer

// Forces reports whether a change at the path forces a replacement.
func (l Layers) Forces(path fieldpath.Path) bool {
	for _, layer := range slices.Backward(l) {
		if exempt := layer.Exempt.Covers(path); exempt || layer.Add.Covers(path) {
			return !exempt
		}
	}
	return false
}

// Select returns the leaves that force a replacement.
func (l Layers) Select(leaves []Leaf) []Leaf {
	return xslices.Filter(leaves, func(leaf Leaf) bool { return l.Forces(leaf.Path) })
}

// Leaf is a scalar, a list or map of scalars, or a secret reference.
type Leaf struct {
	// Path has [*] for each list on the way.
	Path fieldpath.Path
	// References lead to the Ref and the Selector that populate it.
	References []fieldpath.Path
	// Unpaired lead to the references beside it whose value is not known. Go types
	// lack the descriptions that pair a reference that has a name of its own.
	Unpaired []fieldpath.Path
	Schema   *schema.Node
	// Unordered says that the order of every list on the way means nothing.
	Unordered bool
}

// IsLeaf reports whether a field has no leaves inside it.
func IsLeaf(name string, field *schema.Node) bool {
	return field == nil || len(field.Element().Fields) == 0 || schema.IsSecretReference(name)
}

// Leaves lists the leaves of forProvider's schema.
func Leaves(parameters *schema.Node) []Leaf {
	return leavesIn(nil, parameters, true)
}

func leavesIn(path fieldpath.Path, block *schema.Node, unordered bool) (leaves []Leaf) {
	path, block = block.EnterAll(path)
	units := block.Units()
	var unpaired []fieldpath.Path
	for _, unit := range units {
		if block.Field(unit.Value).Item().Field("policy").Field("resolve") != nil {
			unpaired = append(unpaired, path.Child(unit.Value))
		}
	}
	for _, unit := range units {
		field := block.Field(unit.Value)
		leaf := Leaf{Path: path.Child(unit.Value), Unpaired: unpaired, Schema: field}
		leaf.Unordered = unordered && !keepsOrder(field)
		if !IsLeaf(unit.Value, field) {
			leaves = append(leaves, leavesIn(leaf.Path, field, leaf.Unordered)...)
			continue
		}
		leaf.References = xslices.Map(unit.References, path.Child)
		leaves = append(leaves, leaf)
	}
	return leaves
}

func keepsOrder(field *schema.Node) bool {
	return field.IsList() && (field.Props.XListType == nil || *field.Props.XListType == "atomic")
}

// Name returns the leaf's path from the object's root.
func (l Leaf) Name() string { return ForProvider.With(l.Path...).String() }
