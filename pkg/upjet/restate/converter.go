package restate

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	ujconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/verdict"
)

// converter is one of a resource's.
type converter struct {
	ujconversion.Conversion
	verdict.Converter
	watcher *watcher
	// isFunction says that NewCustomConverter made it, and paths are the fields that one of upjet's names.
	isFunction bool
	paths      []string
	// ran has the versions of each conversion that it applied to, and acted says that it ever changed a result.
	ran   map[[2]string]bool
	acted bool
}

func (c *converter) isOwn() bool { return c != nil && c.Constructor == "" }

const identity, singletonList = "NewIdentityConversionExpandPaths", "NewSingletonListConversion"

// upjet exports neither its converters' types nor their fields. One that is not known counts as the provider's own.
var constructors = map[string]string{
	"identityConversion":            identity,
	"singletonListConverter":        singletonList,
	"fieldCopy":                     "NewFieldRenameConversion",
	"fieldTypeConverter":            "NewFieldTypeConversion",
	"newlyIntroducedFieldConverter": "NewNewlyIntroducedFieldConversion",
}

func identify(conversion ujconversion.Conversion) *converter {
	c := &converter{Conversion: conversion, ran: map[[2]string]bool{}}
	value := reflect.Indirect(reflect.ValueOf(conversion))
	upjets := reflect.TypeFor[ujconversion.Conversion]().PkgPath()
	if value.Kind() != reflect.Struct || value.Type().PkgPath() != upjets {
		for _, name := range []string{"ConvertManaged", "ConvertPaved"} {
			if method, ok := reflect.TypeOf(conversion).MethodByName(name); ok {
				c.Place = cmp.Or(c.Place, placeOf(method.Func))
			}
		}
		return c
	}
	c.Constructor = constructors[value.Type().Name()]
	for field, content := range value.Fields() {
		switch field.Name {
		case "customConverter":
			c.Place, c.isFunction = placeOf(content), true
		case "sourceField", "fieldPath":
			c.paths = append(c.paths, content.String())
		case "excludePaths":
			for _, path := range content.Seq2() {
				c.paths = append(c.paths, path.String())
			}
		}
	}
	return c
}

func placeOf(function reflect.Value) (place verdict.Place) {
	f := runtime.FuncForPC(function.Pointer())
	if f == nil {
		return place
	}
	file, line := f.FileLine(f.Entry())
	if !filepath.IsAbs(file) { // such as the compiler's wrapper of a method
		return place
	}
	dir, _ := os.Getwd() // without it, the name stays whole
	if inner, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(inner) {
		file = inner
	}
	return verdict.Place{File: file, Line: line}
}

// doubt returns why it proves nothing that a converter agreed with convgen on every object, or "".
func (c *converter) doubt(versions []*version) string {
	for _, path := range c.paths {
		if slices.ContainsFunc(versions, func(v *version) bool { return singlesOut(path, v.schema) }) {
			return "it singles out " + path + ", which random objects may lack"
		}
	}
	switch {
	case !c.isOwn():
		return ""
	case !c.isFunction:
		return "it has a type of its own, so it may treat rare objects apart"
	case !c.acted:
		return cmp.Or(doubtAbout(c.Place), "it changed no random object, so what it does is not known")
	}
	return doubtAbout(c.Place)
}

// singlesOut is true of a path into metadata, to one key of a map, or to a later item of a list.
func singlesOut(path string, n *schema.Node) bool {
	segments, _ := fieldpath.Parse(path) // upjet then fails every conversion
	for i, s := range segments {
		switch {
		case i == 0 && s.Field == "metadata", s.Index > 0:
			return true
		case n.IsList():
			n = n.Items
		case s.Field != "*" && n.Field(s.Field) == nil && n.Member(s.Field) != nil:
			return true
		default:
			n = n.Member(s.Field)
		}
	}
	return false
}
