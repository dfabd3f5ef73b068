package bump

import (
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/finding"
)

// goneNames has what a removal takes from each package, by its import path.
type goneNames map[string]*gonePackage

type gonePackage struct {
	goapi.GroupVersion
	kinds []string
	names map[string]bool
	// unregistered says that it has no scheme any more, and hasFiles that it can still be imported.
	unregistered, hasFiles bool
}

func (p *gonePackage) has(name string) bool { return p != nil && p.names[name] }

// findUses takes the packages that go out of zz_register.go, and reports the uses that generating would not mend.
func (r *Release) findUses(options Options, gone goneNames) error {
	roots := []string{options.APIs}
	if options.Source != "" && document.IsWithin(document.RealPath(options.APIs), document.RealPath(options.Source)) {
		roots[0] = options.Source
	} else if options.Source != "" {
		roots = append(roots, options.Source)
	}
	visit := func(folder string) error {
		own, _ := goapi.ImportPath(folder) // outside a module, nothing is in an API package
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			if err == nil && !entry.IsDir() && strings.HasSuffix(entry.Name(), ".go") {
				err = r.inspect(filepath.Join(folder, entry.Name()), gone[own], gone)
			}
		}
		return err
	}
	for _, root := range roots {
		if err := goapi.WalkPackages(root, visit); err != nil {
			return err
		}
	}
	return nil
}

func (r *Release) inspect(path string, own *gonePackage, gone goneNames) error {
	isRegister := filepath.Base(path) == "zz_register.go"
	if isUpjets(path) && !isRegister {
		return nil
	}
	f, err := parseResolved(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a file that is broken already is the compiler's to report
	case isRegister:
		f.unregister(gone)
		return r.save(f)
	case !ast.IsGenerated(f.syntax):
		r.found = append(r.found, f.usesOf(own, gone)...)
		r.found = append(r.found, f.stringsOf(gone)...)
	}
	return nil
}

func (f *goFile) imported(gone goneNames) map[string]*gonePackage {
	byName := map[string]*gonePackage{}
	for _, spec := range f.syntax.Imports {
		if lost := gone[importPath(spec)]; lost != nil {
			byName[importName(spec)] = lost
		}
	}
	return byName
}

// unregister lets upjet's generator compile in a provider whose config imports the APIs.
func (f *goFile) unregister(gone goneNames) {
	imported := f.imported(gone)
	for node := range ast.Preorder(f.syntax) {
		call, _ := node.(*ast.CallExpr)
		for i := 1; call != nil && i < len(call.Args); i++ { // append(AddToSchemes, v1beta1.SchemeBuilder.AddToScheme)
			name, _, _ := strings.Cut(string(f.text[f.offset(call.Args[i].Pos()):f.offset(call.Args[i].End())]), ".")
			if lost := imported[name]; lost != nil && lost.unregistered {
				f.edits = append(f.edits, edit{f.offset(call.Args[i-1].End()), f.offset(call.Args[i].End()), ""})
			}
		}
	}
}

// usesOf has a finding for each line that would not compile.
func (f *goFile) usesOf(own *gonePackage, gone goneNames) (found finding.List) {
	imported, outside := f.imported(gone), map[*ast.Ident]bool{}
	for _, name := range f.syntax.Unresolved { //nolint:staticcheck // the package does not have to compile
		outside[name] = true
	}
	note := func(at ast.Node, name string) {
		found = append(found, finding.RemovedInUse.Atf(f.place(at),
			"%s goes; use the newer version, or delete this code", name))
	}
	for node := range ast.Preorder(f.syntax) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			if lost := gone[importPath(node)]; lost != nil && !lost.hasFiles {
				note(node, importPath(node))
			}
		case *ast.SelectorExpr:
			if from, _ := node.X.(*ast.Ident); outside[from] && imported[from.Name].has(node.Sel.Name) {
				note(node, imported[from.Name].Version+"."+node.Sel.Name)
			}
		case *ast.Ident:
			for _, lost := range []*gonePackage{own, imported["."]} {
				if outside[node] && lost.has(node.Name) {
					note(node, lost.Version+"."+node.Name)
				}
			}
		}
	}
	return slices.Compact(found)
}

// versioned matches an apiVersion, or a type as upjet's config names it: an import path, a dot and the type.
var versioned = regexp.MustCompile(`([\w./-]+/\w+)(?:\.(\w+))?`)

// stringsOf warns of the strings that name what goes. They compile, and may be meant, as in a test of old data.
func (f *goFile) stringsOf(gone goneNames) (found finding.List) {
	isAPIVersion := func(text string) bool {
		for _, lost := range gone {
			if text == lost.Group+"/"+lost.Version {
				return lost.unregistered || slices.ContainsFunc(lost.kinds, f.hasWord)
			}
		}
		return false
	}
	for node := range ast.Preorder(f.syntax) {
		literal, _ := node.(*ast.BasicLit)
		if literal == nil {
			continue
		}
		for _, match := range versioned.FindAllStringSubmatch(literal.Value, -1) {
			if gone[match[1]].has(match[2]) || isAPIVersion(match[1]) {
				found = append(found, finding.RemovedInUse.Atf(f.place(literal),
					"this string names %s, which goes; name the newer version", match[0]).AsWarning())
			}
		}
	}
	return slices.Compact(found)
}

func (f *goFile) hasWord(word string) bool {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).Match(f.text)
}

func (f *goFile) place(node ast.Node) finding.Place {
	return finding.Place{File: f.path, Line: f.positions.Position(node.Pos()).Line}
}
