package conversion

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/empty"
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
	unedited, without := e.uneditedFills(p, root)
	again, fills := e.shorten(id, name, without)
	if again == name && maps.EqualFunc(fills, unedited, jsontree.Equal) {
		e.unfill(p, root, unedited)
		fields = without
	}
	again, _ = e.shorten(id, "", fields)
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

// idFields is what an object says of its ID besides the annotation.
type idFields struct {
	values externalname.Values
	// restored are the values that the older version cannot show.
	restored map[externalname.Variable]bool
	// inDoubt is set for a reference that is not resolved yet, and for an odd value.
	inDoubt    bool
	observedID string
}

// readFields takes the values as upjet merges them, as if forProvider lacked the ignored fields.
func (e *externalName) readFields(root *jsontree.Node, ignored ...string) idFields {
	spec := root.Get("spec")
	fields := idFields{
		values: externalname.Values{}, restored: map[externalname.Variable]bool{},
		inDoubt:    !isObjectOrAbsent(spec) || !isObjectOrAbsent(spec.Get("forProvider")),
		observedID: root.Get("status").Get("atProvider").Get("id").Text(),
	}
	for _, parameter := range e.parameters {
		v, refers := parameter.Variable, false
		for i, name := range parameterBlocks {
			block := spec.Get(name)
			value := block.Get(parameter.field)
			if i == 0 && slices.Contains(ignored, parameter.field) {
				value = nil
			}
			fields.inDoubt = fields.inDoubt || value.Kind() == jsontree.Object || value.Kind() == jsontree.Array
			refers = refers || slices.ContainsFunc(parameter.References, func(name string) bool {
				return block.Get(name).Kind() == jsontree.Object || block.Get(name).Len() > 0
			})
			if text := idText(value); text != "" {
				fields.values[v], fields.restored[v] = text, parameter.stashed[i]
			}
			if refers || fields.values[v] != "" && !empty.JSON(value) {
				break
			}
		}
		fields.inDoubt = fields.inDoubt || refers && fields.values[v] == ""
	}
	return fields
}

func isObjectOrAbsent(value *jsontree.Node) bool {
	return value == nil || value.Kind() == jsontree.Object
}

// idText spells a scalar as an ID does.
func idText(value *jsontree.Node) string {
	if digits, isNumber := value.Stored(); isNumber {
		return digits
	}
	if value.Kind() == jsontree.Bool {
		return value.String()
	}
	return value.Text()
}

// fillsFor returns the values that the fields lack, by field. It reports false if one cannot be had exactly.
func (e *externalName) fillsFor(values externalname.Values, fields idFields) (map[string]*jsontree.Node, bool) {
	fills := map[string]*jsontree.Node{}
	for _, parameter := range e.parameters {
		text := values[parameter.Variable]
		if text == fields.values[parameter.Variable] {
			continue
		}
		value := parameter.types.Cast(jsontree.NewString(text))
		if idText(value) != text || !e.template.KeepsCase(parameter.Variable) ||
			empty.JSON(value) && fields.values[parameter.Variable] != "" {
			return nil, false
		}
		fills[parameter.field] = value
	}
	return fills, true
}

func (e *externalName) fill(p *pass, root *jsontree.Node, fills map[string]*jsontree.Node) {
	if len(fills) == 0 {
		return
	}
	block := root
	p.path = p.path[:0]
	for _, name := range []string{"spec", "forProvider"} {
		p.enter(name)
		if block.Get(name) == nil {
			block.Set(name, jsontree.NewObject())
			p.note(record.Filled)
		}
		block = block.Get(name)
	}
	for _, field := range slices.Sorted(maps.Keys(fills)) {
		outer := p.enter(field)
		if before := block.Member(field); before.Kind() == jsontree.String && before.Text() == "" {
			p.note(record.Blank)
		} else if p.targetTypes.Member("spec").Member("forProvider").Member(field).KeepsNull(before) {
			p.save(record.Blank, before)
		}
		p.save(record.Filled, fills[field])
		block.Set(field, fills[field])
		p.leave(outer)
	}
}

// uneditedFills returns the filled values that are still there, and the fields without them.
func (e *externalName) uneditedFills(p *pass, root *jsontree.Node) (map[string]*jsontree.Node, idFields) {
	unedited := map[string]*jsontree.Node{}
	p.path = append(p.path[:0], forProviderPath...)
	for _, parameter := range e.parameters {
		outer := p.enter(parameter.field)
		value := root.Get("spec").Get("forProvider").Get(parameter.field)
		if value != nil && jsontree.Equal(p.take(record.Filled), value) {
			unedited[parameter.field] = value
		}
		p.leave(outer)
	}
	return unedited, e.readFields(root, slices.Collect(maps.Keys(unedited))...)
}

func (e *externalName) unfill(p *pass, root *jsontree.Node, fills map[string]*jsontree.Node) {
	spec := root.Get("spec")
	for _, parameter := range e.parameters {
		if fills[parameter.field] == nil {
			continue
		}
		var before *jsontree.Node
		p.path = fieldpath.AppendField(append(p.path[:0], forProviderPath...), parameter.field)
		blank := p.take(record.Blank)
		if parameter.types.KeepsNull(blank) {
			before = blank
		} else if blank != nil {
			before = parameter.types.Trim(jsontree.NewString(""))
		}
		spec.Get("forProvider").Set(parameter.field, before)
	}
	p.path = append(p.path[:0], forProviderPath...)
	if len(fills) > 0 && p.takeNote(record.Filled) {
		dropIfEmpty(spec, "forProvider")
		p.path = append(p.path[:0], "spec"...)
		if p.takeNote(record.Filled) {
			dropIfEmpty(root, "spec")
		}
	}
}
