package manifest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

var repositories = flag.Int("overlays", 12, "how many random repositories of overlays to migrate")

// repository makes a base with overlays, and keeps only the patches that kustomize can build.
type repository struct {
	*rand.Rand
	t      *testing.T
	folder string
	// kustomizations are by their folders.
	kustomizations map[string]*jsontree.Node
	// comments counts those that it has written.
	comments int
}

func (r *repository) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r *repository) parse(text string) *jsontree.Node {
	json, err := yaml.YAMLToJSON([]byte(text))
	testkit.Must(r.t, err)
	value, err := jsontree.Parse(string(json))
	testkit.Must(r.t, err)
	return value
}

// text spells a value as YAML, with some comments.
func (r *repository) text(value *jsontree.Node) (text string) {
	block, err := yaml.JSONToYAML(value.Append(nil))
	testkit.Must(r.t, err)
	for line := range strings.Lines(string(block)) {
		if r.IntN(4) == 0 {
			r.comments++
			line = fmt.Sprintf("%s # note %d.\n", strings.TrimSuffix(line, "\n"), r.comments)
		}
		text += line
	}
	return text
}

// fields returns some of a DB's old ones. Each is in forProvider or in initProvider, apart from the zone.
func (r *repository) fields(block string, chance int) *jsontree.Node {
	values := []string{
		"region: " + r.pick("eu", "us"), "name: " + r.pick("shop", "cart"), "port: " + r.pick(`"80"`, `"443"`),
		"tier: " + r.pick("basic", "large"), "rules: " + r.pick("[{id: a}]", "[{id: a, note: x}, {id: b}]"),
		"disk: " + r.pick("[{type: hdd}]", "[{sizeGb: 5}]", "[{type: ssd, sizeGb: 9}]", "[]"),
	}
	if block == "initProvider" {
		values = []string{
			"zone: " + r.pick("a", "b"), "size: " + r.pick("1", "2"), "pool: " + r.pick("[{min: 1}]", "[{min: 2}]"),
			"cidrs: " + r.pick("[a]", "[b, c]"),
		}
	} else if r.IntN(12) == 0 {
		values = append(values, "zone: "+r.pick("a", "b"))
	}
	values = slices.DeleteFunc(values, func(string) bool { return r.IntN(100) >= chance })
	return r.parse("{" + strings.Join(values, ", ") + "}")
}

func (r *repository) object(name string, chance int) *jsontree.Node {
	object := r.parse("{apiVersion: demo.convgen.dev/v1beta1, kind: DB, metadata: {name: " + name + "}}")
	for _, block := range []string{"forProvider", "initProvider"} {
		if fields := r.fields(block, chance); fields.Len() > 0 || block == "forProvider" {
			object.Block("spec").Set(block, fields)
		}
	}
	return object
}

func (r *repository) selector() string {
	return r.pick("{kind: DB}", "{kind: DB, version: v1beta1}", "{name: one}",
		"{kind: DB, version: v1beta1, name: two}")
}

func (r *repository) mergePatch() *jsontree.Node {
	patch := r.object(r.pick("one", "two"), 25)
	spec := patch.Get("spec")
	switch r.IntN(8) {
	case 0:
		spec.Set("initProvider", jsontree.NewNull())
	case 1:
		spec.Block("initProvider").Set(r.pick("zone", "pool", "size"), jsontree.NewNull())
	case 2:
		spec.Block("forProvider").Set(r.pick("disk", "name"), jsontree.NewNull())
	case 3:
		spec.Block(r.pick("forProvider", "initProvider")).Set("$patch", jsontree.NewString("replace"))
	}
	return patch
}

// somePath returns a path in the spec of a random object, and its value.
func (r *repository) somePath(separator string, isScalar bool) (string, *jsontree.Node) {
	object := r.object("any", 90)
	var paths []fieldpath.Path
	fieldpath.Of("spec").Walk(object.Get("spec"), func(path fieldpath.Path, value *jsontree.Node) bool {
		if !isScalar || value.Kind() == jsontree.String {
			paths = append(paths, path)
		}
		return true
	})
	path := paths[r.IntN(len(paths))]
	return strings.NewReplacer(".", separator, "[", separator, "]", "").Replace(path.String()), path.In(object)
}

func (r *repository) jsonPatch() *jsontree.Node {
	patch := jsontree.NewArray()
	for range 1 + r.IntN(3) {
		path, value := r.somePath("/", false)
		operation := fmt.Sprintf("{op: %s, path: /%s, value: %s}",
			r.pick("add", "replace", "replace", "test"), path, value)
		switch r.IntN(10) {
		case 0, 1:
			operation = "{op: remove, path: /" + path + "}"
		case 2:
			texts := []string{"forProvider/name", "forProvider/region", "forProvider/disk/0/type", "initProvider/zone"}
			operation = fmt.Sprintf("{op: %s, from: /spec/%s, path: /spec/%s}",
				r.pick("copy", "move"), r.pick(texts...), r.pick(texts...))
		case 3:
			patch.Push(r.parse("{op: add, path: /spec/forProvider/disk, value: []}"))
			operation = "{op: add, path: /spec/forProvider/disk/-, value: {type: nvme}}"
		}
		patch.Push(r.parse(operation))
	}
	return patch
}

func (r *repository) replacement() *jsontree.Node {
	texts := []string{"forProvider.name", "forProvider.disk.0.type", "forProvider.disk.*.type",
		"initProvider.zone", "forProvider.rules.[id=a].id"}
	source := r.pick("{kind: ConfigMap, fieldPath: data.a}",
		"{kind: DB, version: v1beta1, name: one, fieldPath: 'spec."+r.pick(texts...)+"'}")
	return r.parse(fmt.Sprintf("{source: %s, targets: [{select: %s, fieldPaths: ['spec.%s']}]}",
		source, r.selector(), r.pick(texts...)))
}

// addEntry gives a kustomization one more patch or replacement.
func (r *repository) addEntry(folder string, number int) {
	list, entry, body := "patches", r.parse("{target: "+r.selector()+"}"), r.jsonPatch()
	switch r.IntN(7) {
	case 0:
		list, entry = "replacements", r.replacement()
	case 1:
		entry, body = jsontree.NewObject(), r.mergePatch()
	case 2:
		body = r.mergePatch()
	case 3:
		entry = r.parse("{target: {group: demo.convgen.dev, version: v1beta1}}") // it also selects a kind that stays
		body = r.parse(r.pick("[{op: add, path: /spec/managementPolicies, value: [Observe]}]",
			"{kind: Any, metadata: {name: any}, spec: {initProvider: {zone: b}}}"))
	}
	file := fmt.Sprintf("%s-%d.yaml", folder, number)
	shared, _ := filepath.Glob(filepath.Join(r.folder, "patches", "*"))
	switch how := r.IntN(5); {
	case list != "patches":
	case how == 0 && shared != nil && entry.Get("target").Get("group") == nil:
		entry.Set("path", jsontree.NewString("../patches/"+filepath.Base(r.pick(shared...))))
		file = ""
	case how < 3:
		testkit.Write(r.t, r.folder, "patches/"+file, r.text(body))
		entry.Set("path", jsontree.NewString("../patches/"+file))
	default:
		entry.Set("patch", jsontree.NewString(r.text(body)))
	}
	old := r.kustomizations[folder].Clone()
	r.kustomizations[folder].Set(list, jsontree.NewArray(append(old.Get(list).Slice(), entry)...))
	r.write(folder)
	if _, err := r.build(strings.Replace(folder, "component", "dev", 1)); err != nil {
		r.kustomizations[folder] = old
		r.write(folder)
		if file != "" {
			testkit.Must(r.t, os.RemoveAll(filepath.Join(r.folder, "patches", file)))
		}
	}
}

func (r *repository) write(folder string) {
	text, err := yaml.JSONToYAML(r.kustomizations[folder].Append(nil))
	testkit.Must(r.t, err)
	testkit.Write(r.t, r.folder, folder+"/kustomization.yaml", string(text))
}

var overlayFolders = []string{"base", "dev", "prod", "eu"}

func (r *repository) fill() {
	testkit.Write(r.t, r.folder, "base/all.yaml", r.text(r.object("one", 70))+"---\n"+r.text(r.object("two", 70))+
		"---\n{apiVersion: demo.convgen.dev/v1beta1, kind: Single, metadata: {name: single}, "+
		"spec: {forProvider: {}}}\n"+
		"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: site}, data: {a: b}}\n")
	r.kustomizations = map[string]*jsontree.Node{
		"base":      r.parse("resources: [all.yaml]"),
		"component": r.parse("{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: []}"),
		"dev":       r.parse("{resources: [../base], components: [../component]}"),
		"prod":      r.parse("{resources: [../base], namePrefix: " + r.pick("prod-", `""`) + "}"),
		"eu":        r.parse("{resources: [../prod]}"),
	}
	for folder := range r.kustomizations {
		r.write(folder)
	}
	for _, folder := range []string{"component", "dev", "prod", "eu"} {
		for i := range 1 + r.IntN(3) {
			r.addEntry(folder, i)
		}
	}
}

func (r *repository) build(folder string) (objects []*jsontree.Node, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join(r.folder, folder))
	if err != nil {
		return nil, err
	}
	for _, object := range built.Resources() {
		text, err := object.AsYAML()
		if err != nil {
			return nil, err
		}
		objects = append(objects, r.parse(string(text)))
	}
	return objects, nil
}

// migratedAlone is what migrate makes of kustomize's output.
func (r *repository) migratedAlone(catalog *migration.Catalog, object *jsontree.Node) *jsontree.Node {
	return r.parse(string(migrateText(r.t, catalog, object.String(), Options{AllowLoss: true}).After))
}

func TestRandomOverlaysBuildTheMigrationOfWhatTheyBuilt(t *testing.T) {
	catalog, whole, withPatches := demoCatalog(t), 0, 0
	for seed := range *repositories {
		r := &repository{Rand: rand.New(rand.NewPCG(uint64(seed), 16)), t: t, folder: t.TempDir()}
		r.fill()
		before := map[string][]*jsontree.Node{}
		for _, folder := range overlayFolders {
			objects, err := r.build(folder)
			testkit.Must(t, err)
			before[folder] = objects
		}
		options := Options{AllowLoss: seed%2 == 0}
		result, err := Migrate(catalog, []string{r.folder}, options)
		testkit.Must(t, err)
		all := printed(result)
		fail := func(format string, args ...any) {
			t.Helper()
			t.Fatalf("seed %d: %s\n%s", seed, fmt.Sprintf(format, args...), all)
		}
		testkit.Must(t, result.Write())
		isLeft := false
		for _, folder := range overlayFolders {
			after, err := r.build(folder)
			if err != nil || len(after) != len(before[folder]) {
				fail("%s builds %d objects: %v", folder, len(after), err)
			}
			for i, old := range before[folder] {
				want := old
				if !jsontree.Equal(old.Get("apiVersion"), after[i].Get("apiVersion")) {
					want = r.migratedAlone(catalog, old)
				} else if old.Get("kind").Text() == "DB" {
					isLeft = true
				}
				if path, differs := declaration.Difference(nil, want, after[i]); differs {
					fail("%s differs at %s:\n got %s\nwant %s", folder, path, after[i], want)
				}
			}
		}
		if isLeft != (result.Findings() > 0) {
			fail("an object is left: %v", isLeft)
		}
		var texts [2]string
		changed := 0
		for _, file := range result.Files {
			texts[0], texts[1] = texts[0]+string(file.Before), texts[1]+string(file.After)
			if file.Changes() {
				changed++
			}
		}
		for i := range r.comments {
			if comment := fmt.Sprintf("# note %d.", i+1); strings.Contains(texts[0], comment) &&
				!strings.Contains(texts[1], comment) {
				fail("%s is lost", comment)
			}
		}
		again, err := Migrate(catalog, []string{r.folder}, options)
		testkit.Must(t, err)
		if slices.ContainsFunc(again.Files, func(f File) bool { return f.Changes() }) ||
			!isLeft && again.Findings() > 0 {
			fail("a second run says:\n%s", printed(again))
		}
		if isLeft {
			t.Logf("seed %d: %v", seed, result.Files[0].Findings)
			continue
		}
		whole, withPatches = whole+1, withPatches+min(changed-1, 1)
	}
	t.Logf("of %d repositories, %d migrate whole, and %d of those with patches that change",
		*repositories, whole, withPatches)
	if withPatches*4 < *repositories*3 {
		t.Error("too few are rewritten")
	}
}
