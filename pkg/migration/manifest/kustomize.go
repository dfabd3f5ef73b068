package manifest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func patchesIn(kustomization *jsontree.Node) []*jsontree.Node {
	lists := []string{"patches", "patchesStrategicMerge", "patchesJson6902"}
	return xslices.FlatMap(lists, func(list string) []*jsontree.Node { return kustomization.Get(list).Slice() })
}

func pathOf(patch *jsontree.Node) string { return cmp.Or(patch.Get("path").Text(), patch.Text()) }

// kustomizePatches returns the identities of the files that are patches. One
// looks like a manifest, so only a kustomization beside or above it can tell.
func kustomizePatches(sources []*source) map[string]bool {
	patches := map[string]bool{}
	for _, path := range kustomizationsOf(sources) {
		for _, root := range valuesOf(document.Load(path)) {
			for _, patch := range patchesIn(root) {
				patches[identity(filepath.Join(filepath.Dir(path), pathOf(patch)))] = true
			}
		}
	}
	return patches
}

// kustomizationsOf returns the paths that one beside or above a file may have.
func kustomizationsOf(sources []*source) (paths []string) {
	searched := map[string]bool{}
	for _, s := range sources {
		if s.copyPaths == nil {
			continue // standard input
		}
		for folder := filepath.Dir(identity(s.Path)); !searched[folder]; folder = filepath.Dir(folder) {
			searched[folder] = true
			for _, name := range kustomizationNames {
				paths = append(paths, filepath.Join(folder, name))
			}
			if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
				break
			}
		}
	}
	return paths
}

// patchTarget has the patterns of the objects that a patch may change. An empty one matches all.
type patchTarget struct {
	objectKey
	file string
}

// patchTargets are those of a run. renames says that an overlay may know an object by a longer name.
type patchTargets struct {
	all     []patchTarget
	renames bool
}

func patchTargetsOf(sources []*source) *patchTargets {
	t := &patchTargets{}
	for _, path := range kustomizationsOf(sources) {
		for _, root := range valuesOf(document.Load(path)) {
			t.addAll(path, root)
		}
	}
	for _, s := range sources {
		for _, o := range s.objects {
			spec := o.value.Get("spec")
			switch kind := o.value.Get("kind").Text(); {
			case o.readOnly && strings.Contains(o.value.String(), `"$patch":`):
				t.addNamed(s.Path, o.value)
			case kind == "Kustomization": // Flux's
				t.addAll(s.Path, spec)
			case kind == "Application": // Argo CD's
				t.addApplication(s.Path, spec)
			case kind == "ApplicationSet":
				t.addApplication(s.Path, spec.Get("template").Get("spec"))
			case strings.HasPrefix(kind, "Patch") && strings.HasSuffix(kind, "Transformer"):
				t.add(s.Path, o.value)
			}
		}
	}
	return t
}

// valuesOf ignores the error: most folders have no kustomization, and a broken file is reported if it is the run's.
func valuesOf(documents []document.Document, _ error) []*jsontree.Node {
	return xslices.Map(documents, document.Document.Value)
}

func (t *patchTargets) addAll(file string, root *jsontree.Node) {
	t.renames = t.renames || cmp.Or(root.Get("namePrefix"), root.Get("nameSuffix")) != nil
	for _, patch := range patchesIn(root) {
		t.add(file, patch)
	}
	t.addReplacements(file, root.Get("replacements"))
	for _, replacement := range root.Get("replacements").Items() {
		if path := replacement.Get("path").Text(); path != "" {
			for _, value := range valuesOf(document.Load(filepath.Join(filepath.Dir(file), path))) {
				t.addReplacements(file, value)
			}
		}
	}
}

func (t *patchTargets) addApplication(file string, spec *jsontree.Node) {
	t.addAll(file, spec.Get("source").Get("kustomize"))
	for _, source := range spec.Get("sources").Items() {
		t.addAll(file, source.Get("kustomize"))
	}
}

// addReplacements takes one, or a list.
func (t *patchTargets) addReplacements(file string, value *jsontree.Node) {
	for _, item := range value.Items() {
		t.addReplacements(file, item)
	}
	for _, target := range value.Get("targets").Items() {
		t.addSelected(file, target.Get("select"))
	}
}

func (t *patchTargets) add(file string, patch *jsontree.Node) {
	if target := patch.Get("target"); target != nil {
		t.addSelected(file, target)
		return
	}
	values := valuesOf(document.Parse(file, []byte(cmp.Or(patch.Get("patch").Text(), patch.Text()))))
	if path := pathOf(patch); path != "" {
		values = append(values, valuesOf(document.Load(filepath.Join(filepath.Dir(file), path)))...)
	}
	for _, value := range values {
		t.addNamed(file, value)
	}
}

// addSelected leaves labels aside, since an overlay may add any.
func (t *patchTargets) addSelected(file string, target *jsontree.Node) {
	key := objectKey{target.Get("group").Text(), target.Get("kind").Text(), target.Get("name").Text()}
	t.all = append(t.all, patchTarget{key, file})
}

func (t *patchTargets) addNamed(file string, patch *jsontree.Node) {
	if key := keyOf(patch); key.kind != "" {
		t.all = append(t.all, patchTarget{key, file})
	}
}

func (t *patchTargets) mark(sources []*source) {
	for _, s := range sources {
		for _, o := range s.objects {
			o.patched = t.fileFor(o.value) != ""
		}
	}
}

// fileFor returns a file with a patch that may change an object, or "".
func (t *patchTargets) fileFor(object *jsontree.Node) string {
	key := keyOf(object)
	for _, p := range t.all {
		renamed := t.renames && (strings.Contains(p.name, key.name) || strings.ContainsAny(p.name, "*+?[(|"))
		if mayMatch(p.kind, key.kind) && mayMatch(p.group, key.group) && (renamed || mayMatch(p.name, key.name)) {
			return p.file
		}
	}
	return ""
}

func mayMatch(pattern, text string) bool {
	if pattern == text || regexp.QuoteMeta(pattern) == pattern {
		return pattern == "" || pattern == text
	}
	matches, err := regexp.MatchString("^(?:"+pattern+")$", text)
	return matches || err != nil
}
