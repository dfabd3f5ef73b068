package initialize

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
)

// goPackage is a folder's Go files without its tests, or a template on its own.
type goPackage struct {
	provider *provider
	folder   string
	files    []*source
}

// function is one with a body.
type function struct {
	*ast.FuncDecl
	file *source
}

func goFiles(folder string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), "[^._]*.go") // a folder that is not there has none
	paths = slices.DeleteFunc(paths, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	for i, name := range paths {
		paths[i] = path.Join(folder, name)
	}
	return paths
}

func (p *provider) load(folder string) *goPackage {
	if p.packages[folder] == nil {
		p.packages[folder] = p.loadFiles(folder, goFiles(folder)...)
	}
	return p.packages[folder]
}

func (p *provider) loadFiles(folder string, paths ...string) *goPackage {
	pkg := &goPackage{provider: p, folder: folder}
	for _, path := range paths {
		s, err := readSource(path)
		if err == nil {
			s.syntax, err = s.parse(s.text)
		}
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			p.byHand(finding.Place{File: path, Line: list[0].Pos.Line}, "init cannot read this as Go: "+list[0].Msg,
				"mend it")
		} else if err != nil {
			p.errs = append(p.errs, err)
		} else {
			s.pkg, pkg.files, p.sources = pkg, append(pkg.files, s), append(p.sources, s)
		}
	}
	return pkg
}

func (p *provider) importPathOf(folder string) string { return path.Join(p.module.root, folder) }

func (p *provider) isOwn(imported string) bool { return isUnder(imported, p.module.root) }

// folderOf returns the folder of one of the provider's packages, or "".
func (p *provider) folderOf(imported string) string {
	if !p.isOwn(imported) {
		return ""
	}
	return path.Join(".", strings.TrimPrefix(imported, p.module.root))
}

func isUnder(inner, outer string) bool {
	return inner == outer || outer == "." || strings.HasPrefix(inner, outer+"/")
}

func (p *provider) packageName(imported string) string {
	if folder := p.folderOf(imported); folder != "" {
		for _, path := range goFiles(folder) {
			if file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly); err == nil {
				return file.Name.Name
			}
		}
	}
	return usualName(imported)
}

// filesWith returns the Go files and templates that have a text. It leaves out what upjet generates in bulk.
func (p *provider) filesWith(text string) (paths []string) {
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		name = filepath.ToSlash(name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			if strings.ContainsAny(entry.Name()[:1], "._") || exists(name+"/go.mod") || exists(name+"/.git") ||
				slices.Contains([]string{"vendor", "testdata", "node_modules"}, entry.Name()) {
				return filepath.SkipDir
			}
		case !entry.Type().IsRegular() || strings.HasSuffix(name, "_test.go"):
		case strings.HasPrefix(entry.Name(), "zz_") && entry.Name() != "zz_main.go":
		case slices.Contains([]string{".go", ".tmpl", ".tpl", ".gotmpl"}, path.Ext(name)):
			content, err := os.ReadFile(name)
			if strings.Contains(string(content), text) {
				paths = append(paths, name)
			}
			return err
		}
		return nil
	})
	p.errs = append(p.errs, err)
	return paths
}

// open returns nil for a file that cannot be read, which is then reported.
func (p *provider) open(name string) *source {
	var pkg *goPackage
	if path.Ext(name) == ".go" {
		pkg = p.load(path.Dir(name))
	} else {
		pkg = p.loadFiles(path.Dir(name), name)
	}
	if at := slices.IndexFunc(pkg.files, func(s *source) bool { return s.path == name }); at >= 0 {
		return pkg.files[at]
	}
	return nil
}

func (s *source) functions() (found []function) {
	for _, declaration := range s.syntax.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil {
			found = append(found, function{f, s})
		}
	}
	return found
}

func (g *goPackage) function(name string) (function, bool) {
	for _, s := range g.files {
		for _, f := range s.functions() {
			if f.Recv == nil && f.Name.Name == name {
				return f, true
			}
		}
	}
	return function{}, false
}

func (g *goPackage) declares(name string) bool {
	for _, s := range g.files {
		for _, declaration := range s.syntax.Decls {
			block, ok := declaration.(*ast.GenDecl)
			if ok && slices.ContainsFunc(block.Specs, func(spec ast.Spec) bool {
				value, isValue := spec.(*ast.ValueSpec)
				named, isType := spec.(*ast.TypeSpec)
				return isValue && hasIdent(value.Names, name) || isType && named.Name.Name == name
			}) {
				return true
			}
		}
	}
	_, ok := g.function(name)
	return ok
}

// matcher tests a name from another package.
type matcher func(imported, name string) bool

func named(pkg string, names ...string) matcher {
	return func(imported, name string) bool { return imported == pkg && slices.Contains(names, name) }
}

func (g *goPackage) uses(matches matcher) bool {
	return slices.ContainsFunc(g.files, func(s *source) bool {
		return contains(s.syntax, func(n ast.Node) bool { return matches(s.qualified(n)) })
	})
}

// reaches reports whether a node uses a name, itself or through the functions of its package.
func (s *source) reaches(root ast.Node, matches matcher) bool {
	seen := map[string]bool{}
	var visit func(*source, ast.Node) bool
	visit = func(s *source, root ast.Node) bool {
		return contains(root, func(n ast.Node) bool { return matches(s.qualified(n)) }) ||
			slices.ContainsFunc(freeNames(root), func(ident *ast.Ident) bool {
				if seen[ident.Name] {
					return false
				}
				seen[ident.Name] = true
				f, ok := s.pkg.function(ident.Name)
				return ok && visit(f.file, f.Body)
			})
	}
	return visit(s, root)
}
