package compat

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// experiment is what a witness must show: that the keywords refuse its value at a
// path, or without keywords that the two releases read that value differently.
type experiment struct {
	at       fieldpath.Path
	keywords *props
	// toViolate stands in for keywords that package constraint does not know. Only a value that fails it can fail them.
	toViolate *props
	edit      edit
	// onlyRejection says that reading the value differently is no break.
	onlyRejection bool
}

// edit is done to the value of an object that is valid otherwise.
type edit int

const (
	keep edit = iota
	unset
	setNull
)

// start returns the object to begin a search with, or proves that there is no witness.
func (e experiment) start(s constraint.Schemas) (guess constraint.Guess, proven bool) {
	at, keywords := e.at, cmp.Or(e.toViolate, e.keywords)
	if e.edit == unset {
		at = at[:len(at)-1]
	}
	if keywords == nil || e.edit != keep {
		keywords, s.Next = &props{Not: new(props)}, nil // any value fails this
	}
	guess, proven = s.Violate(at, keywords)
	e.apply(guess.Value)
	return guess, proven && e.edit != setNull
}

func (e experiment) apply(object any) {
	for _, spot := range spotsAt(object, e.at) {
		switch e.edit {
		case unset:
			spot.remove()
		case setNull:
			spot.set(nil)
		}
	}
}

// isBeyondWitnesses is true for a limit that only too large an object exceeds, or that the validator does not check.
func (e experiment) isBeyondWitnesses() bool {
	k := e.keywords
	isAbove := func(limit *int64, most int64) bool { return limit != nil && *limit >= most }
	return isAbove(k.MaxLength, constraint.MostLetters) || isAbove(k.MaxItems, constraint.MostItems) ||
		isAbove(k.MaxProperties, constraint.MostItems) || k.Format == "int32" || k.Format == "float"
}

// isolate returns a schema that has only the way to the path, and there only the experiment's keywords.
// So its errors are this change's, in the API server's words.
func (e experiment) isolate(whole *props, rest fieldpath.Path) *props {
	if len(rest) == 0 {
		kept := structureOf(whole)
		alone := *e.keywords
		alone.Type, alone.XIntOrString, alone.Nullable = kept.Type, kept.XIntOrString, kept.Nullable
		alone.Properties, alone.Items = kept.Properties, kept.Items
		alone.AdditionalProperties = kept.AdditionalProperties
		alone.Default, alone.XPreserveUnknownFields = kept.Default, kept.XPreserveUnknownFields
		if alone.XValidations != nil { // these decide CEL's types
			alone.Format, alone.XListType, alone.XListMapKeys = kept.Format, kept.XListType, kept.XListMapKeys
			alone.XEmbeddedResource = kept.XEmbeddedResource
		}
		return &alone
	}
	way := outlineOf(whole)
	switch field, isDeclared := whole.Properties[rest[0].Name]; {
	case rest[0].IsItem() && whole.Items != nil:
		way.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: e.isolate(whole.Items.Schema, rest[1:])}
		for _, key := range whole.XListMapKeys {
			if _, isThere := way.Items.Schema.Properties[key]; !isThere && way.Items.Schema.Properties != nil {
				way.Items.Schema.Properties[key] = *structureOf(new(whole.Items.Schema.Properties[key]))
			}
		}
	case rest[0].Kind == fieldpath.Field && isDeclared:
		way.Properties = map[string]props{rest[0].Name: *e.isolate(&field, rest[1:])}
	case whole.AdditionalProperties != nil && whole.AdditionalProperties.Schema != nil:
		values := e.isolate(whole.AdditionalProperties.Schema, rest[1:])
		way.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: values}
	}
	return way
}

// outlineOf keeps what decides how a value is read, and how an update finds it again.
func outlineOf(p *props) *props {
	return &props{
		Type: p.Type, Format: p.Format, Nullable: p.Nullable, Default: p.Default, XIntOrString: p.XIntOrString,
		XPreserveUnknownFields: p.XPreserveUnknownFields, XEmbeddedResource: p.XEmbeddedResource,
		XListType: p.XListType, XListMapKeys: p.XListMapKeys,
	}
}

func structureOf(p *props) *props {
	kept := outlineOf(p)
	if p.Properties != nil {
		kept.Properties = make(map[string]props, len(p.Properties))
	}
	for name, field := range p.Properties {
		kept.Properties[name] = *structureOf(&field)
	}
	if p.Items != nil && p.Items.Schema != nil {
		kept.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: structureOf(p.Items.Schema)}
	}
	kept.AdditionalProperties = p.AdditionalProperties
	if others := p.AdditionalProperties; others != nil && others.Schema != nil {
		values := structureOf(others.Schema)
		kept.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: values}
	}
	return kept
}
