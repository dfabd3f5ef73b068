package conversion

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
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
	was, fields := p.take(record.Was).Text(), e.readFields(root)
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
	fields.blank = e.takeBlanks(p, fields)
	name, fills := e.shorten(id, was, fields)
	e.fill(p, root, fills)
	// The saved ID also tells the initializer that the name is no ID.
	// That must not be said of a name that a user gave.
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
	blank := e.unsetIn(fields)
	unedited, without := e.uneditedFills(p, root)
	without.blank = blank
	again, fills := e.shorten(id, name, without)
	if again == name && maps.EqualFunc(fills, unedited, jsontree.Equal) {
		e.unfill(p, root, unedited)
		fields = without
	} else {
		unedited = nil
	}
	fields.blank = nil
	again, fills = e.shorten(id, "", fields)
	if len(blank) > 0 && (again != name || !maps.EqualFunc(fills, unedited, jsontree.Equal)) {
		e.noteBlanks(p, blank)
		return id, true
	}
	return id, id != was || again != name
}

// shorten returns an ID's name and the values to fill in, or else the ID.
func (e *externalName) shorten(id, formerName string, fields idFields) (string, map[string]*jsontree.Node) {
	// What only the record held gives way to an ID that has been edited since.
	current := maps.Clone(fields.values)
	maps.DeleteFunc(current, func(v externalname.Variable, _ string) bool { return fields.restored[v] })
	templates := []*externalname.Template{e.template.Given(fields.zero)}
	if len(fields.blank) > 0 {
		templates = slices.Insert(templates, 0, templates[0].Given(fields.blank))
	}
	for _, template := range templates {
		for _, known := range []externalname.Values{withName(fields.values, formerName), fields.values, current} {
			values, err := template.Parse(id, known)
			if err != nil || fields.inDoubt || values[externalname.Name] == id {
				continue
			}
			if fills, ok := e.fillsFor(values, fields); ok {
				return values[externalname.Name], fills
			}
		}
	}
	return id, nil
}

// lengthen returns a name's ID, or else the name.
func (e *externalName) lengthen(name, formerID string, fields idFields) string {
	if fields.inDoubt {
		return name
	}
	template := e.template.Given(fields.values).Given(e.unsetIn(fields))
	values, earlier := withName(fields.values, name), []string{formerID, fields.observedID}
	for _, id := range earlier {
		if _, err := template.Parse(id, values); err == nil && len(id) <= maxID {
			return id // with its own case, and the provider's settings
		}
	}
	if _, err := e.template.Parse(name, fields.values); err == nil || errors.Is(err, externalname.ErrAmbiguous) {
		return name // a user imports by the full ID
	}
	hasSettings := !slices.ContainsFunc(template.Variables(), externalname.Variable.IsSetting)
	for _, id := range earlier {
		settings, err := template.Parse(id, nil)
		if hasSettings || err != nil {
			continue
		}
		maps.DeleteFunc(settings, func(v externalname.Variable, _ string) bool { return !v.IsSetting() })
		maps.Copy(values, settings)
		hasSettings = true
	}
	id, err := template.Build(values)
	back, _ := template.Parse(id, withName(fields.values, name))
	if !hasSettings || err != nil || back == nil || len(id) > maxID {
		return name
	}
	return id
}

func withName(parameters externalname.Values, name string) externalname.Values {
	values := maps.Clone(parameters)
	values[externalname.Name] = name
	return values
}

const forProviderPath = "spec.forProvider"

// parameterBlocks are in the order in which they count.
var parameterBlocks = [2]string{"forProvider", "initProvider"}

type idParameter struct {
	IDParameter
	field string
	types *shape.Shape
	// stashed says, for each block, that the older version has no place for the value.
	stashed [2]bool
}

func (e *ExternalName) compile(h *hopCompiler) error {
	template, err := externalname.Compile(e.Template)
	if err != nil {
		return err
	}
	compiled, fields := &externalName{template: template}, h.types[newer].Member("spec").Member("forProvider")
	for _, given := range e.Parameters {
		name := given.Variable.Field()
		parameter := idParameter{IDParameter: given, field: name, types: fields.Member(name)}
		if parameter.types == nil {
			return fmt.Errorf("%s: %w", given.Variable, errNoSuchPath)
		}
		for i, block := range parameterBlocks {
			path := fieldpath.Join("spec."+block, name)
			parameter.stashed[i] = slices.ContainsFunc(h.steps, func(s Step) bool {
				return s.Stash != nil && s.Stash.New && fieldpath.Within(path, s.Stash.Path)
			})
		}
		compiled.parameters = append(compiled.parameters, parameter)
	}
	h.last = append(h.last, compiled)
	return nil
}
