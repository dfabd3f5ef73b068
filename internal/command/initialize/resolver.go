package initialize

import (
	"cmp"
	"go/ast"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/model/finding"
)

const (
	resolverTool   = upjetModule + "/cmd/resolver"
	resolverFolder = "internal/apis"
)

const resolverSource = `// Package apis lets the reference resolvers make objects of packages that they do not import.
package apis

import (
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Scheme has the provider's kinds, once main has set it.
var Scheme = runtime.NewScheme()

// GetManagedResource returns an empty object and an empty list of a kind.
func GetManagedResource(group, version, kind, listKind string) (resource.Managed, resource.ManagedList, error) {
	groupVersion := schema.GroupVersion{Group: group, Version: version}
	object, err := Scheme.New(groupVersion.WithKind(kind))
	if err != nil {
		return nil, nil, err
	}
	list, err := Scheme.New(groupVersion.WithKind(listKind))
	if err != nil {
		return nil, nil, err
	}
	managed, isManaged := object.(resource.Managed)
	managedList, isList := list.(resource.ManagedList)
	if !isManaged || !isList {
		return nil, nil, fmt.Errorf("%s of %s is not a managed resource", kind, groupVersion)
	}
	return managed, managedList, nil
}
`

// resolver is what adding upjet's resolver takes besides its go:generate lines.
type resolver struct {
	isNewTool, needsScheme bool
	// helper is the package that the resolvers will get their objects from, or "" if they stay as they are.
	helper string
}

// addResolver is for kinds that refer to others of their group. Once they are in different versions, angryjet's
// resolvers may import each other.
func (p *provider) addResolver(steps *pipeline) resolver {
	scopes := []string{apisFolder}
	if exists(apisFolder + "/cluster/zz_register.go") {
		scopes = []string{apisFolder + "/cluster", apisFolder + "/namespaced"}
	}
	if !p.needsResolver(scopes) {
		return resolver{}
	}
	for _, d := range steps.directives {
		if match := resolverHelper.FindStringSubmatch(d.text); match != nil {
			if steps.widenResolver(scopes) {
				return resolver{helper: match[1]}
			}
			return resolver{}
		}
	}
	helper := p.importPathOf(resolverFolder)
	groups, err := goapi.Find(apisFolder)
	p.errs = append(p.errs, err)
	lines := ""
	for _, folder := range scopes {
		if flags := groupFlags(groups, folder); flags != "" {
			lines += steps.goCommand("tool resolver " + flags + " -a " + helper + " -s -p ./" + folder + "/...")
		}
	}
	if lines == "" {
		return resolver{}
	}
	steps.addLast("Take the imports of API packages out of the resolvers. It logs a cycle, and goes on.", lines)
	pkg := p.load(resolverFolder)
	if pkg.declares("GetManagedResource") {
		return resolver{isNewTool: true, helper: helper}
	}
	if len(pkg.files) > 0 {
		p.byHand(pkg.files[0].placeAt(0), "upjet's resolver needs GetManagedResource in this package",
			"add it as docs/init.md#by-hand shows")
	}
	p.create(resolverFolder+"/scheme.go", steps.generator.files[0].licence()+resolverSource)
	return resolver{isNewTool: true, needsScheme: true, helper: helper}
}

var (
	referenceTarget = regexp.MustCompile(`Managed: +&(?:(\w+)\.)?\w+\{\}`)
	resolverHelper  = regexp.MustCompile(`\bresolver\b.* (?:-a|--apiResolverPackage)[ =]+(\S+)`)
)

// needsResolver is false also where the tool would get a target's group wrong: it goes by the folder's name.
func (p *provider) needsResolver(scopes []string) (needs bool) {
	var foreign []finding.Place
	for _, folder := range scopes {
		names, _ := filepath.Glob(folder + "/*/*/zz_generated.resolvers.go") // the pattern is sound
		for _, name := range names {
			name = filepath.ToSlash(name)
			if content, _ := os.ReadFile(name); !referenceTarget.Match(content) {
				continue
			}
			for _, s := range p.loadFiles(path.Dir(name), name).files {
				for _, match := range referenceTarget.FindAllStringSubmatchIndex(s.text, -1) {
					target := path.Dir(name)
					if match[2] >= 0 {
						target = p.folderOf(s.importOf(s.text[match[2]:match[3]]))
					}
					needs = needs || path.Dir(target) == path.Dir(path.Dir(name))
					if path.Dir(path.Dir(target)) != folder {
						foreign = append(foreign, s.placeAt(match[0]))
					}
				}
			}
		}
	}
	if needs && foreign != nil {
		p.warn(foreign[0], "this kind is outside the scope, where upjet's resolver would miss it, so init adds none",
			"add it as docs/init.md#by-hand shows if generate reports an import cycle")
	}
	return needs && foreign == nil
}

// widenResolver mends a pattern that names only a scope's own package, which has no resolvers.
func (s *pipeline) widenResolver(scopes []string) (isWidened bool) {
	for _, d := range s.directives {
		for i, w := range d.words {
			if i > 0 && d.words[i-1].text == "-p" && slices.Contains(scopes, s.fromRoot(w.text)) {
				widened := edit{d.start + w.start, d.start + w.end, strings.TrimSuffix(w.text, "/") + "/..."}
				s.file.edits, isWidened = append(s.file.edits, widened), true
			}
		}
	}
	return isWidened
}

// groupFlags give the suffix that most of a scope's groups have after their folder's name, and the other groups.
func groupFlags(groups map[goapi.GroupVersion][]string, scopeFolder string) string {
	byName, counts := map[string]string{}, map[string]int{}
	for groupVersion, folders := range groups {
		for _, folder := range folders {
			if parent := path.Dir(filepath.ToSlash(folder)); path.Dir(parent) == scopeFolder {
				byName[path.Base(parent)] = groupVersion.Group
			}
		}
	}
	for _, group := range byName {
		_, suffix, _ := strings.Cut(group, ".")
		counts[suffix]++
	}
	if len(counts) == 0 {
		return ""
	}
	suffix := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(counts[a]-counts[b], len(a)-len(b))
	})
	flags := "-g " + suffix
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if assumed := name + "." + suffix; byName[name] != assumed {
			flags += " -o " + assumed + "=" + byName[name]
		}
	}
	return flags
}

// giveSchemeTo goes before the controllers whether or not there are webhooks.
func (m *mainFunction) giveSchemeTo(r resolver) {
	p, s := m.provider, m.file
	if r.helper == "" || s.pkg.uses(func(imported, _ string) bool { return imported == r.helper }) {
		return
	}
	manager, set := m.manager()
	at := m.firstStatement(m.Body, p.isSetup("Setup"), false)
	if manager == "" || !m.isKnownAt(set, at) || !r.needsScheme {
		p.byHand(s.place(m), "upjet's resolver needs the provider's kinds in "+r.helper,
			"give that package the manager's scheme before the controllers are set up")
		return
	}
	s.insertBefore(m.paragraphOf(at, []ast.Node{set}),
		s.nameFor(r.helper, "resolverapis")+".Scheme = "+manager+".GetScheme()\n\n")
}
