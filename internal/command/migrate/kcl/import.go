package kcl

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
)

// imported is an import statement.
type imported struct {
	span
	file        *file
	path, alias string
	pathAt      span
	// uses are the selectors that take a name from it.
	uses []*expr
	// scope is set if the package has its files.
	scope *scope
	models
}

// models are the schemas that a tool has made from the CRDs of one version.
type models struct {
	version string
	// groups has the group of each kind that is known.
	groups map[string]string
}

// standardModules are KCL's own.
var standardModules = []string{
	"base32", "base64", "collection", "crypto", "datetime", "file", "json", "manifests", "math", "net", "regex",
	"runtime", "template", "units", "yaml",
}

func (i *imported) isStandard() bool { return slices.Contains(standardModules, i.path) }

func (f *file) importAs(alias string) *imported {
	return xslices.Find(f.imports, func(i *imported) bool { return i.alias == alias })
}

// places returns where a package may have the folder or the file for a path that one of its files imports.
func (f *file) places(importPath string) (places []string) {
	names := strings.TrimLeft(importPath, ".")
	relative, folder := strings.ReplaceAll(names, ".", "/"), path.Dir(f.path)
	_, withoutModule, _ := strings.Cut(relative, "/")
	candidates := []string{relative, path.Join(folder, relative), withoutModule}
	if dots := len(importPath) - len(names); dots > 0 {
		candidates = []string{path.Join(folder, strings.Repeat("../", dots-1), relative)}
	}
	for _, place := range candidates {
		if place != "" {
			places = append(places, place, place+".k")
		}
	}
	return places
}

func (p *Package) findImports(catalog *mention.Catalog) {
	known := map[string]models{}
	for _, f := range p.files {
		for _, i := range f.imports {
			if place := xslices.Find(f.places(i.path), func(place string) bool {
				return p.folders[place] != nil
			}); place != "" {
				i.scope = p.folders[place]
				continue
			}
			kept := p.kept(f, i.path)
			m, isKnown := known[i.path+" "+kept]
			if !isKnown {
				if m.version, m.groups = catalog.ModelsOf(i.path); m.version != "" && len(m.groups) == 0 {
					m.groups = p.groupsIn(kept, m.version)
				}
				known[i.path+" "+kept] = m
			}
			i.models = m
		}
	}
}

// kept returns the folder or the file beside the package's own that an import means, or "".
func (p *Package) kept(f *file, importPath string) string {
	return xslices.Find(f.places(importPath), func(place string) bool {
		if p.folder == "" {
			return false
		}
		_, err := fs.Stat(os.DirFS(p.folder), place)
		return err == nil
	})
}

var modelHead = regexp.MustCompile(`(?m)^\s+apiVersion\??: "([^"/]+)/(\w+)" = .*\s+kind\??: "(\w+)" = `)

// groupsIn reads models whose path does not say their group.
func (p *Package) groupsIn(place, version string) map[string]string {
	groups := map[string]string{}
	if place == "" {
		return groups
	}
	names, _ := fs.Glob(os.DirFS(p.folder), place+"/*.k")
	for _, name := range append(names, place) {
		text, _ := fs.ReadFile(os.DirFS(p.folder), name) // what cannot be read has no models
		for _, match := range modelHead.FindAllSubmatch(text, -1) {
			if string(match[2]) == version {
				groups[string(match[3])] = string(match[1])
			}
		}
	}
	return groups
}

// model returns the selector that names a config's schema, if that comes from models.
func (e *expr) model() *expr {
	head := e.head
	if head.is(callExpr) {
		head = head.head
	}
	if head.is(selectorExpr) && head.from != nil && head.from.version != "" {
		return head
	}
	return nil
}

var nestedModel = regexp.MustCompile(`^(\w+?)((?:Spec|Status)(?:[A-Z]\w*)?)$`)

// typeOf returns the resource that a model is for. For the model of a block in it, it also returns what that
// name has before and after the kind.
func (e *expr) typeOf() (t resource.Type, prefix, suffix string) {
	kind := e.text
	if e.from.groups[kind] == "" {
		versioned := strings.ToUpper(e.from.version[:1]) + e.from.version[1:]
		if at := strings.Index(kind, versioned); at >= 0 {
			prefix, kind = kind[:at+len(versioned)], kind[at+len(versioned):]
		}
		match := nestedModel.FindStringSubmatch(kind)
		if match == nil || e.from.groups[match[1]] == "" {
			return resource.Type{}, "", ""
		}
		kind, suffix = match[1], match[2]
	}
	return resource.Type{Group: e.from.groups[kind], Version: e.from.version, Kind: kind}, prefix, suffix
}
