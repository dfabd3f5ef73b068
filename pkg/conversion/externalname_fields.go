package conversion

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/externalname"
)

// idFields is what an object says of its ID besides the annotation.
type idFields struct {
	values externalname.Values
	// restored are the values that the older version cannot show.
	restored map[externalname.Variable]bool
	// zero are the parameters that a condition takes as unset, since they are false or 0. blank
	// are those that were unset before the way down. Both have empty values, and are not filled in.
	zero, blank externalname.Values
	// inDoubt is set for a reference that is not resolved yet, and for an odd value.
	inDoubt    bool
	observedID string
}

// readFields takes the values as upjet merges them, as if forProvider lacked the ignored fields.
func (e *externalName) readFields(root *jsontree.Node, ignored ...string) idFields {
	spec := root.Get("spec")
	fields := idFields{
		values: externalname.Values{}, zero: externalname.Values{}, restored: map[externalname.Variable]bool{},
		inDoubt:    !isObjectOrAbsent(spec) || !isObjectOrAbsent(spec.Get("forProvider")),
		observedID: root.Get("status").Get("atProvider").Get("id").Text(),
	}
	for _, parameter := range e.parameters {
		v, refers, isZero := parameter.Variable, false, false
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
				fields.values[v], fields.restored[v], isZero = text, parameter.stashed[i], empty.JSON(value)
			}
			if refers || fields.values[v] != "" && !empty.JSON(value) {
				break
			}
		}
		fields.inDoubt = fields.inDoubt || refers && fields.values[v] == ""
		if isZero && e.template.Tests(v) {
			delete(fields.values, v)
			fields.zero[v] = ""
		}
	}
	return fields
}

// unsetIn returns the parameters without a value, as [externalname.Template.Given] takes them.
func (e *externalName) unsetIn(fields idFields) externalname.Values {
	unset := externalname.Values{}
	for _, parameter := range e.parameters {
		if fields.values[parameter.Variable] == "" {
			unset[parameter.Variable] = ""
		}
	}
	return unset
}

// noteBlanks tells the way up that the ID has a setting or fixed text in place of these parameters.
func (e *externalName) noteBlanks(p *pass, blank externalname.Values) {
	for _, parameter := range e.parameters {
		if _, isBlank := blank[parameter.Variable]; isBlank {
			p.path = fieldpath.AppendField(append(p.path[:0], forProviderPath...), parameter.field)
			p.note(record.Blank)
		}
	}
}

// takeBlanks returns those of them that are still unset.
func (e *externalName) takeBlanks(p *pass, fields idFields) externalname.Values {
	blank := externalname.Values{}
	for _, parameter := range e.parameters {
		p.path = fieldpath.AppendField(append(p.path[:0], forProviderPath...), parameter.field)
		if p.takeNote(record.Blank) && fields.values[parameter.Variable] == "" {
			blank[parameter.Variable] = ""
		}
	}
	return blank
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
			empty.JSON(value) && (fields.values[parameter.Variable] != "" || e.template.Tests(parameter.Variable)) {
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
