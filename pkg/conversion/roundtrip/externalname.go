package roundtrip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/pkg/externalname"
)

// parameterOf returns the text of a template's parameter as upjet merges it, or "".
func parameterOf(o object, template *externalname.Template, v externalname.Variable) string {
	value := member(o, "spec", "forProvider", v.Field())
	initial := member(o, "spec", "initProvider", v.Field())
	if sealIfSet(value) == "" && initial != nil && initial != "" {
		value = initial
	}
	if text, isText := value.(string); isText || value == nil || sealIfSet(value) == "" && template.Tests(v) {
		return text
	}
	return string(encode(value))
}

// name gives an object an external name: a short one, or an ID that mostly agrees with its fields.
func (g *generator) name(o object, n *schema.Node, template *externalname.Template) {
	values := externalname.Values{}
	for _, v := range template.Variables() {
		values[v] = parameterOf(o, template, v)
		if values[v] == "" && (!template.Tests(v) || g.chance(0.5)) || g.chance(0.1) {
			values[v] = pick(g, "a", "a", "b", "7", "007", "0", "true", "É", "a/b", "a:b", "a-b")
		}
	}
	id, _ := template.Build(values) // "", if its branch needs a variable that was left unset
	if g.chance(0.3) {
		id = respelled(id, values)
	}
	observed := n.Field("status").Field("atProvider").Field("id")
	if observed != nil && hasType(id, observed.Type) && g.chance(0.4) {
		grown(o, "status", "atProvider")["id"] = id
	}
	name := values[externalname.Name]
	grown(o, "metadata", "annotations")[record.ExternalNameKey] = pick(g, id, id, id, name, name, pick(g, texts...))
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

// checkName is law 2 for the external name: both versions name the same resource.
func (o *oracle) checkName(older, newer object) []string {
	id, name := annotationOf(older, record.ExternalNameKey), annotationOf(newer, record.ExternalNameKey)
	if o.hooked || id == name {
		return nil
	}
	if o.template != nil && id != "" && name != "" {
		values := externalname.Values{externalname.Name: name}
		for _, v := range o.template.Variables() {
			if v.Field() != "" {
				values[v] = parameterOf(newer, o.template, v)
			}
		}
		if _, err := o.template.Given(values).Parse(id, values); err == nil {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s: %q is not the ID of %q with the newer version's parameters",
		record.ExternalNamePath, id, name)}
}

// isFilled reports whether an ID may supply a parameter.
func (o *oracle) isFilled(field string) bool {
	fills := func(v externalname.Variable) bool { return v.Field() == field }
	return o.template != nil && slices.ContainsFunc(o.template.Variables(), fills)
}
