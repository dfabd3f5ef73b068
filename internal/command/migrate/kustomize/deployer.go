package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// deployers are the kinds of the objects that hold patches, and so change with those.
var deployers = []string{"Kustomization", "Application", "ApplicationSet"}

// deployer is a Flux Kustomization or an Argo CD Application. It is an overlay of each folder that it may build.
type deployer struct {
	// shared is what those overlays have in common.
	shared           overlay
	kind, name, path string
	components       []string
	inRun            bool
	// done has each path that it has been given, with the components.
	done map[string]bool
}

// redirect is a patch that gives some deployers another path, or more components.
type redirect struct {
	target     selector
	path       string
	components []string
}

func (x *Index) newDeployer(object, settings node, inRun bool) *deployer {
	d := &deployer{
		shared: overlay{at: object.at(), settings: new(settings.place())},
		kind:   strings.Clone(object.Get("kind").Text()), name: strings.Clone(object.get("metadata", "name").Text()),
		components: settings.Get("components").Texts(), inRun: inRun, done: map[string]bool{},
	}
	x.addSettings(&d.shared, settings)
	return d
}

func (x *Index) addDeployer(object node, path string, settings node, inRun bool) {
	d := x.newDeployer(object, settings, inRun)
	d.path, x.deployers = strings.Clone(path), append(x.deployers, d)
	x.deployAt(d, path, d.components)
}

// deployAt takes a path that starts at the root of a source: this repository, a folder of it, or another one.
func (x *Index) deployAt(d *deployer, path string, components []string) {
	key := strings.Join(append([]string{path}, components...), "\x00")
	if d.done[key] {
		return
	}
	d.done[key] = true
	file := d.shared.settings.file
	folders := xslices.Map(FoldersAbove(file), func(above string) string { return filepath.Join(above, path) })
	if filepath.Clean("./"+path) == "." {
		folders = []string{Repository(file)}
	}
	if folders = xslices.Filter(folders, exists); len(folders) == 0 {
		o := d.newOverlay()
		o.open = true
		x.addOverlay(o, d.inRun || isVariable(path))
	}
	for _, folder := range xslices.Unique(xslices.Map(folders, document.RealPath)) {
		x.deployIn(d, folder, components)
	}
}

func (x *Index) deployIn(d *deployer, folder string, components []string) {
	o := d.newOverlay()
	o.resources = []string{folder}
	for _, component := range components {
		o.components = append(o.components, document.RealPath(filepath.Join(folder, component)))
	}
	x.addOverlay(o, d.inRun)
}

func (d *deployer) newOverlay() *overlay {
	o := new(d.shared)
	o.patches = xslices.Map(o.patches, func(shared *Patch) *Patch {
		p := new(*shared)
		p.overlay = o
		return p
	})
	return o
}

func (s selector) takesDeployers() bool {
	return s.kind != "" && slices.ContainsFunc(deployers, func(kind string) bool { return Matches(s.kind, kind) })
}

// addRedeployment reads what a patch gives to a deployer: patches, which may then reach any file, a path or components.
func (x *Index) addRedeployment(p *Patch, body node) {
	if !p.target.takesDeployers() && !slices.Contains(deployers, body.Get("kind").Text()) {
		return
	}
	inner, r := &overlay{at: body.at(), open: true}, redirect{target: p.target}
	var read func(name string, value node)
	read = func(name string, value node) {
		switch {
		case name == "path" && value.Text() != "":
			r.path = value.Text()
		case name == "components" && value.Text() != "":
			r.components = append(r.components, value.Text())
		case name == "patchesStrategicMerge" && value.Kind() == jsontree.Object || value.Get("patch") != nil:
			x.addPatch(inner, value)
		case name != "metadata" && name != "postBuild" && name != "helm":
			for _, item := range value.items() {
				read(name, item)
			}
			for member := range value.Members() {
				read(member, value.member(member))
			}
		}
	}
	read("", body.get("spec"))
	for _, operation := range body.items() {
		if names := pathOf(operation.Get("path").Text()).Names(); len(names) > 0 && names[0].Name == "spec" {
			read(names[len(names)-1].Name, operation.get("value"))
		}
	}
	inner.assign(stage{})
	x.inRun = append(x.inRun, inner)
	if r.path != "" || r.components != nil {
		x.redirects = append(x.redirects, r)
	}
}

// addReplacedPaths notes the deployers whose paths come from an overlay's replacements, and so are not known.
func (x *Index) addReplacedPaths(o *overlay) {
	isPath := func(field fieldpath.Path) bool { return len(field) > 0 && field[len(field)-1].Name == "path" }
	for _, p := range o.patches {
		if p.form == aTarget && p.target.takesDeployers() && slices.ContainsFunc(p.Fields, isPath) {
			x.redirects = append(x.redirects, redirect{target: p.target, path: "${}"})
		}
	}
}

// followRedirects adds the folders that deployers build once they are patched.
func (x *Index) followRedirects() {
	for i := 0; i < len(x.redirects); i++ { // a folder's kustomization may add more
		r := x.redirects[i]
		for _, d := range x.deployers {
			isNamed := Matches(r.target.name, d.name) || strings.Contains(r.target.name, d.name) // with a prefix
			if Matches(r.target.kind, d.kind) && isNamed {
				x.deployAt(d, cmp.Or(r.path, d.path), xslices.Unique(slices.Concat(d.components, r.components)))
			}
		}
	}
}
