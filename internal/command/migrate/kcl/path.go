package kcl

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Path is one that a line sets or reads in a resource of a known type.
type Path struct {
	Line int
	Type resource.Type
	Path fieldpath.Path
}

// Paths returns those of the old text. It needs the resources that [Package.Rewrite] was told of.
func (p *Package) Paths() (paths []Path) {
	var visit func(n *node, t resource.Type, path fieldpath.Path)
	visit = func(n *node, t resource.Type, path fieldpath.Path) {
		if own, isTyped := n.Type(); isTyped && (path == nil || n.Name == "base" || n.Name == "manifest") {
			t, path = own, nil
		}
		paths = append(paths, Path{n.Line, t, path})
		for _, child := range n.Children {
			switch {
			case child.Form == declaration.Spread || isNull(child) || p.builder.sites[child].isGuess:
			case n.Form == declaration.List:
				visit(child, t, path.Item(0))
			default:
				visit(child, t, path.Child(child.Name))
			}
		}
	}
	for _, n := range p.Declarations() {
		visit(n, resource.Type{}, nil)
	}
	return slices.DeleteFunc(append(paths, p.pathsRead()...), func(path Path) bool {
		return path.Type.Kind == "" || path.Path == nil || p.isIgnored(p.lineStarts[path.Line-1])
	})
}

// pathsRead leaves out what is in a value that the text takes as a list or as a block.
func (p *Package) pathsRead() (paths []Path) {
	isEither := map[string]bool{}
	for _, s := range p.flow.reads {
		isEither[s.path.String()] = isEither[s.path.String()] || p.takesEitherForm(s.at)
	}
	byName := xslices.GroupBy(p.observed, func(c declaration.Composed) string { return c.Name })
	for _, s := range p.flow.reads {
		isOpen := slices.Contains(s.path, fieldpath.EveryItem)
		for i := range s.path {
			isOpen = isOpen || isEither[s.path[:i].String()]
		}
		var t resource.Type
		if named := byName[s.name]; s.root != nil {
			t, _ = s.root.node.Type()
		} else if s.name != "" && len(named) == 1 && named[0].Upgrade != nil {
			t = named[0].Upgrade.From
		}
		if !isOpen {
			paths = append(paths, Path{p.line(max(s.at.start, s.field.start)), t, s.path})
		}
	}
	return paths
}

// takesEitherForm looks for typeof(e), and for [e] if ... else e.
func (p *Package) takesEitherForm(e *expr) bool {
	return e.parent.is(callExpr) && e.parent.head.is(nameExpr, "typeof") ||
		e.parent.is(ternaryExpr) && p.source(e.parent.args[0].span) == "["+p.source(e.span)+"]"
}
