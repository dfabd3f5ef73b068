package bump

import (
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strconv"

	"github.com/convgen/convgen/internal/fieldpath"
)

// pruner collects the edits that take fields out of one kind's types.
type pruner struct {
	*goPackage
	kind     string
	fields   int
	warnings []string
}

// prune removes the fields at paths from the kind's root, and returns how many were there.
func (p *goPackage) prune(kind string, removed []fieldpath.Path) (fields int, warnings []string) {
	types := p.schemaOf(kind)
	var present []fieldpath.Path
	for _, path := range removed {
		resolved, found := types.Resolve(path)
		if found == nil {
			continue
		}
		// A reference that was configured after the bump goes with its value.
		block := resolved[:len(resolved)-1]
		for _, name := range types.At(block).Element().UnitOf(resolved[len(resolved)-1].Name).Members() {
			present = append(present, block.Child(name))
		}
	}
	r := &pruner{goPackage: p, kind: kind}
	root := p.structs[kind]
	root.file.edits = append(root.file.edits, r.inStruct(root, present, false)...)
	return r.fields, r.warnings
}

// inStruct returns the edits to a struct's own declaration. copied says that they will go to a copy.
func (r *pruner) inStruct(s *goStruct, removed []fieldpath.Path, copied bool) []edit {
	edits := r.inMarkers(s.file, s.declaration.Doc, removed)
	for _, field := range s.fields {
		name := fieldpath.Segment{Name: jsonName(field)}
		if slices.ContainsFunc(removed, func(path fieldpath.Path) bool { return len(path) == 1 && path[0] == name }) {
			edits, r.fields = append(edits, s.file.removal(field.Doc, field, field.Comment)), r.fields+1
		} else if inner := below(removed, name); inner != nil {
			edits = slices.Concat(edits, r.inMarkers(s.file, field.Doc, inner), r.inType(s.file, field.Type, inner, copied))
		}
	}
	return edits
}

// inType edits the struct that a field's type leads to. A struct that others use
// too is copied first, and the returned edit points the field at the copy.
func (r *pruner) inType(file *goFile, expression ast.Expr, removed []fieldpath.Path, copied bool) []edit {
	switch expression := expression.(type) {
	case *ast.StarExpr:
		return r.inType(file, expression.X, removed, copied)
	case *ast.ArrayType:
		return r.inType(file, expression.Elt, below(removed, fieldpath.Segment{Kind: fieldpath.AnyIndex}), copied)
	case *ast.MapType:
		return r.inType(file, expression.Value, below(removed, fieldpath.Segment{Kind: fieldpath.AnyKey}), copied)
	case *ast.Ident:
		s := r.structs[expression.Name]
		if s == nil {
			return nil
		}
		if !copied && r.fieldsOfType(expression.Name) == 1 {
			s.file.edits = append(s.file.edits, r.inStruct(s, removed, false)...)
			return nil
		}
		name := r.kind + expression.Name
		for r.structs[name] != nil || r.uses[name] > 0 {
			name += "_"
		}
		r.uses[name]++
		s.declareCopy(name, r.inStruct(s, removed, true))
		return []edit{file.replacement(expression, name)}
	}
	return nil
}

func (r *pruner) fieldsOfType(name string) (count int) {
	for _, s := range r.structs {
		for _, field := range s.fields {
			ast.Inspect(field.Type, func(node ast.Node) bool {
				if identifier, ok := node.(*ast.Ident); ok && identifier.Name == name {
					count++
				}
				return true
			})
		}
	}
	return count
}

var validationMarker = regexp.MustCompile("^(//\\s*\\+kubebuilder:validation:XValidation:(?:.*,)??rule=)(\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`)(.*)$")

// inMarkers rewrites the CEL rules of a comment.
func (r *pruner) inMarkers(file *goFile, comments *ast.CommentGroup, removed []fieldpath.Path) (edits []edit) {
	for i := 0; comments != nil && i < len(comments.List); i++ {
		comment := comments.List[i]
		match := validationMarker.FindStringSubmatch(comment.Text)
		if match == nil {
			continue
		}
		before, _ := strconv.Unquote(match[2])
		switch after, ok := withoutFields(before, removed); {
		case !ok:
			edits = append(edits, file.removal(nil, comment, nil))
			r.warnings = append(r.warnings, fmt.Sprintf("%s: %s leaves out a validation rule that uses a removed field: %s", file.path, r.kind, before))
		case after != before:
			edits = append(edits, file.replacement(comment, match[1]+strconv.Quote(after)+match[3]))
		}
	}
	return edits
}
