package bump

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/support/xslices"
)

// edit replaces a range of a file's bytes.
type edit struct {
	start, end int
	text       string
}

func (f *goFile) offset(position token.Pos) int {
	return f.positions.Position(position).Offset
}

func (f *goFile) replacement(node ast.Node, text string) edit {
	return edit{f.offset(node.Pos()), f.offset(node.End()), text}
}

// removal takes a node with its comments, and its line if nothing else is on it.
func (f *goFile) removal(above *ast.CommentGroup, node ast.Node, beside *ast.CommentGroup) edit {
	removal := f.replacement(node, "")
	if above != nil {
		removal.start = f.offset(above.Pos())
	}
	if beside != nil {
		removal.end = f.offset(beside.End())
	}
	if before := bytes.TrimRight(f.text[:removal.start], " \t"); bytes.HasSuffix(before, []byte("\n")) {
		removal.start = len(bytes.TrimSuffix(before[:len(before)-1], []byte("\r")))
	}
	return removal
}

// declareCopy adds an edited copy of a struct at the end of its file. Of its
// comment, the copy has only the validation markers.
func (s *goStruct) declareCopy(name string, edits []edit) {
	f := s.file
	start, end := f.offset(s.spec.Type.Pos()), f.offset(s.spec.Type.End())
	var markers strings.Builder
	for i := 0; s.declaration.Doc != nil && i < len(s.declaration.Doc.List); i++ {
		comment := s.declaration.Doc.List[i]
		text := comment.Text
		if at := slices.IndexFunc(edits, func(e edit) bool { return e.end == f.offset(comment.End()) }); at >= 0 {
			text = edits[at].text
		}
		if strings.Contains(text, "+kubebuilder:validation:") {
			markers.WriteString(text + "\n")
		}
	}
	inside := slices.DeleteFunc(edits, func(e edit) bool { return e.start < start })
	body := applied(f.text[:end], inside)[start:]
	f.edits = append(f.edits, edit{len(f.text), len(f.text), fmt.Sprintf("\n%stype %s %s\n", &markers, name, body)})
}

func applied(text []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var result []byte
	done := 0
	for _, e := range edits {
		result, done = append(append(result, text[done:e.start]...), e.text...), e.end
	}
	return append(result, text[done:]...)
}

// flushEdits makes the pending edits in memory, and parses the files again.
func (p *goPackage) flushEdits() error {
	for _, file := range p.files {
		if file.edits == nil {
			continue
		}
		file.text, file.edits, file.changed = applied(file.text, file.edits), nil, true
		if err := file.parse(); err != nil {
			return fmt.Errorf("pruning would break this file, so nothing was changed: %w; "+
				"give each field a line of its own", err)
		}
	}
	p.index()
	return nil
}

// applyEdits returns the changed files. The types and imports that only the
// removed fields used go too.
func (p *goPackage) applyEdits() (fileset.Set, error) {
	for slices.ContainsFunc(p.files, func(f *goFile) bool { return f.edits != nil }) {
		usedBefore := maps.Clone(p.uses)
		if err := p.flushEdits(); err != nil {
			return nil, err
		}
		for name, s := range p.structs {
			if usedBefore[name] > 0 && p.uses[name] == 0 && len(s.declaration.Specs) == 1 {
				s.file.edits = append(s.file.edits, s.file.removal(s.declaration.Doc, s.declaration, nil))
			}
		}
	}
	files := fileset.Set{}
	for _, file := range xslices.Filter(p.files, func(f *goFile) bool { return f.changed }) {
		file.dropUnusedImports()
		var formatted bytes.Buffer
		if err := format.Node(&formatted, file.positions, file.syntax); err != nil {
			return nil, fmt.Errorf("%s: %w", file.path, err)
		}
		files[file.path] = formatted.Bytes()
	}
	return files, nil
}

// dropUnusedImports trusts that a package without an alias is named after its
// folder, unless the file uses a name that no import explains.
func (f *goFile) dropUnusedImports() {
	used, unexplained := map[string]bool{"_": true, ".": true}, map[string]bool{}
	for _, declaration := range f.syntax.Decls {
		group, _ := declaration.(*ast.GenDecl)
		for node := range ast.Preorder(declaration) {
			if selection, ok := node.(*ast.SelectorExpr); ok {
				if name, ok := selection.X.(*ast.Ident); ok {
					used[name.Name] = true
					if group != nil && group.Tok == token.TYPE {
						unexplained[name.Name] = true
					}
				}
			}
		}
	}
	for _, spec := range f.syntax.Imports {
		delete(unexplained, importName(spec))
	}
	for _, spec := range slices.Clone(f.syntax.Imports) {
		switch {
		case used[importName(spec)]:
		case spec.Name != nil:
			astutil.DeleteNamedImport(f.positions, f.syntax, spec.Name.Name, importPath(spec))
		case len(unexplained) == 0:
			astutil.DeleteImport(f.positions, f.syntax, importPath(spec))
		}
	}
}

func importPath(spec *ast.ImportSpec) string {
	text, _ := strconv.Unquote(spec.Path.Value)
	return text
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(importPath(spec))
}
