package compat

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func unknown(at fieldpath.Path, name string) Change {
	return Change{Path: at, Type: Unknown, Detail: name, Breaking: true, CannotTell: true}
}

func (c *comparison) unknownKeywords(at fieldpath.Path, old, next *schema.Node) {
	for _, name := range otherKeywords {
		was, is := valueOf(old.Props, name), valueOf(next.Props, name)
		if (!was.IsZero() || !is.IsZero()) && !reflect.DeepEqual(was.Interface(), is.Interface()) {
			c.changes = append(c.changes, unknown(at, name))
		}
	}
}

// Undecoded lists the differences between two CRDs in what Kubernetes' types have no field for, and so drop.
// part is the type of the two values.
func Undecoded(part reflect.Type, old, next *jsontree.Node) []Change {
	var found undecoded
	found.compare(part, nil, old, next)
	return found
}

type undecoded []Change

// These decode themselves, here as one schema.
var holdsSchema = []reflect.Type{
	reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](), reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool](),
}

// compare's path is that of the field in an object, as far as it is inside a schema.
func (u *undecoded) compare(t reflect.Type, at fieldpath.Path, old, next *jsontree.Node) {
	if old.String() == next.String() || t == reflect.TypeFor[apiextensionsv1.JSON]() {
		return
	}
	switch {
	case slices.Contains(holdsSchema, t):
		u.compare(reflect.TypeFor[props](), at, old, next)
	case t.Kind() == reflect.Pointer:
		u.compare(t.Elem(), at, old, next)
	case t.Kind() == reflect.Slice:
		for i := range max(old.Len(), next.Len()) {
			u.compare(t.Elem(), at, old.Item(i), next.Item(i))
		}
	case t.Kind() == reflect.Map:
		for name, field := range next.Members() {
			if old.Get(name) != nil { // no object has a new field
				u.compare(t.Elem(), at.Child(name), old.Get(name), field)
			}
		}
	case t.Kind() == reflect.Struct:
		fields := jsonFields(t)
		for _, name := range xslices.SortedSet(slices.Concat(names(old), names(next))) {
			if field, isKnown := fields[name]; isKnown {
				u.compare(field.Type, at.With(leadsTo[name]...), old.Get(name), next.Get(name))
			} else if !jsontree.Equal(old.Get(name), next.Get(name)) {
				*u = append(*u, unknown(at, name))
			}
		}
	}
}

var leadsTo = map[string]fieldpath.Path{"items": {fieldpath.EveryItem}, "additionalProperties": {fieldpath.EveryKey}}

func names(object *jsontree.Node) (all []string) {
	for name := range object.Members() {
		all = append(all, name)
	}
	return all
}

func jsonFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = field
	}
	return fields
}
