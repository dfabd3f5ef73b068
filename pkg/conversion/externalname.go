package conversion

import (
	"errors"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/externalname"
)

// ExternalName turns a full ID in the external-name annotation into the short
// name, and fills in the fields of forProvider that the ID holds. Where either
// direction is in doubt, it keeps the annotation as it is.
type ExternalName struct {
	Template string `json:"template"`
	// Parameters has an entry for each of the template's.
	Parameters []IDParameter `json:"parameters,omitempty"`
}

// IDParameter is a parameter of an ID, as the newer version has it.
type IDParameter struct {
	Variable externalname.Variable `json:"variable"`
	// References are the fields that populate it: its Ref and its Selector.
	References []string `json:"references,omitempty"`
}

func (e *ExternalName) effect(t *step.Trip) {
	if t.Parse(record.ExternalNamePath).StartsWith(t.To) {
		t.Rewritten, t.IDTemplate = true, e.Template
	}
}

// maxID is far above any cloud's limit. A longer text is left alone, since a copy might not fit the record.
const maxID = 8 << 10

// externalName runs on the newer version's shapes.
type externalName struct {
	template   *externalname.Template
	parameters []idParameter
}

func (e *externalName) run(p *pass, root *jsontree.Node) {
	annotations := root.Get("metadata").Get("annotations")
	text := annotations.Get(record.ExternalNameKey).Text()
	if text == "" || len(text) > maxID {
		return
	}
	p.path = append(p.path[:0], record.ExternalNamePath...)
	was, fields := p.saved(record.Was).Text(), e.readFields(root)
	convert := e.down
	if p.target == newer {
		convert = e.up
	}
	result, save := convert(p, root, fields, text, was)
	if save {
		p.outgoing.Put(record.Was, record.ExternalNamePath, jsontree.NewString(text).String())
	}
	if result != text {
		annotations.Set(record.ExternalNameKey, jsontree.NewString(result))
	}
}

// up returns the name, and whether the way back needs the ID. Was is what the
// annotation was before it went down, so the same text says that it was kept.
func (e *externalName) up(p *pass, root *jsontree.Node, fields idFields, id, was string) (string, bool) {
	if was == id {
		return id, e.lengthen(id, "", fields) != id
	}
	name, fills := e.shorten(id, was, fields)
	e.fill(p, root, fills)
	// The saved ID also tells the initializer that the name is no ID. That must not be said of a name that a user gave.
	return name, name != was || e.lengthen(name, "", e.readFields(root)) != id
}

// down returns the ID, and whether the way back needs the name.
func (e *externalName) down(p *pass, root *jsontree.Node, fields idFields, name, was string) (string, bool) {
	if was == name {
		again, _ := e.shorten(name, "", fields)
		return name, again != name
	}
	id := e.lengthen(name, was, fields)
	if id == name {
		return name, true
	}
	unedited, without := e.uneditedFills(p, root)
	if again, fills := e.shorten(id, name, without); again == name && maps.EqualFunc(fills, unedited, jsontree.Equal) {
		e.unfill(p, root, unedited)
		fields = without
	}
	again, _ := e.shorten(id, "", fields)
	return id, id != was || again != name
}

// shorten returns an ID's name and the values to fill in, or else the ID.
func (e *externalName) shorten(id, formerName string, fields idFields) (string, map[string]*jsontree.Node) {
	// A value that only the record held gives way to an ID that has been edited since.
	current := maps.Clone(fields.values)
	maps.DeleteFunc(current, func(v externalname.Variable, _ string) bool { return fields.restored[v] })
	for _, known := range []externalname.Values{withName(fields.values, formerName), fields.values, current} {
		if values, err := e.template.Parse(id, known); err == nil && !fields.inDoubt {
			if fills, ok := e.fillsFor(values, fields); ok {
				return values[externalname.Name], fills
			}
		}
	}
	return id, nil
}

// lengthen returns a name's ID, or else the name.
func (e *externalName) lengthen(name, formerID string, fields idFields) string {
	if fields.inDoubt || len(fields.values) < len(e.parameters) {
		return name
	}
	values, earlier := withName(fields.values, name), []string{formerID, fields.observedID}
	for _, id := range earlier {
		if _, err := e.template.Parse(id, values); err == nil && len(id) <= maxID {
			return id // with its own case, and the provider's settings
		}
	}
	if _, err := e.template.Parse(name, fields.values); err == nil || errors.Is(err, externalname.ErrAmbiguous) {
		return name // a user imports by the full ID
	}
	for _, id := range slices.Backward(earlier) {
		settings, _ := e.template.Parse(id, nil) // none, if it does not parse
		for v, value := range settings {
			if v.IsSetting() {
				values[v] = value
			}
		}
	}
	id, err := e.template.Build(values)
	if back, _ := e.template.Parse(id, withName(fields.values, name)); err != nil || back == nil || len(id) > maxID {
		return name
	}
	return id
}

func withName(parameters externalname.Values, name string) externalname.Values {
	values := maps.Clone(parameters)
	values[externalname.Name] = name
	return values
}
