package bump

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// isUpjets is true of the files that upjet, controller-gen and angryjet write. People name theirs zz_ too.
func isUpjets(path string) bool {
	name := filepath.Base(path)
	if isDerived := strings.HasPrefix(name, "zz_generated."); isDerived || !strings.HasPrefix(name, "zz_") {
		return isDerived
	}
	head, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(head)
}

// removeKinds deletes some kinds' files from a package, and their methods from the files that kinds share.
func (r *Release) removeKinds(api *goPackage, kinds []string, gone goneNames) error {
	files, err := parseFolder(api.folder)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		if s := api.structs[kind]; s != nil && !isUpjets(s.file.path) {
			r.found = append(r.found, finding.RemovedInUse.Atf(s.file.place(s.spec),
				"this hand-written file declares %s of %s, which goes; delete its types", kind, api.Version))
		}
	}
	// Hand-written code may need the package's group and scheme.
	stays := slices.ContainsFunc(api.kinds(), func(kind string) bool { return !slices.Contains(kinds, kind) }) ||
		slices.ContainsFunc(files, func(f *goFile) bool { return !isUpjets(f.path) && len(f.syntax.Decls) > 0 })
	goes := func(f *goFile) bool {
		return isUpjets(f.path) && (!stays || slices.ContainsFunc(kinds, func(kind string) bool {
			return strings.HasPrefix(filepath.Base(f.path), "zz_"+strings.ToLower(kind)+"_")
		}))
	}
	lost := &gonePackage{GroupVersion: api.GroupVersion, kinds: kinds, names: map[string]bool{}, unregistered: !stays}
	kept := map[string]bool{}
	for _, f := range files {
		into := kept
		if goes(f) {
			into, r.files[f.path] = lost.names, nil
		} else {
			lost.hasFiles = true
		}
		for _, name := range f.declared() {
			into[name] = true
		}
	}
	for _, f := range files {
		if isUpjets(f.path) && !goes(f) {
			if err := r.keepMethodsOf(kept, f); err != nil {
				return err
			}
		}
	}
	if len(lost.names) == 0 {
		return nil
	}
	path, err := goapi.ImportPath(api.folder)
	gone[path] = lost
	return err
}

func parseFolder(folder string) (files []*goFile, err error) {
	paths, err := goapi.GoFiles(folder)
	for _, path := range paths {
		f, err := parseResolved(path)
		if err != nil {
			return nil, fmt.Errorf("%w; fix it, or generate it again", err)
		}
		files = append(files, f)
	}
	return files, err
}

// parseResolved also works out which names a file takes from outside.
func parseResolved(path string) (f *goFile, err error) {
	f = &goFile{path: path, positions: token.NewFileSet()}
	f.text, err = os.ReadFile(path)
	if err == nil {
		f.syntax, err = parser.ParseFile(f.positions, path, f.text, parser.ParseComments)
	}
	return f, err
}

// declared lists the names that a file gives its package.
func (f *goFile) declared() (names []string) {
	for name := range f.syntax.Scope.Objects { //nolint:staticcheck // the package does not have to compile
		names = append(names, name)
	}
	return names
}

// keepMethodsOf removes the methods of all other types, and a file that has nothing else.
func (r *Release) keepMethodsOf(kept map[string]bool, f *goFile) error {
	for _, declaration := range f.syntax.Decls {
		if method, _ := declaration.(*ast.FuncDecl); method != nil && method.Recv.NumFields() == 1 &&
			!kept[strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*")] {
			f.edits = append(f.edits, f.removal(method.Doc, method, nil))
		}
	}
	others := xslices.Filter(f.syntax.Decls, func(declaration ast.Decl) bool {
		group, _ := declaration.(*ast.GenDecl)
		return group == nil || group.Tok != token.IMPORT
	})
	if f.edits != nil && len(f.edits) == len(others) {
		r.files[f.path] = nil
		return nil
	}
	return r.save(f)
}

// save makes a file's edits, if it has any.
func (r *Release) save(f *goFile) error {
	if f.edits == nil {
		return nil
	}
	f.text, f.edits = applied(f.text, f.edits), nil
	var formatted bytes.Buffer
	err := f.parse()
	if err == nil {
		f.dropUnusedImports()
		err = format.Node(&formatted, f.positions, f.syntax)
	}
	if err != nil {
		return fmt.Errorf("cannot take the removed version out of %s: %w; generate it again", f.path, err)
	}
	r.files[f.path] = formatted.Bytes()
	return nil
}
