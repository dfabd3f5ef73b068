package conversion

import (
	"fmt"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/externalname"
)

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
		inDoubt: !isObjectOrAbsent(spec) || !isObjectOrAbsent(spec.Get("forProvider")), observedID: root.Get("status").Get("atProvider").Get("id").Text(),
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
			refers = refers || slices.ContainsFunc(parameter.References, func(name string) bool { return block.Get(name).Kind() == jsontree.Object || block.Get(name).Len() > 0 })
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
		if p.enter(name); block.Get(name) == nil {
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
		if value := root.Get("spec").Get("forProvider").Get(parameter.field); value != nil && jsontree.Equal(p.saved(record.Filled), value) {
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
		if blank := p.saved(record.Blank); parameter.types.KeepsNull(blank) {
			before = blank
		} else if blank != nil {
			before = parameter.types.Trim(jsontree.NewString(""))
		}
		spec.Get("forProvider").Set(parameter.field, before)
	}
	if p.path = append(p.path[:0], forProviderPath...); len(fills) > 0 && p.noted(record.Filled) {
		dropIfEmpty(spec, "forProvider")
		if p.path = append(p.path[:0], "spec"...); p.noted(record.Filled) {
			dropIfEmpty(root, "spec")
		}
	}
}
