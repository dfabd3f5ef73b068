// Package kustomize finds the patches and replacements that reach an object, from kustomizations
// and from what Flux and Argo CD add to them, and the files that tests use as patterns or
// patches. An [Index] keeps only their text, and is safe for concurrent use once all files are added.
//
// A [Family] rewrites patches together with their objects. It asks kustomize which patch takes which
// object, works out each patch's new form on a model of what patches do, and has kustomize prove the result.
package kustomize

import (
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
)

// FileNames are those that a kustomization may have.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// overlay is a kustomization, or an object that stands for one.
type overlay struct {
	at document.Position
	// folder is a kustomization's real path, and "" for the others.
	folder string
	// resources and components are real paths.
	resources, components []string
	patches               []*Patch
	namespace             string
	prefixes, suffixes    []string
	// keys are those of the labels and annotations that it adds.
	keys []string
	// open says that it may have resources that cannot be found, and charts that it has Helm's output.
	open, charts bool
	// opaque says that it has a plugin or a remote component, which may change anything.
	opaque bool
	// settings are those of a Flux Kustomization or an Argo CD Application.
	settings *place
}

// Index has the overlays of a repository.
type Index struct {
	all      []*overlay
	byFolder map[string]*overlay
	// users are the overlays that name a path as a resource or a component.
	users map[string][]*overlay
	// inRun are the overlays among, beside or above the files to migrate, and those with a path that
	// may lead to them. Only those may reach what they do not name.
	inRun     []*overlay
	deployers []*deployer
	redirects []redirect
	// loose are the overlays of files that count only if no kustomization names them.
	loose map[*overlay]string
	// named are the files that hold patches or transformers, and byFile the patches of each patch file.
	named  map[string]bool
	byFile map[string][]*Patch
	// byText has the uses of each patch or replacement, which overlays may share.
	byText map[string][]*Patch
	// unbound are the overlays that may reach any file, and ofCharts those that may reach any chart.
	unbound, ofCharts []*overlay
	// tested has the patterns of the files that tests name without creating their objects, by the folder.
	tested map[string][]string
	// firstSteps remembers [Index.firstStep].
	firstSteps sync.Map
}

// NewIndex returns an index without overlays.
func NewIndex() *Index {
	return &Index{
		byFolder: map[string]*overlay{}, users: map[string][]*overlay{}, loose: map[*overlay]string{},
		named: map[string]bool{}, byFile: map[string][]*Patch{}, byText: map[string][]*Patch{},
		tested: map[string][]string{},
	}
}

func (x *Index) register(o *overlay) {
	if o.charts { // wherever it is in the repository
		x.ofCharts = append(x.ofCharts, o)
	}
	x.all = append(x.all, o)
	o.assign(stage{})
	for _, path := range slices.Concat(o.resources, o.components) {
		x.users[path] = append(x.users[path], o)
		x.kustomization(path)
	}
}

func (x *Index) addOverlay(o *overlay, inRun bool) {
	if x.register(o); inRun {
		x.inRun = append(x.inRun, o)
	}
}

// Close ends the adding of files.
func (x *Index) Close() {
	x.followRedirects()
	for _, o := range x.all {
		if file, isLoose := x.loose[o]; isLoose && x.named[file] {
			continue
		}
		for _, p := range o.patches {
			x.byText[p.text()] = append(x.byText[p.text()], p)
		}
	}
	for _, o := range xslices.Unique(x.inRun) {
		file, isLoose := x.loose[o]
		isOrphan := o.folder != "" && x.users[o.folder] == nil && // used from elsewhere
			!slices.ContainsFunc(closure([]*overlay{o}, x.componentsOf), hasResources)
		switch {
		case isLoose && x.named[file]:
		case isLoose || o.open || isOrphan && !o.charts:
			x.unbound = append(x.unbound, o)
		}
	}
}

func hasResources(o *overlay) bool { return len(o.resources) > 0 }

// HasKustomization reports whether any has been read.
func (x *Index) HasKustomization() bool { return len(x.byFolder) > 0 }

// PatchesIn returns the patches that a file holds, by its real path. A file with any is no manifest.
func (x *Index) PatchesIn(file string) []*Patch { return x.byFile[file] }

// IsResource reports whether an overlay names a file as one, by its real path.
func (x *Index) IsResource(file string) bool { return x.users[file] != nil }
