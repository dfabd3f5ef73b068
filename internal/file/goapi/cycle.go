package goapi

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Cycles describes the import cycles among the packages under root, with the
// files that make them and the cure.
func Cycles(root string) ([]string, error) {
	graph := importGraph{}
	err := WalkPackages(root, graph.read)
	var cycles []string
	done := map[string]bool{}
	var visit func(imported iter.Seq[string], trail []string)
	visit = func(imported iter.Seq[string], trail []string) {
		for _, pkg := range slices.Sorted(imported) {
			if at := slices.Index(trail, pkg); at >= 0 {
				cycles = append(cycles, graph.describe(trail[at:]))
			} else if !done[pkg] {
				visit(maps.Keys(graph[pkg]), append(trail, pkg))
				done[pkg] = true
			}
		}
	}
	visit(maps.Keys(graph), nil)
	return cycles, err
}

// importGraph has, for a package and one that it imports, the first place that does so.
type importGraph map[string]map[string]string

func (g importGraph) read(folder string) error {
	files, err := GoFiles(folder)
	if err != nil || files == nil {
		return err
	}
	pkg, err := ImportPath(folder)
	if err != nil {
		return err
	}
	g[pkg] = map[string]string{}
	for _, path := range files {
		head, err := readHead(path)
		if err != nil {
			return err
		}
		positions := token.NewFileSet()
		file, _ := parser.ParseFile(positions, path, head, parser.ImportsOnly) // a broken file has no imports
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			g[pkg][imported] = cmp.Or(g[pkg][imported], fmt.Sprint(path, ":", positions.Position(spec.Pos()).Line))
		}
	}
	return nil
}

func (g importGraph) describe(cycle []string) string {
	text, cure := "the API packages import each other:\n", "Move what they share into a package of its own."
	for i, pkg := range cycle {
		next := cycle[(i+1)%len(cycle)]
		text += fmt.Sprintf("    %s imports %s\n", g[pkg][next], next)
		if strings.Contains(g[pkg][next], "resolvers.go") {
			cure = "Run github.com/crossplane/upjet/v2/cmd/resolver after angryjet: " +
				"it rewrites the resolvers so that they import no API package."
		}
	}
	return text + "  " + cure
}
