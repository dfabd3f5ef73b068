package generate

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	conversionPackage = "github.com/convgen/convgen/pkg/conversion"
	typedPackage      = conversionPackage + "/typed"
)

// typedKind is a plan with the Go type of each of its versions.
type typedKind struct {
	plan  *conversion.Plan
	types []*types.Named
}

// groupPackage is the package of one API group's typed functions.
type groupPackage struct {
	apis        *goapi.APIs
	plansImport string
	folder      string // under the root package, with slashes
	name        string
	kinds       []typedKind
	names       names
	// shared names the functions for structs without steps, by their two types.
	shared map[[2]types.Type]string
}

func renderTyped(project *migration.Project, root *rootPackage, options Options) ([]source, error) {
	rootImport, err := goapi.ImportPath(options.Out)
	if err != nil {
		return nil, err
	}
	root.ImportPath = rootImport
	apis, kinds, err := loadKinds(project, options.APIs)
	if err != nil {
		return nil, err
	}
	var packages []*groupPackage
	folders, aliases := names{}, names{"generated": true, "slices": true, "testing": true, "t": true}
	for _, group := range slices.Sorted(maps.Keys(kinds)) {
		p := &groupPackage{apis: apis, kinds: kinds[group], names: names{}, shared: map[[2]types.Type]string{}}
		// The folders mirror those of the API packages, as in cluster/rds.
		p.folder = path.Dir(apis.Folder(p.kinds[0].types[0]))
		if !filepath.IsLocal(p.folder) || p.folder == "." {
			p.folder, _, _ = strings.Cut(group, ".")
		}
		p.folder = folders.claim(p.folder)
		p.name = packageIn(filepath.Join(options.Out, p.folder))
		alias := aliases.claim(packageName(p.folder))
		root.Typed = append(root.Typed, typedImport{alias, path.Join(rootImport, p.folder)})
		packages = append(packages, p)
	}
	spokes, err := redirectSpokes(apis, options.APIs, kinds)
	if err != nil {
		return nil, err
	}
	if len(spokes) > 0 && root.canLink(options, kinds) {
		root.Spokes = spokes
	}
	var sources []source
	for _, p := range packages {
		p.plansImport = root.PlansImport()
		sources = append(sources, p.render()...)
	}
	return sources, nil
}

// loadKinds returns the kinds that get typed functions, by their group.
func loadKinds(project *migration.Project, folder string) (*goapi.APIs, map[string][]typedKind, error) {
	typed := slices.DeleteFunc(project.Planned(), func(k *migration.Kind) bool { return !k.Typed })
	var wanted []goapi.GroupVersion
	for _, kind := range typed {
		for _, version := range kind.Versions() {
			wanted = append(wanted, goapi.GroupVersion{Group: kind.Plan.Group, Version: version})
		}
	}
	apis, err := goapi.Load(folder, wanted)
	if err != nil {
		return nil, nil, err
	}
	kinds := map[string][]typedKind{}
	var errs []error
	for _, kind := range typed {
		loaded := typedKind{plan: kind.Plan}
		for _, version := range kind.Plan.Versions {
			named, err := loadVersion(apis, kind.Plan, version)
			loaded.types, errs = append(loaded.types, named), append(errs, err)
		}
		kinds[kind.Plan.Group] = append(kinds[kind.Plan.Group], loaded)
	}
	return apis, kinds, errors.Join(errs...)
}

func loadVersion(apis *goapi.APIs, plan *conversion.Plan, version conversion.Version) (*types.Named, error) {
	named, err := apis.Kind(goapi.GroupVersion{Group: plan.Group, Version: version.Name}, plan.Kind)
	if err != nil {
		return nil, err
	}
	want, err := shape.Parse(version.Types)
	if err != nil {
		return nil, err
	}
	return named, apis.Agree(named, want)
}

func (p *groupPackage) render() (sources []source) {
	var list []string
	for _, kind := range p.kinds {
		file := p.newFile()
		for from, source := range kind.plan.Versions {
			file.ImportAlias(kind.types[from].Obj().Pkg().Path(), strings.ToLower(pascal(source.Name)))
			for to, target := range kind.plan.Versions {
				if from != to {
					file.Add(withImports(p.function(kind, from, to)))
					route := fmt.Sprintf("%q, %q, %q, %q", kind.plan.Group, kind.plan.Kind, source.Name, target.Name)
					list = append(list, callTyped("NewFunction", route, kind.functionName(from, to))+",")
				}
			}
		}
		sources = append(sources, p.source(file, "convert."+strings.ToLower(kind.plan.Kind)))
	}
	file := p.newFile()
	group, listType := p.kinds[0].plan.Group, "[]"+qualified(typedPackage, "Function")
	file.PackageComment(fmt.Sprintf("Package %s converts the Go types of %s between their versions.", p.name, group))
	file.Comment("Functions lists the package's conversions.")
	file.Add(withImports(block("func Functions() "+listType, block("return "+listType, list...))))
	return append(sources, p.source(file, "functions"))
}

func (p *groupPackage) newFile() *jen.File {
	file := jen.NewFile(p.name)
	file.NoFormat = true // finish formats it
	file.ImportNames(map[string]string{
		conversionPackage: "conversion", typedPackage: "typed", "slices": "slices", "maps": "maps",
	})
	file.ImportAlias(p.plansImport, "generated")
	return file
}

func (p *groupPackage) source(file *jen.File, topic string) source {
	return source{filepath.Join(filepath.FromSlash(p.folder), filePrefix+topic+".go"), []byte(file.GoString())}
}

func (k typedKind) functionName(from, to int) string {
	versions := k.plan.Versions
	return "Convert" + pascal(k.plan.Kind) + pascal(versions[from].Name) + "To" + pascal(versions[to].Name)
}
