package bump

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/shape"
)

// goPackage is an API package as syntax. It does not compile when prune runs.
type goPackage struct {
	goapi.GroupVersion
	folder  string
	files   []*goFile
	structs map[string]*goStruct
	// uses counts where each identifier is named in a type or a function.
	uses map[string]int
}

type goFile struct {
	path      string
	text      []byte
	positions *token.FileSet
	syntax    *ast.File
	edits     []edit
	changed   bool
}

type goStruct struct {
	file        *goFile
	declaration *ast.GenDecl
	spec        *ast.TypeSpec
	fields      []*ast.Field
}

const (
	managedFile = "zz_generated.managed.go"
	listsFile   = "zz_generated.managedlist.go"
	spokesFile  = "zz_generated.conversion_spokes.go"
)

func hasManagedMethods(path string) bool {
	return filepath.Base(path) == managedFile || filepath.Base(path) == listsFile
}

// load leaves out the derived files that can name any type.
func (p *goPackage) load() error {
	paths, err := goapi.GoFiles(p.folder)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), "zz_generated.") && !hasManagedMethods(path) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file := &goFile{path: path, text: text}
		if err := file.parse(); err == nil {
			p.files = append(p.files, file)
		} else if strings.HasSuffix(path, "_types.go") {
			return fmt.Errorf("%w; fix it, or generate it again", err)
		}
	}
	p.index()
	return nil
}

func (f *goFile) parse() (err error) {
	f.positions = token.NewFileSet()
	f.syntax, err = parser.ParseFile(f.positions, f.path, f.text, parser.ParseComments|parser.SkipObjectResolution)
	return err
}

func (p *goPackage) index() {
	p.structs, p.uses = map[string]*goStruct{}, map[string]int{}
	var count func(ast.Node) bool
	count = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			p.uses[node.Name]++
		case *ast.TypeSpec:
			ast.Inspect(node.Type, count)
			return false
		case *ast.Field:
			ast.Inspect(node.Type, count)
			return false
		}
		return true
	}
	for _, file := range p.files {
		for _, declaration := range file.syntax.Decls {
			ast.Inspect(declaration, count)
			group, _ := declaration.(*ast.GenDecl)
			for i := 0; group != nil && group.Tok == token.TYPE && i < len(group.Specs); i++ {
				spec, _ := group.Specs[i].(*ast.TypeSpec)
				if structure, ok := spec.Type.(*ast.StructType); ok {
					p.structs[spec.Name.Name] = &goStruct{file, group, spec, structure.Fields.List}
				}
			}
		}
	}
}

func (p *goPackage) lacksManagedMethods() bool {
	_, noSpokes := os.Stat(filepath.Join(p.folder, spokesFile))
	_, noMethods := os.Stat(filepath.Join(p.folder, managedFile))
	return noSpokes == nil && noMethods != nil
}

// forget removes angryjet's methods of a kind whose types are gone. angryjet
// cannot: it refuses a package that does not compile.
func (p *goPackage) forget(kind string) {
	for _, file := range p.files {
		for _, declaration := range file.syntax.Decls {
			method, _ := declaration.(*ast.FuncDecl)
			if method == nil || method.Recv.NumFields() != 1 || !hasManagedMethods(file.path) {
				continue
			}
			receiver := types.ExprString(method.Recv.List[0].Type)
			if receiver == "*"+kind || receiver == "*"+kind+"List" {
				file.edits = append(file.edits, file.removal(method.Doc, method, nil))
			}
		}
	}
}

// kinds lists the structs that have metadata and a spec.
func (p *goPackage) kinds() (names []string) {
	for name, s := range p.structs {
		has := func(want string) bool {
			return slices.ContainsFunc(s.fields, func(field *ast.Field) bool { return jsonName(field) == want })
		}
		if has("metadata") && has("spec") {
			names = append(names, name)
		}
	}
	return names
}

func jsonName(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	tag, _ := strconv.Unquote(field.Tag.Value)
	name, _, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
	return name
}

// schemaOf returns a kind's schema as far as its own package declares it.
func (p *goPackage) schemaOf(kind string) *schema.Node {
	return p.schemaOfType(ast.NewIdent(kind), nil)
}

func (p *goPackage) schemaOfType(expression ast.Expr, enclosing []*goStruct) *schema.Node {
	n := &schema.Node{Type: shape.Object, Props: &apiextensionsv1.JSONSchemaProps{}}
	switch expression := expression.(type) {
	case *ast.StarExpr:
		return p.schemaOfType(expression.X, enclosing)
	case *ast.ArrayType:
		n.Type, n.Items = shape.List, p.schemaOfType(expression.Elt, enclosing)
	case *ast.MapType:
		n.Others = p.schemaOfType(expression.Value, enclosing)
	case *ast.Ident:
		s := p.structs[expression.Name]
		if s == nil || slices.Contains(enclosing, s) {
			n.Type = shape.String // which scalar it is does not matter here
			break
		}
		n.Fields = map[string]*schema.Node{}
		for _, field := range s.fields {
			if name := jsonName(field); name != "" && name != "-" {
				n.Fields[name] = p.schemaOfType(field.Type, append(enclosing, s))
				readComment(n.Fields[name], field.Doc)
			}
		}
	}
	return n
}

func readComment(n *schema.Node, comment *ast.CommentGroup) {
	for line := range strings.Lines(comment.Text()) {
		key, isKey := strings.CutPrefix(strings.TrimSpace(line), "+listMapKey=")
		switch {
		case isKey:
			n.Keys = append(n.Keys, key)
		case strings.HasPrefix(line, "+kubebuilder:default"):
			n.Props.Default = &apiextensionsv1.JSON{}
		case !strings.HasPrefix(line, "+"):
			n.Props.Description += line
		}
	}
}
