package manifest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// patchTarget has the patterns of the objects that a patch may change. An empty one matches all.
type patchTarget struct{ file, group, kind, name string }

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
			case o.untouchable && strings.Contains(o.value.String(), `"$patch":`):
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

// valuesOf ignores the error: a broken file is reported if it is among the run's.
func valuesOf(documents []document.Document, _ error) (values []*jsontree.Node) {
	for _, d := range documents {
		value, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		values = append(values, value)
	}
	return values
}

func (t *patchTargets) addAll(file string, root *jsontree.Node) {
	t.renames = t.renames || cmp.Or(root.Get("namePrefix"), root.Get("nameSuffix")) != nil
	for _, list := range patchLists {
		for _, patch := range root.Get(list).Items() {
			t.add(file, patch)
		}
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
	if path := cmp.Or(patch.Get("path").Text(), patch.Text()); path != "" {
		values = append(values, valuesOf(document.Load(filepath.Join(filepath.Dir(file), path)))...)
	}
	for _, value := range values {
		t.addNamed(file, value)
	}
}

// addSelected leaves labels aside, since an overlay may add any.
func (t *patchTargets) addSelected(file string, target *jsontree.Node) {
	t.all = append(t.all, patchTarget{file, target.Get("group").Text(), target.Get("kind").Text(), target.Get("name").Text()})
}

func (t *patchTargets) addNamed(file string, patch *jsontree.Node) {
	if key := keyOf(patch); key.kind != "" {
		t.all = append(t.all, patchTarget{file, key.group, key.kind, key.name})
	}
}

// fileFor returns a file with a patch that may change an object, or "".
func (t *patchTargets) fileFor(object *jsontree.Node) string {
	key := keyOf(object)
	for _, p := range t.all {
		if mayMatch(p.kind, key.kind) && mayMatch(p.group, key.group) && (mayMatch(p.name, key.name) || t.renames && (strings.Contains(p.name, key.name) || strings.ContainsAny(p.name, "*+?[(|"))) {
			return p.file
		}
	}
	return ""
}

func mayMatch(pattern, text string) bool {
	if pattern == "" || pattern == text || regexp.QuoteMeta(pattern) == pattern {
		return pattern == "" || pattern == text
	}
	matches, err := regexp.MatchString("^(?:"+pattern+")$", text)
	return matches || err != nil
}
