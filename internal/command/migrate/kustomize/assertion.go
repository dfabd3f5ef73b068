package kustomize

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// The API groups of the tools that test against a cluster.
const kuttl, chainsaw = "kuttl.dev/", "chainsaw.kyverno.io/"

var (
	// assertionName asks for more than "errors", which also names queues and alarms.
	assertionName = regexp.MustCompile(`(^|[-_.])assert(s|ions?)?[-_.]|^(\d+|chainsaw)-errors?[-_.]`)
	stepName      = regexp.MustCompile(`^(\d+)-`)
)

func isTest(object node) bool {
	version := object.Get("apiVersion").Text()
	return strings.HasPrefix(version, kuttl) || strings.HasPrefix(version, chainsaw)
}

// addTest notes the files that a test's operations name, unless they create objects from them.
func (x *Index) addTest(test node) {
	fieldpath.Path{}.Walk(test.Node, func(path fieldpath.Path, value *jsontree.Node) bool {
		if !slices.Contains([]string{"assert", "error", "patch", "delete"}, path[len(path)-1].Name) {
			return true
		}
		for _, file := range append(value.Slice(), value.Get("file")) { // kuttl has a list, and Chainsaw a pattern
			if file.Text() != "" {
				pattern := document.RealPath(test.beside(strings.Clone(file.Text())))
				folder := filepath.Dir(pattern)
				if strings.ContainsAny(folder, "*?[") {
					folder = ""
				}
				x.tested[folder] = append(x.tested[folder], pattern)
			}
		}
		return false
	})
}

// isPartial reports whether a file is a test's assertion, or a later step, which patches what an earlier one made.
func (x *Index) isPartial(file string) bool {
	if x.IsResource(file) {
		return false
	}
	folder, name := filepath.Dir(file), filepath.Base(file)
	names := func(pattern string) bool {
		matches, _ := filepath.Match(pattern, file) // a broken one names nothing
		return matches || pattern == file || pattern == folder
	}
	step, isStep := stepOf(name)
	return assertionName.MatchString(name) || isStep && step > x.firstStep(folder) ||
		slices.ContainsFunc(slices.Concat(x.tested[folder], x.tested[filepath.Dir(folder)], x.tested[""]), names)
}

// firstStep returns the lowest number of a folder's assertions, which no step exceeds if it has none.
func (x *Index) firstStep(folder string) int {
	if first, known := x.firstSteps.Load(folder); known {
		return first.(int)
	}
	first := math.MaxInt
	entries, _ := os.ReadDir(folder) // the walk reports an error
	for _, entry := range entries {
		if step, isStep := stepOf(entry.Name()); isStep && strings.Contains(entry.Name(), "-assert") {
			first = min(first, step)
		}
	}
	x.firstSteps.Store(folder, first)
	return first
}

func stepOf(name string) (step int, isStep bool) {
	step, err := strconv.Atoi(strings.TrimSuffix(stepName.FindString(name), "-"))
	return step, err == nil
}
