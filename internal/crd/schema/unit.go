package schema

import "strings"

// Unit is a value and the references and selectors that populate it. Most
// values are a unit of their own.
type Unit struct {
	// Value is a field's name. The block may have only its references.
	Value      string
	References []string
}

// Members lists the value and then the references.
func (u Unit) Members() []string {
	return append([]string{u.Value}, u.References...)
}

// Units groups a block's fields. Every field is in exactly one unit.
func (n *Node) Units() []Unit {
	references := map[string][]string{}
	var values []string
	for _, name := range n.Names() {
		value := n.ValueOf(name)
		if _, seen := references[value]; !seen {
			values, references[value] = append(values, value), nil
		}
		if value != name {
			references[value] = append(references[value], name)
		}
	}
	units := make([]Unit, len(values))
	for i, value := range values {
		units[i] = Unit{value, references[value]}
	}
	return units
}

// UnitOf returns the unit whose value has that name.
func (n *Node) UnitOf(value string) Unit {
	for _, unit := range n.Units() {
		if unit.Value == value {
			return unit
		}
	}
	return Unit{Value: value}
}

// ValueOf returns the value that a reference or selector populates, and any other name as it is.
func (n *Node) ValueOf(name string) string {
	field := n.Field(name)
	if field != nil && field.Populates != "" {
		return field.Populates
	}
	if !field.Item().IsObject() {
		return name
	}
	description := field.Props.Description
	words := strings.Fields(description[max(0, len(description)-200):])
	if last := len(words) - 1; last >= 2 && words[last-2] == "to" && words[last-1] == "populate" {
		value := strings.TrimSuffix(words[last], ".")
		if n.isValue(value) || n.Fields[value] == nil && referenceStem(name) != "" {
			return value
		}
	}
	// Without upjet's descriptions, go by Crossplane's names: x, xRef and xSelector.
	stem := referenceStem(name)
	if stem == "" || n.Fields[stem+"Selector"] == nil || n.Fields[stem+"Ref"] == nil && n.Fields[stem+"Refs"] == nil {
		return name
	}
	for _, value := range []string{stem, stem + "s"} {
		if n.isValue(value) {
			return value
		}
	}
	return name
}

func (n *Node) isValue(name string) bool {
	return n.Fields[name].Element().IsScalar()
}

func referenceStem(name string) string {
	for _, suffix := range []string{"Ref", "Refs", "Selector"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return stem
		}
	}
	return ""
}

// IsSelector tells a unit's selector from its references.
func IsSelector(name string) bool {
	return strings.HasSuffix(name, "Selector")
}

// IsSecretReference reports whether a field names a secret, as upjet's do.
func IsSecretReference(name string) bool {
	return strings.HasSuffix(name, "SecretRef") || name == "secretRef"
}
