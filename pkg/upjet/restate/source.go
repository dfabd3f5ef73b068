package restate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/verdict"
)

// doubtAbout returns why random objects cannot show all that a function does, or "". They can if it only copies
// fields and asks whether they are set. One that looks at values may treat a value apart that chance never picks.
func doubtAbout(place verdict.Place) string {
	r := reader{files: token.NewFileSet(), functions: map[string][]*ast.BlockStmt{}, harmless: map[ast.Node]bool{}}
	entries, _ := os.ReadDir(filepath.Dir(place.File)) // then nothing is pending
	for _, entry := range entries {
		name := filepath.Join(filepath.Dir(place.File), entry.Name())
		if filepath.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(r.files, name, nil, 0)
		if err != nil {
			continue // it is not part of the build
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && f.Body != nil {
				r.functions[f.Name.Name] = append(r.functions[f.Name.Name], f.Body)
			}
		}
		if name == filepath.Clean(place.File) {
			r.pending = r.bodiesAt(file, place.Line)
		}
	}
	if r.pending == nil {
		return "its source cannot be found, to see whether it treats some values apart"
	}
	for i := 0; i < len(r.pending); i++ {
		if node := r.firstLook(r.pending[i]); node != nil {
			at := r.files.Position(node.Pos())
			return fmt.Sprintf("it does more than copy fields, so it may treat rare values apart (%s:%d)",
				filepath.ToSlash(at.Filename), at.Line)
		}
	}
	return ""
}

// reader follows a function, and those of its package that it calls.
type reader struct {
	files *token.FileSet
	// functions has all of a name, since build tags and tests may declare it again.
	functions map[string][]*ast.BlockStmt
	pending   []*ast.BlockStmt
	// harmless are the index expressions that look nothing up.
	harmless map[ast.Node]bool
}

// bodiesAt returns those of the functions that start on a line, or else of the innermost around it.
func (r *reader) bodiesAt(file *ast.File, line int) []*ast.BlockStmt {
	var starting, around []*ast.BlockStmt
	for node := range ast.Preorder(file) {
		var body *ast.BlockStmt
		switch f := node.(type) {
		case *ast.FuncDecl:
			body = f.Body
		case *ast.FuncLit:
			body = f.Body
		}
		switch first := r.files.Position(node.Pos()).Line; {
		case body == nil:
		case first == line:
			starting = append(starting, body)
		case first < line && line <= r.files.Position(node.End()).Line:
			around = []*ast.BlockStmt{body}
		}
	}
	if starting != nil {
		return starting
	}
	return around
}

// firstLook returns the first node that looks at a value, or nil.
func (r *reader) firstLook(body *ast.BlockStmt) ast.Node {
	for node := range ast.Preorder(body) {
		if r.looks(node) {
			return node
		}
	}
	return nil
}

// plainCalls treat all values alike, but for those that random objects have.
var plainCalls = regexp.MustCompile(`^(len|append|make|new|copy|string|int|int64|float64|ptr\.(To|Deref)|` +
	`errors\.(New|Errorf|Wrapf?)|fmt\.Errorf|strconv\.(Itoa|Atoi|(Format|Parse)\w+)|.*\.DeepCopy)$`)

func (r *reader) looks(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.CallExpr:
		name := types.ExprString(n.Fun)
		for _, body := range r.functions[name] {
			if !slices.Contains(r.pending, body) {
				r.pending = append(r.pending, body)
			}
		}
		return isVariable(n.Fun) || r.functions[name] == nil && !plainCalls.MatchString(name)
	case *ast.BinaryExpr:
		isComparison := n.Op.Precedence() == token.EQL.Precedence()
		return n.Op != token.LAND && n.Op != token.LOR && (!isComparison || !isCommon(n.X) && !isCommon(n.Y))
	case *ast.SwitchStmt:
		return n.Tag != nil
	case *ast.SliceExpr, *ast.IncDecStmt:
		return true
	case *ast.IndexExpr:
		return !r.harmless[n] && types.ExprString(n.Index) != "0"
	case *ast.SelectorExpr:
		_, isMetadata := reflect.TypeFor[metav1.ObjectMeta]().FieldByName(n.Sel.Name)
		return isMetadata && !slices.Contains([]string{"Name", "Namespace", "Labels", "Annotations"}, n.Sel.Name)
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			r.spareIndexesOf(target)
		}
		return n.Tok != token.ASSIGN && n.Tok != token.DEFINE
	case *ast.RangeStmt:
		r.spareItemsOf(n)
	case *ast.TypeAssertExpr:
		r.spareIndexesOf(n.Type)
	}
	return false
}

// isVariable is true of a name that may hold any function, though the package has one that is called the same.
func isVariable(callee ast.Expr) bool {
	name, _ := callee.(*ast.Ident)
	return name != nil && name.Obj != nil && name.Obj.Kind == ast.Var //nolint:staticcheck // there are no types here
}

// isCommon is true of the constants that random objects often have.
func isCommon(operand ast.Expr) bool {
	return slices.Contains(strings.Fields(`nil "" 0 1 true false`), types.ExprString(operand))
}

// spareIndexesOf is for a place that is written, and for a generic type.
func (r *reader) spareIndexesOf(target ast.Expr) {
	switch t := target.(type) {
	case *ast.IndexExpr:
		r.harmless[t] = true
		r.spareIndexesOf(t.X)
	case *ast.SelectorExpr:
		r.spareIndexesOf(t.X)
	case *ast.StarExpr:
		r.spareIndexesOf(t.X)
	}
}

// spareItemsOf is for list[i] in a loop over that list.
func (r *reader) spareItemsOf(loop *ast.RangeStmt) {
	if loop.Key == nil {
		return
	}
	item := types.ExprString(&ast.IndexExpr{X: loop.X, Index: loop.Key})
	for node := range ast.Preorder(loop.Body) {
		if index, ok := node.(*ast.IndexExpr); ok && types.ExprString(index) == item {
			r.harmless[index] = true
		}
	}
}
