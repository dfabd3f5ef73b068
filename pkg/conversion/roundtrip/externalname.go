package roundtrip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/pkg/externalname"
)

func externalNameOf(o object) string {
	name, _ := member(o, "metadata", "annotations", record.ExternalNameKey).(string)
	return name
}

// parameterOf returns the text of a field as upjet merges it, or "".
func parameterOf(o object, field string) string {
	value := member(o, "spec", "forProvider", field)
	if initial := member(o, "spec", "initProvider", field); sealIfSet(value) == "" && initial != nil && initial != "" {
		value = initial
	}
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	return string(encode(value))
}

// name gives an object an external name: a short one, or an ID that mostly agrees with its fields.
func (g *generator) name(o object, n *schema.Node, template *externalname.Template) {
	values := externalname.Values{}
	for _, v := range template.Variables() {
		if values[v] = parameterOf(o, v.Field()); values[v] == "" || g.chance(0.1) {
			values[v] = pick(g, "a", "a", "b", "7", "007", "0", "true", "É", "a/b", "a:b", "a-b")
		}
	}
	id, _ := template.Build(values) // every variable has a value
	if g.chance(0.3) {
		id = respelled(id, values)
	}
	if observed := n.Field("status").Field("atProvider").Field("id"); observed != nil && hasType(id, observed.Type) && g.chance(0.4) {
		grown(o, "status", "atProvider")["id"] = id
	}
	grown(o, "metadata", "annotations")[record.ExternalNameKey] = pick(g, id, id, id, values[externalname.Name], values[externalname.Name], pick(g, texts...))
}

// respelled returns an ID with what is none of its values in upper case.
func respelled(id string, values externalname.Values) string {
	id = strings.ToUpper(id)
	for _, v := range sortedKeys(values) {
		id = strings.ReplaceAll(id, "/"+strings.ToUpper(values[v]), "/"+values[v])
	}
	return id
}

// grown returns the block at a path, and makes it where it is missing.
func grown(block object, names ...string) object {
	for _, name := range names {
		if objectAt(block, name) == nil {
			block[name] = object{}
		}
		block = objectAt(block, name)
	}
	return block
}

// nameFaults is law 2 for the external name: both versions name the same resource.
func (o *oracle) nameFaults(older, newer object) []string {
	id, name := externalNameOf(older), externalNameOf(newer)
	if o.hooked || id == name {
		return nil
	}
	if o.template != nil && id != "" && name != "" {
		values, complete := externalname.Values{externalname.Name: name}, true
		for _, v := range o.template.Variables() {
			if v.Field() != "" {
				values[v] = parameterOf(newer, v.Field())
				complete = complete && values[v] != ""
			}
		}
		if _, err := o.template.Parse(id, values); err == nil && complete {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s: %q is not the ID of %q with the newer version's parameters", record.ExternalNamePath, id, name)}
}

// isFilled reports whether an ID may supply a parameter.
func (o *oracle) isFilled(field string) bool {
	return o.template != nil && slices.ContainsFunc(o.template.Variables(), func(v externalname.Variable) bool { return v.Field() == field })
}
