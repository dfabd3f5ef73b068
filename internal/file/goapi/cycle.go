package goapi

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Cycles describes the import cycles among the packages under root, with the
// files that make them and the cure.
func Cycles(root string) ([]string, error) {
	graph := importGraph{edges: map[string]map[string]string{}, done: map[string]bool{}}
	err := WalkPackages(root, graph.read)
	for _, pkg := range slices.Sorted(maps.Keys(graph.edges)) {
		graph.visit(pkg, nil)
	}
	return graph.cycles, err
}

type importGraph struct {
	// edges has, for a package and one that it imports, the first place that does so.
	edges  map[string]map[string]string
	done   map[string]bool
	cycles []string
}

func (g *importGraph) read(folder string) error {
	files, err := GoFiles(folder)
	if err != nil || files == nil {
		return err
	}
	pkg, err := ImportPath(folder)
	if err != nil {
		return err
	}
	g.edges[pkg] = map[string]string{}
	for _, path := range files {
		head, err := ReadHead(path)
		if err != nil {
			return err
		}
		positions := token.NewFileSet()
		file, _ := parser.ParseFile(positions, path, head, parser.ImportsOnly) // a broken file has no imports
		for i := 0; file != nil && i < len(file.Imports); i++ {
			imported, _ := strconv.Unquote(file.Imports[i].Path.Value)
			if g.edges[pkg][imported] == "" {
				g.edges[pkg][imported] = fmt.Sprintf("%s:%d", path, positions.Position(file.Imports[i].Pos()).Line)
			}
		}
	}
	return nil
}

func (g *importGraph) visit(pkg string, trail []string) {
	if at := slices.Index(trail, pkg); at >= 0 {
		g.cycles = append(g.cycles, g.describe(trail[at:]))
		return
	}
	if g.done[pkg] {
		return
	}
	for _, imported := range slices.Sorted(maps.Keys(g.edges[pkg])) {
		g.visit(imported, append(trail, pkg))
	}
	g.done[pkg] = true
}

func (g *importGraph) describe(cycle []string) string {
	text, cure := "the API packages import each other:\n", "Move what they share into a package of its own."
	for i, pkg := range cycle {
		next := cycle[(i+1)%len(cycle)]
		text += fmt.Sprintf("    %s imports %s\n", g.edges[pkg][next], next)
		if strings.Contains(g.edges[pkg][next], "resolvers.go") {
			cure = "Run github.com/crossplane/upjet/v2/cmd/resolver after angryjet: " +
				"it rewrites the resolvers so that they import no API package."
		}
	}
	return text + "  " + cure
}
