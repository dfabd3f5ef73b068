package initialize

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// excerpt is the statements of a program that its configs depend on.
type excerpt struct {
	lines   string
	imports map[string]string
	// declared has the value of each variable.
	declared map[string]string
}

const returnOnError = "if err != nil {\nreturn nil, nil, err\n}\n"

// addConfig takes each argument from main. For one that only a running provider has, such as a flag, it takes the
// generator's.
func (e *excerpt) addConfig(f *configFunction, running *call) bool {
	var arguments []string
	parameters := fields(f.Type.Params)
	for i, argument := range running.Args {
		switch generator := f.generatorCall; {
		case i < len(parameters) && named("context", "Context")(f.file.qualified(parameters[i].kind)):
			arguments = append(arguments, "ctx")
		case e.try(running.in, argument):
			arguments = append(arguments, running.in.file.textOf(argument))
		case generator != nil && i < len(generator.Args) && e.try(generator.in, generator.Args[i]):
			arguments = append(arguments, generator.in.file.textOf(generator.Args[i]))
		default:
			return false
		}
	}
	if running.Ellipsis.IsValid() {
		arguments[len(arguments)-1] += "..."
	}
	targets, check := strings.Join(xslices.Map(f.scopes, scope.String), ", "), ""
	if f.hasError {
		targets, check = targets+", err", returnOnError
	}
	qualifier := running.Fun.(*ast.SelectorExpr).X
	e.lines += fmt.Sprintf("%s = %s.%s(%s)\n%s",
		targets, running.in.file.textOf(qualifier), f.Name.Name, strings.Join(arguments, ", "), check)
	return e.try(running.in, qualifier)
}

// try adds all that a value depends on, or nothing.
func (e *excerpt) try(in function, value ast.Expr) bool {
	draft := excerpt{e.lines, maps.Clone(e.imports), maps.Clone(e.declared)}
	ok := draft.add(in, value)
	if ok {
		*e = draft
	}
	return ok
}

func (e *excerpt) add(in function, value ast.Expr) bool {
	return !slices.ContainsFunc(freeNames(value), func(name *ast.Ident) bool { return !e.addName(in, name) })
}

func (e *excerpt) addName(in function, use *ast.Ident) bool {
	s, name := in.file, use.Name
	set := assignmentsTo(in.Body, name)
	if len(set) == 0 && !s.declares(name) {
		if imported := s.importOf(name); imported != "" {
			other, isTaken := e.imports[name]
			e.imports[name] = imported
			isFlags := slices.Contains([]string{"flag", "pflag", "kingpin"}, usualName(imported))
			return !isFlags && (!isTaken || other == imported)
		}
		return types.Universe.Lookup(name) != nil
	}
	if name == "ctx" {
		return true
	}
	if len(set) == 0 && !slices.ContainsFunc(fields(in.Type.Params), func(f field) bool { return f.name == name }) {
		set = assignmentsTo(s.syntax, name) // a constant of the file
	} else if len(set) == 1 && set[0].End() > use.Pos() {
		return false
	}
	if len(set) != 1 || slices.Contains([]string{"cluster", "namespaced", "err"}, name) || e.imports[name] != "" {
		return false
	}
	return e.addAssignment(in, set[0], name)
}

// addAssignment leaves a variable's siblings blank, until they too are needed.
func (e *excerpt) addAssignment(in function, a assignment, name string) bool {
	s := in.file
	value := s.textOf(a.right[0])
	if declared, ok := e.declared[name]; ok {
		return declared == value
	}
	line := func() string {
		return strings.Join(xslices.Map(a.left, func(target ast.Expr) string {
			if text := s.textOf(target); text == "err" || e.declared[text] == value {
				return text
			}
			return "_"
		}), ", ") + " := " + value + "\n"
	}
	earlier := line()
	e.declared[name] = value
	if len(a.left) > 1 && strings.Contains(e.lines, earlier) {
		e.lines = strings.Replace(e.lines, earlier, line(), 1)
		return true
	}
	if !e.add(in, a.right[0]) {
		return false
	}
	e.lines += line()
	if isIdent(a.left[len(a.left)-1], "err") {
		e.lines += returnOnError
	}
	return true
}
