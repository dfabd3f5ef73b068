package generate

import (
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// Typed functions are put together as text, in which this mark sets off each name from another
// package. Only the finished file knows what its imports are called. No quoted string can hold it.
const importMark = "\x00"

func qualified(importPath, name string) string {
	return importMark + importPath + " " + name + importMark
}

// withImports hands finished text to jennifer, which adds and names the imports.
func withImports(text string) jen.Code {
	code := jen.Null()
	for i, part := range strings.Split(text, importMark) {
		if i%2 == 0 {
			code.Id(part)
		} else {
			importPath, name, _ := strings.Cut(part, " ")
			code.Qual(importPath, name)
		}
	}
	return code
}

func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

func callTyped(name string, arguments ...string) string {
	return call(qualified(typedPackage, name), arguments...)
}

// lines joins the statements that are not empty.
func lines(statements ...string) string {
	return strings.Join(slices.DeleteFunc(statements, func(s string) bool { return s == "" }), "\n")
}

func block(head string, statements ...string) string {
	if body := lines(statements...); body != "" {
		return head + " {\n" + body + "\n}"
	}
	return head + " {}"
}

// ifNotNil gives a pointer a name for the statements.
func ifNotNil(name, pointer string, statements ...string) string {
	return block("if "+name+" := "+pointer+"; "+name+" != nil", statements...)
}

// isNameable reports whether another package can spell a type.
func isNameable(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid
	case *types.Named:
		return t.Obj().Exported() && t.TypeArgs().Len() == 0
	case *types.Pointer:
		return isNameable(t.Elem())
	case *types.Slice:
		return isNameable(t.Elem())
	case *types.Map:
		return isNameable(t.Key()) && isNameable(t.Elem())
	}
	return false
}

// typeCode spells a nameable type.
func typeCode(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return qualified(t.Obj().Pkg().Path(), t.Obj().Name())
	case *types.Pointer:
		return "*" + typeCode(t.Elem())
	case *types.Slice:
		return "[]" + typeCode(t.Elem())
	case *types.Map:
		return "map[" + typeCode(t.Key()) + "]" + typeCode(t.Elem())
	}
	return t.String()
}
