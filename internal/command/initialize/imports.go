package initialize

import (
	"go/ast"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func importPath(spec *ast.ImportSpec) string {
	text, _ := strconv.Unquote(spec.Path.Value) // it parsed
	return text
}

var notInName = regexp.MustCompile(`^go-|[-.]go$|\.v\d+$`)

var majorVersion = regexp.MustCompile(`/v([2-9]|\d\d)$`)

// usualName is what a package of another module is called, going by its path.
func usualName(imported string) string {
	return notInName.ReplaceAllString(path.Base(majorVersion.ReplaceAllString(imported, "")), "")
}

// importOf returns the path that a name stands for, or "".
func (s *source) importOf(name string) string {
	if s.imports == nil {
		s.imports = map[string]string{}
		for _, spec := range s.syntax.Imports {
			if spec.Name != nil {
				s.imports[spec.Name.Name] = importPath(spec)
			} else {
				s.imports[s.pkg.provider.packageName(importPath(spec))] = importPath(spec)
			}
		}
	}
	return s.imports[name]
}

// qualified takes apart a name from another package.
func (s *source) qualified(node ast.Node) (imported, name string) {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		if qualifier, ok := selector.X.(*ast.Ident); ok {
			if imported = s.importOf(qualifier.Name); imported != "" {
				return imported, selector.Sel.Name
			}
		}
	}
	return "", ""
}

// nameFor returns what the file calls a package. If it lacks it, it imports it under the first free name.
func (s *source) nameFor(imported string, names ...string) string {
	s.importOf("")
	for _, name := range slices.Sorted(maps.Keys(s.imports)) {
		if s.imports[name] == imported && name != "_" && name != "." && !s.declares(name) {
			return name
		}
	}
	name := s.freeName(names...)
	s.imports[name] = imported
	s.addImport(imported, importSpec(name, imported))
	return name
}

func importSpec(name, imported string) string {
	if name == path.Base(imported) {
		return strconv.Quote(imported)
	}
	return name + " " + strconv.Quote(imported)
}

// freeName returns the first name that hides nothing, or else the last with a number.
func (s *source) freeName(names ...string) string {
	for i := 0; ; i++ {
		name := names[min(i, len(names)-1)]
		if i >= len(names) {
			name += strconv.Itoa(i)
		}
		if s.importOf(name) == "" && !s.declares(name) && !s.pkg.declares(name) {
			return name
		}
	}
}

// declares reports whether a variable or a parameter anywhere in the file has the name.
func (s *source) declares(name string) bool {
	return contains(s.syntax, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.AssignStmt:
			return slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return isIdent(e, name) })
		case *ast.ValueSpec:
			return hasIdent(n.Names, name)
		case *ast.FuncType:
			return slices.ContainsFunc(slices.Concat(fields(n.Params), fields(n.Results)),
				func(f field) bool { return f.name == name })
		}
		return false
	})
}

// addImport puts a spec in order among those whose paths are most like its own.
func (s *source) addImport(imported, spec string) {
	var nearest *ast.ImportSpec
	best, isOwn := -1, s.pkg.provider.isOwn
	for _, declaration := range s.syntax.Decls {
		block, ok := declaration.(*ast.GenDecl)
		if !ok || block.Tok != token.IMPORT || s.place(block).Line == s.placeAt(offset(block.End())).Line {
			continue
		}
		for _, each := range block.Specs {
			other := each.(*ast.ImportSpec)
			score := 0
			for _, isAlike := range []bool{
				strings.Contains(importPath(other), "."), isOwn(importPath(other)) == isOwn(imported),
				strings.Split(importPath(other), "/")[0] == strings.Split(imported, "/")[0],
			} {
				if score *= 2; isAlike {
					score++
				}
			}
			if score > best || score == best && importPath(other) < imported {
				nearest, best = other, score
			}
		}
	}
	switch {
	case nearest == nil:
		s.insert(s.nextLine(offset(s.syntax.Name.End())), "\nimport "+spec+"\n")
	case importPath(nearest) < imported:
		s.insert(s.nextLine(offset(nearest.End())), s.indented(spec+"\n", nearest))
	default:
		s.insertBefore(nearest, spec+"\n")
	}
}
