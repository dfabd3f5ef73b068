package generate

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
)

// EarlierVersions returns the versions of the plans that are in a folder already, by
// Kind.group, and the files that it could not read whole. Generating replaces those.
func EarlierVersions(out string) (versions map[string][]string, damaged []string) {
	versions = map[string][]string{}
	for _, path := range slices.Concat(planFiles(out), planFiles(filepath.Join(out, linkedPlans))) {
		plans, whole := plansIn(path)
		if !whole {
			damaged = append(damaged, path)
		}
		for _, plan := range plans {
			versions[plan.Name()] = xslices.Map(plan.Versions, func(v conversion.Version) string { return v.Name })
		}
	}
	return versions, damaged
}

func planFiles(folder string) []string {
	paths, _ := goapi.GoFiles(folder) // it need not exist yet, and Render reports any other error
	return xslices.Filter(paths, func(path string) bool {
		return strings.HasPrefix(filepath.Base(path), plansPrefix) && isGenerated(path)
	})
}

// plansIn reads a file's raw strings, each of which is a plan.
func plansIn(path string) (plans []conversion.Plan, whole bool) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if file == nil {
		return nil, false
	}
	whole = err == nil
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.BasicLit)
		if !ok || !strings.HasPrefix(literal.Value, "`") {
			continue
		}
		var plan conversion.Plan
		if err := json.Unmarshal([]byte(strings.Trim(literal.Value, "`")), &plan); err != nil {
			whole = false
			continue
		}
		plans = append(plans, plan)
	}
	return plans, whole
}
