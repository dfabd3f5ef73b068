package generate

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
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
	apis       *goapi.APIs
	rootImport string
	folder     string // under the root package, with slashes
	name       string
	kinds      []typedKind
	names      names
	// shared are the functions for structs without steps, by their two types.
	shared map[[2]types.Type]*structFunction
}

func renderTyped(project *migration.Project, root *rootPackage, options Options) ([]source, error) {
	var err error
	if root.ImportPath, err = goapi.ImportPath(options.Out); err != nil {
		return nil, err
	}
	apis, kinds, err := loadKinds(project, options.APIs)
	if err != nil {
		return nil, err
	}
	var sources []source
	folders, aliases := names{}, names{"generated": true, "slices": true, "testing": true, "t": true}
	for _, group := range root.Groups {
		p := &groupPackage{apis: apis, rootImport: root.ImportPath, names: names{}, shared: map[[2]types.Type]*structFunction{}}
		if p.kinds = slices.DeleteFunc(slices.Clone(kinds), func(k typedKind) bool { return k.plan.Group != group.Name }); len(p.kinds) == 0 {
			continue
		}
		// The folders mirror those of the API packages, as in cluster/rds.
		if p.folder = path.Dir(apis.Folder(p.kinds[0].types[0])); !filepath.IsLocal(p.folder) || p.folder == "." {
			p.folder, _, _ = strings.Cut(group.Name, ".")
		}
		p.folder = folders.claim(p.folder)
		p.name = packageIn(filepath.Join(options.Out, p.folder))
		root.Typed = append(root.Typed, typedImport{aliases.claim(packageName(p.folder)), path.Join(root.ImportPath, p.folder)})
		rendered, err := p.render()
		if err != nil {
			return nil, err
		}
		sources = append(sources, rendered...)
	}
	return sources, nil
}

func loadKinds(project *migration.Project, folder string) (*goapi.APIs, []typedKind, error) {
	var kinds []typedKind
	var wanted []goapi.GroupVersion
	for _, kind := range project.Planned() {
		if kind.Typed {
			kinds = append(kinds, typedKind{plan: kind.Plan})
			for _, version := range kind.Plan.Versions {
				wanted = append(wanted, goapi.GroupVersion{Group: kind.Plan.Group, Version: version.Name})
			}
		}
	}
	apis, err := goapi.Load(folder, wanted)
	if err != nil {
		return nil, nil, err
	}
	var faults []error
	for i, kind := range kinds {
		for _, version := range kind.plan.Versions {
			named, err := loadVersion(apis, kind.plan, version)
			kinds[i].types, faults = append(kinds[i].types, named), append(faults, err)
		}
	}
	return apis, kinds, errors.Join(faults...)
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

func (p *groupPackage) render() ([]source, error) {
	var sources []source
	var list []jen.Code
	for _, kind := range p.kinds {
		file := p.newFile()
		for from, source := range kind.plan.Versions {
			file.ImportAlias(kind.types[from].Obj().Pkg().Path(), strings.ToLower(pascal(source.Name)))
			for to, target := range kind.plan.Versions {
				if from != to {
					p.writeFunction(file, kind, from, to)
					list = append(list, jen.Qual(typedPackage, "NewFunction").Call(
						jen.Lit(kind.plan.Group), jen.Lit(kind.plan.Kind), jen.Lit(source.Name), jen.Lit(target.Name), jen.Id(kind.functionName(from, to))))
				}
			}
		}
		rendered, err := p.source(file, "convert."+strings.ToLower(kind.plan.Kind))
		if err != nil {
			return nil, err
		}
		sources = append(sources, rendered)
	}
	file := p.newFile()
	file.PackageComment(fmt.Sprintf("Package %s converts the Go types of %s between their versions.", p.name, p.kinds[0].plan.Group))
	file.Comment("Functions lists the package's conversions.")
	file.Func().Id("Functions").Params().Index().Qual(typedPackage, "Function").Block(
		jen.Return(jen.Index().Qual(typedPackage, "Function").Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, list...)))
	rendered, err := p.source(file, "functions")
	return append(sources, rendered), err
}

func (p *groupPackage) newFile() *jen.File {
	file := jen.NewFile(p.name)
	file.NoFormat = true // finish formats it
	file.ImportNames(map[string]string{conversionPackage: "conversion", typedPackage: "typed", "slices": "slices", "maps": "maps"})
	file.ImportAlias(p.rootImport, "generated")
	return file
}

func (p *groupPackage) source(file *jen.File, topic string) (source, error) {
	var code bytes.Buffer
	err := file.Render(&code)
	return source{filepath.Join(filepath.FromSlash(p.folder), filePrefix+topic+".go"), code.Bytes()}, err
}

func (k typedKind) functionName(from, to int) string {
	return "Convert" + pascal(k.plan.Kind) + pascal(k.plan.Versions[from].Name) + "To" + pascal(k.plan.Versions[to].Name)
}
