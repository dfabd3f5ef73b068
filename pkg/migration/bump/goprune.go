package bump

import (
	"go/ast"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// pruner collects the edits that take fields out of one kind's types.
type pruner struct {
	*goPackage
	kind     string
	removed  celrule.Removed
	fields   int
	warnings finding.List
}

// prune removes the fields at paths from the kind's root, and returns how many were there.
func (p *goPackage) prune(kind string, removed []fieldpath.Path) (fields int, warnings finding.List) {
	types := p.schemaOf(kind)
	var present []fieldpath.Path
	for _, path := range removed {
		resolved, found := types.Resolve(path)
		if found == nil {
			continue
		}
		// A reference that was configured after the bump goes with its value.
		block := resolved[:len(resolved)-1]
		unit := types.At(block).Element().UnitOf(resolved[len(resolved)-1].Name)
		present = append(present, xslices.Map(unit.Members(), block.Child)...)
	}
	r := &pruner{goPackage: p, kind: kind, removed: present}
	root := p.structs[kind]
	root.file.edits = append(root.file.edits, r.inStruct(root, nil, false)...)
	return r.fields, r.warnings
}

// inStruct returns the edits to the declaration of the struct at a path. copied says that they will go to a copy.
func (r *pruner) inStruct(s *goStruct, at fieldpath.Path, copied bool) []edit {
	edits := r.inMarkers(s.file, s.declaration.Doc, at)
	for _, field := range s.fields {
		switch path := at.Child(jsonName(field)); {
		case r.removed.Covers(path):
			edits, r.fields = append(edits, s.file.removal(field.Doc, field, field.Comment)), r.fields+1
		case r.removed.Overlaps(path):
			edits = append(edits, r.inMarkers(s.file, field.Doc, path)...)
			edits = append(edits, r.inType(s.file, field.Type, path, copied)...)
		}
	}
	return edits
}

// inType edits the struct that a field's type leads to. A struct that others use
// too is copied first, and the returned edit points the field at the copy.
func (r *pruner) inType(file *goFile, expression ast.Expr, at fieldpath.Path, copied bool) []edit {
	switch expression := expression.(type) {
	case *ast.StarExpr:
		return r.inType(file, expression.X, at, copied)
	case *ast.ArrayType:
		return r.inType(file, expression.Elt, at.With(fieldpath.EveryItem), copied)
	case *ast.MapType:
		return r.inType(file, expression.Value, at.With(fieldpath.EveryKey), copied)
	case *ast.Ident:
		s := r.structs[expression.Name]
		if s == nil {
			return nil
		}
		if !copied && r.fieldsOfType(expression.Name) == 1 {
			s.file.edits = append(s.file.edits, r.inStruct(s, at, false)...)
			return nil
		}
		name := r.kind + expression.Name
		for r.structs[name] != nil || r.uses[name] > 0 {
			name += "_"
		}
		r.uses[name]++
		s.declareCopy(name, r.inStruct(s, at, true))
		return []edit{file.replacement(expression, name)}
	}
	return nil
}

func (r *pruner) fieldsOfType(name string) (count int) {
	for _, s := range r.structs {
		for _, field := range s.fields {
			for node := range ast.Preorder(field.Type) {
				if identifier, ok := node.(*ast.Ident); ok && identifier.Name == name {
					count++
				}
			}
		}
	}
	return count
}
