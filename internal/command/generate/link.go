package generate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
)

const (
	adapterPackage  = "github.com/convgen/convgen/pkg/upjet"
	pipelinePackage = "github.com/crossplane/upjet/v2/pkg/pipeline"
)

// canLink reports whether the root package can import the typed functions, and
// through them the API packages, with no harm to any of the provider's code.
func (r *rootPackage) canLink(options Options, groups map[string][]typedKind) bool {
	module, _ := goapi.ModuleRoot(options.Out) // it has an import path
	plans, _ := goapi.GoFiles(filepath.Join(options.Out, linkedPlans))
	// Another module's go.mod need not require convgen.
	if other, _ := goapi.ModuleRoot(options.APIs); other != module || len(slices.DeleteFunc(plans, isOwn)) > 0 {
		return false
	}
	out, _ := filepath.Abs(options.Out)
	packages, err := goapi.ReadPackages(module, func(file string) bool {
		return strings.HasPrefix(file, out+string(filepath.Separator)) && isOwn(file)
	})
	if err != nil {
		return false
	}
	var apis []string
	for _, kinds := range groups {
		for _, kind := range kinds {
			for _, named := range kind.types {
				apis = append(apis, named.Obj().Pkg().Path())
			}
		}
	}
	hasAdapter := false
	for path, pkg := range packages {
		reached := packages.Reach(path)
		lacksAPIs := pkg.IsMain && slices.ContainsFunc(apis, func(api string) bool { return !reached[api] })
		// The generator must compile while the typed functions are stale.
		if reached[r.ImportPath] && (reached[pipelinePackage] || lacksAPIs) {
			return false
		}
		hasAdapter = hasAdapter || reached[adapterPackage]
	}
	return hasAdapter && !r.wouldCycle(packages, apis)
}

// wouldCycle reports whether a package that the root would import, or one of its tests, imports the root.
func (r *rootPackage) wouldCycle(packages goapi.Packages, apis []string) bool {
	imported := slices.Clone(apis)
	for _, group := range r.Typed {
		imported = append(imported, group.ImportPath)
	}
	for path := range packages.Reach(imported...) {
		imported = append(imported, packages[path].TestImports...)
	}
	return packages.Reach(imported...)[r.ImportPath]
}
