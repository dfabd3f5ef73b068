package bump

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/finding"
)

// oldTypes are the bumped kinds, by the import path of their old version.
type oldTypes map[string][]Kind

// findMentions lists the hand-written Go that names a bumped kind's old type.
// It still compiles, and silently stops matching once the provider reconciles
// the new version.
func findMentions(source, apis string, kinds []Kind) (mentions finding.List, err error) {
	folders, err := goapi.Find(apis)
	if err != nil {
		return nil, err
	}
	old := oldTypes{}
	for _, kind := range kinds {
		_, group, _ := strings.Cut(kind.Name, ".")
		for _, folder := range folders[goapi.GroupVersion{Group: group, Version: kind.From}] {
			pkg, err := goapi.ImportPath(folder)
			if err != nil {
				return nil, err
			}
			old[pkg] = append(old[pkg], kind)
		}
	}
	err = goapi.WalkPackages(source, func(folder string) error {
		pkg, _ := goapi.ImportPath(folder) // outside a module, nothing is in an API package
		files, err := filepath.Glob(filepath.Join(folder, "*.go"))
		for _, file := range files {
			if !isUpjets(file) {
				mentions = append(mentions, old.inFile(file, pkg)...)
			}
		}
		return err
	})
	return slices.Compact(mentions), err
}

func (old oldTypes) inFile(name, ownPackage string) (mentions finding.List) {
	positions := token.NewFileSet()
	file, _ := parser.ParseFile(positions, name, nil, parser.ParseComments|parser.SkipObjectResolution)
	if file == nil || ast.IsGenerated(file) {
		return nil
	}
	imported := map[string]string{}
	for _, spec := range file.Imports {
		imported[importName(spec)] = importPath(spec)
	}
	note := func(at token.Pos, pkg, identifier string) {
		for _, kind := range old[pkg] {
			suffix, ok := strings.CutPrefix(identifier, typeName(kind.Name))
			if ok && slices.Contains(typeSuffixes, suffix) {
				place := finding.Place{File: name, Line: positions.Position(at).Line, Kind: kind.Name}
				mention := finding.OldGoType.Atf(place, "%s of %s, which is now %s", identifier, kind.From, kind.To)
				mentions = append(mentions, mention.AsWarning())
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			qualifier, isName := node.X.(*ast.Ident)
			if isName {
				note(node.Pos(), imported[qualifier.Name], node.Sel.Name)
			}
			return !isName
		case *ast.Ident:
			note(node.Pos(), ownPackage, node.Name)
			note(node.Pos(), imported["."], node.Name)
		case *ast.KeyValueExpr:
			return !isReferenceType(node)
		case *ast.BasicLit: // upjet's config names a type as path.Kind
			if text, _ := strconv.Unquote(node.Value); strings.Contains(text, ".") {
				dot := strings.LastIndexByte(text, '.')
				note(node.Pos(), text[:dot], text[dot+1:])
			}
		}
		return true
	})
	return mentions
}

// isReferenceType matches the Type of upjet's config.Reference. That needs no edit: it resolves through the old
// version while that is served, and then [Prune] leads it to the newest.
func isReferenceType(field *ast.KeyValueExpr) bool {
	key, _ := field.Key.(*ast.Ident)
	_, isLiteral := field.Value.(*ast.BasicLit)
	return isLiteral && key != nil && key.Name == "Type"
}

// typeSuffixes follow a kind's name in the names that upjet generates for it.
var typeSuffixes = []string{
	"", "List", "Spec", "Status", "Parameters", "InitParameters", "Observation", "_GroupVersionKind", "_KindAPIVersion",
}
