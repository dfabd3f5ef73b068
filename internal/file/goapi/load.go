// Package goapi reads a provider's Go API types. It needs only their
// declarations, so it works on a tree that does not compile.
package goapi

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// APIs are the loaded packages under a provider's API folder.
type APIs struct {
	root       string
	importPath string
	files      *token.FileSet
	packages   map[GroupVersion][]*loader.Package
	checked    map[*loader.Package]bool
}

// Load reads the packages of the wanted groups and versions.
func Load(root string, wanted []GroupVersion) (*APIs, error) {
	folders, err := Find(root)
	if err != nil {
		return nil, err
	}
	importPath, err := ImportPath(root)
	if err != nil {
		return nil, err
	}
	a := &APIs{root, importPath, token.NewFileSet(), map[GroupVersion][]*loader.Package{}, map[*loader.Package]bool{}}
	owners := map[string]GroupVersion{}
	var paths []string
	for _, gv := range wanted {
		for _, folder := range folders[gv] {
			path, err := ImportPath(folder)
			if _, seen := owners[path]; err == nil && !seen {
				owners[path], paths = gv, append(paths, path)
			}
		}
	}
	if paths == nil {
		return a, nil
	}
	// The loader hides deep-copy files by a build tag; those of libraries are needed.
	config := &packages.Config{Dir: root, Fset: a.files, BuildFlags: []string{"-tags="}}
	roots, err := loader.LoadRootsWithConfig(config, paths...)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot list the Go packages: %w", root, err)
	}
	for _, pkg := range roots {
		a.check(pkg)
		a.packages[owners[pkg.PkgPath]] = append(a.packages[owners[pkg.PkgPath]], pkg)
	}
	return a, nil
}

// check type-checks a package, after those that its type declarations name.
func (a *APIs) check(pkg *loader.Package) {
	if a.checked[pkg] {
		return
	}
	a.checked[pkg] = true
	// The loader gives up on a package if one file does not parse.
	pkg.Syntax = []*ast.File{}
	for _, path := range pkg.CompiledGoFiles {
		file, _ := parser.ParseFile(a.files, path, nil, parser.SkipObjectResolution)
		if file != nil && file.Name.Name == pkg.Name {
			pkg.Syntax = append(pkg.Syntax, file)
		}
	}
	for _, file := range pkg.Syntax {
		used := qualifiersInTypes(file)
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			imported := pkg.Imports()[path]
			if imported != nil && path != "unsafe" &&
				(spec.Name == nil && used[imported.Name] || spec.Name != nil && used[spec.Name.Name]) {
				a.check(imported)
			}
		}
	}
	pkg.NeedTypesInfo()
	pkg.TypesInfo, pkg.Syntax = &types.Info{}, []*ast.File{} // large, and not needed again
}

// qualifiersInTypes returns the package names that a file's data types use.
func qualifiersInTypes(file *ast.File) map[string]bool {
	used := map[string]bool{".": true}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl, *ast.ValueSpec, *ast.FuncType, *ast.InterfaceType:
			return false
		case *ast.SelectorExpr:
			if name, ok := node.X.(*ast.Ident); ok {
				used[name.Name] = true
			}
		}
		return true
	})
	return used
}

// Kind returns the Go type of a kind's version.
func (a *APIs) Kind(gv GroupVersion, kind string) (*types.Named, error) {
	for _, pkg := range a.packages[gv] {
		if object := pkg.Types.Scope().Lookup(kind); object != nil {
			if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isStruct(named) {
				return named, nil
			}
		}
	}
	if len(a.packages[gv]) == 0 {
		return nil, fmt.Errorf("%s: no package has the markers of %s/%s; "+
			"add // +groupName=%s to it, or leave %s out of typed in convgen.yaml",
			a.root, gv.Group, gv.Version, gv.Group, kind)
	}
	pkg := a.packages[gv][0]
	cause := ""
	for _, problem := range pkg.Errors {
		if problem.Kind == packages.ListError {
			cause = " (" + problem.Msg + ")"
		}
	}
	return nil, fmt.Errorf("%s: the CRD has %s in %s, and this package has no such struct%s; "+
		"regenerate the types and the CRDs together", pkg.PkgPath, kind, gv.Version, cause)
}

// Owns reports whether a type is the provider's own. Those may lack their
// deep-copy methods while convgen runs.
func (a *APIs) Owns(named *types.Named) bool {
	pkg := named.Obj().Pkg()
	return pkg != nil && (pkg.Path() == a.importPath || strings.HasPrefix(pkg.Path(), a.importPath+"/"))
}

// Folder returns where a type's package is, relative to the root, with slashes.
func (a *APIs) Folder(named *types.Named) string {
	return strings.TrimPrefix(strings.TrimPrefix(named.Obj().Pkg().Path(), a.importPath), "/")
}

func (a *APIs) errorAt(position token.Pos, path fieldpath.Path, format string, args ...any) error {
	at := a.files.Position(position)
	if current, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(current, at.Filename); err == nil && filepath.IsLocal(relative) {
			at.Filename = relative
		}
	}
	return fmt.Errorf("%s:%d: %s: %s", at.Filename, at.Line, path, fmt.Sprintf(format, args...))
}
