// Package fullid says what a manifest's owner must know when an externalName rule
// meets a full ID. Git keeps no record of that ID, so nothing can check it later.
package fullid

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/externalname"
)

var annotation = fieldpath.Of("metadata", "annotations", record.ExternalNameKey)

// Template returns that of a hop's externalName rule, or nil.
func Template(hop conversion.Hop) *externalname.Template {
	text := route.New(hop).Up(annotation).IDTemplate
	if text == "" {
		return nil
	}
	template, _ := externalname.Compile(text) // the planner has checked it
	return template
}

// Review judges an object's way up a hop, given its live copies. At most one result is set.
func Review(hop conversion.Hop, before, after *jsontree.Node, live ...*jsontree.Node) (finding, warning string) {
	template, id, name := Template(hop), annotation.In(before).Text(), annotation.In(after).Text()
	if template == nil || name == "" {
		return "", ""
	}
	if id == name {
		return "", fmt.Sprintf("it is no full ID that agrees with the spec, so it stays as it is; "+
			"check that %s can take it as the short name", hop.To)
	}
	template = template.Given(conditions(template, after))
	known := externalname.Values{externalname.Name: name}
	for _, v := range template.Variables() {
		if text := after.Get("spec").Get("forProvider").Get(v.Field()).Text(); v.Field() != "" && text != "" {
			known[v] = text
		}
	}
	values, err := template.Parse(id, known)
	if err != nil { // a field that is no string may be what settled the reading
		values = known
	}
	for _, object := range live {
		observed := object.Get("status").Get("atProvider").Get("id").Text()
		_, err := template.Parse(observed, values)
		if errors.Is(err, externalname.ErrContradiction) && !strings.EqualFold(observed, id) {
			return fmt.Sprintf("this is %q, and the live object's status.atProvider.id is %q; "+
				"write the ID of the cloud resource that you mean", id, observed), ""
		}
	}
	var dropped []string
	for _, v := range template.Variables() {
		if v.IsSetting() && values[v] == "" {
			dropped = append(dropped, fmt.Sprintf("the %s in %q", v, id))
		} else if v.IsSetting() {
			dropped = append(dropped, fmt.Sprintf("%q (%s)", values[v], v))
		}
	}
	if dropped == nil {
		return "", ""
	}
	return "", fmt.Sprintf("the short name drops %s, which the provider can then no longer check; "+
		"make sure that the provider config has the same", strings.Join(dropped, " and "))
}

// conditions returns the parameters that a template tests, as upjet merges them.
func conditions(template *externalname.Template, object *jsontree.Node) externalname.Values {
	values := externalname.Values{}
	for _, v := range template.Variables() {
		if v.Field() == "" || !template.Tests(v) {
			continue
		}
		values[v] = ""
		for _, block := range []string{"initProvider", "forProvider"} {
			if value := object.Get("spec").Get(block).Get(v.Field()); !empty.JSON(value) {
				values[v] = cmp.Or(value.Text(), value.Content())
			}
		}
	}
	return values
}
