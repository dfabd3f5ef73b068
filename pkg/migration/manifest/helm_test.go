package manifest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func needHelm(t *testing.T) string {
	t.Helper()
	helm, err := exec.LookPath("helm")
	if err != nil {
		t.Skip("helm is the judge, and is not on the PATH")
	}
	return helm
}

// The rewrite is made without helm, so that no proof can hide a wrong one, and with no sight of the values.
func TestRandomChartsRenderTheConversionOfWhatTheyDid(t *testing.T) {
	helm, dir := needHelm(t), t.TempDir()
	const (
		oldFor = `{a: str, b: num, zone: str, name: str, tier: str, tags: {'*': str}, ` +
			`many: [{id: str, one: [{x: num}]}], ` +
			`disk: [{type: str, size: num, key: [{id: str}]}], pool: {min: num, max: num}, word: [str]}`
		newFor = `{a: str, b: num, zone: str, title: str, tier: str, tags: {'*': str}, ` +
			`many: [{id: str, one: {x: num}}], ` +
			`disk: {type: str, size: num, key: {id: str}}, pool: [{min: num, max: num}], word: str}`
		oldInit = `{a: str, zone: str, tags: {'*': str}, disk: [{type: str, size: num}]}`
		newInit = `{a: str, disk: {size: num}}`
	)
	catalog := open(t, `kinds: [{kind: DB.demo.convgen.dev, from: v1beta1, to: v1beta2, `+
		`rules: [{move: {from: name, to: title}}]}]`,
		testkit.CRD(t, "DB", outline(oldFor, oldInit), outline(newFor, newInit)))
	r := newRun(catalog, Options{}, nil)
	k, err := r.kinds.Find("DB.demo.convgen.dev")
	testkit.Must(t, err)

	g := &chartMaker{Rand: rand.New(rand.NewPCG(*chartSeed, 1)), values: map[string]*schema.Node{}}
	testkit.Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: random, version: 1.0.0}")
	texts := map[string]string{}
	for i := range *charts {
		name := fmt.Sprintf("t%d", i)
		texts[name] = g.template(name, k.Schemas["v1beta1"].Field("spec"))
		testkit.Write(t, dir, "templates/"+name+".yaml", texts[name])
	}
	var sets []string
	for i := range 6 {
		sets = append(sets, testkit.Write(t, t.TempDir(), "values.json", g.valuesFile(i)))
	}
	render := func(values string) map[string]*jsontree.Node {
		out, err := exec.Command(helm, "template", dir, "--values", values).CombinedOutput()
		if err != nil {
			name := strings.TrimSuffix(filepath.Base(firstTemplate.FindString(string(out))), ".yaml")
			t.Fatalf("%s\n%s", out, testkit.Read(t, dir, "templates", name+".yaml"))
		}
		documents, err := document.Parse("helm", out)
		testkit.Must(t, err)
		byName := map[string]*jsontree.Node{}
		for _, d := range documents {
			byName[keyOf(d.Value()).name] = d.Value()
		}
		return byName
	}
	var before []map[string]*jsontree.Node
	for _, values := range sets {
		before = append(before, render(values))
	}

	t.Setenv("PATH", "")
	result, err := Migrate(catalog, []string{dir}, Options{})
	testkit.Must(t, err)
	testkit.Must(t, result.Write())
	for _, f := range result.Files {
		for _, comment := range commentText.FindAllString(string(f.Before), -1) {
			if !strings.Contains(string(f.After), comment) {
				t.Fatalf("%q is lost:\n%s", comment, f.Diff())
			}
		}
		if f.Findings != nil && testing.Verbose() {
			t.Log(f.Findings)
		}
		if strings.Contains(string(f.After), "/v1beta1") && f.Findings == nil {
			t.Fatalf("no finding for:\n%s", f.After)
		}
	}
	if result.unproven < *charts*7/10 {
		t.Errorf("only %d of %d are rewritten", result.unproven, *charts)
	}
	for i, values := range sets {
		after := render(values)
		for name, old := range before[i] {
			want := old
			if resource.TypeOf(after[name]).Version != "v1beta1" {
				want, err = k.Convert(old, "v1beta2")
				testkit.Must(t, err)
				stripAnnotations(want, old)
			}
			if path, differs := declaration.Difference(nil, want, after[name]); differs {
				t.Fatalf("%s differs:\nold  %s\nwant %s\ngot  %s\nbefore:\n%s\nafter:\n%s",
					path, old, want, after[name], texts[name], testkit.Read(t, dir, "templates", name+".yaml"))
			}
		}
	}
	again, err := Migrate(catalog, []string{dir}, Options{})
	testkit.Must(t, err)
	if at := slices.IndexFunc(again.Files, func(f File) bool { return f.Changes() }); at >= 0 {
		t.Errorf("a second run changes:\n%s", again.Files[at].Diff())
	}
	if again.Findings() != result.Findings() {
		t.Errorf("a second run has %d findings, and the first %d", again.Findings(), result.Findings())
	}
}

func TestHelmProvesTheFormsThatAreRewrittenWithoutIt(t *testing.T) {
	needHelm(t)
	archive, err := txtar.ParseFile(testkit.Path("pkg", "migration", "manifest", "testdata", "helm-forms.txtar"))
	testkit.Must(t, err)
	dir := t.TempDir()
	for _, file := range archive.Files[:len(archive.Files)-1] {
		testkit.Write(t, dir, file.Name, string(file.Data))
	}
	result, err := Migrate(demoCatalog(t), []string{dir}, Options{})
	testkit.Must(t, err)
	if result.Findings() > 0 || result.unproven > 0 || result.proven == 0 {
		t.Error(printed(result))
	}
}

// Edit refuses a rewrite that does not parse, so such a refusal is a fault of the editor's.
func FuzzTemplate(f *testing.F) {
	names, _ := filepath.Glob(testkit.Path("pkg", "migration", "manifest", "testdata", "helm*.txtar"))
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		testkit.Must(f, err)
		for _, file := range archive.Files {
			for text := range strings.SplitSeq(string(file.Data), "---\n") {
				if strings.Contains(file.Name, "templates/") {
					f.Add(text, uint8(0), uint8(0))
				}
			}
		}
	}
	m := migrator{newRun(demoCatalog(f), Options{}, nil), "template"}
	f.Fuzz(func(t *testing.T, text string, from, to uint8) {
		lines := strings.SplitAfter(text, "\n") // a line that moves makes odder templates than a byte that changes
		i, j := int(from)%len(lines), int(to)%len(lines)
		lines[i], lines[j] = lines[j], lines[i]
		template, err := gotemplate.Read(strings.Join(lines, ""), gotemplate.Options{})
		if err != nil {
			return
		}
		var plans []*declaration.Plan
		for _, root := range template.Declarations() {
			plan, err := declaration.NewPlan(root, m)
			testkit.Must(t, err)
			plans = append(plans, plan)
		}
		template.Edit(plans)
		for _, plan := range plans {
			if plan.Listings("", 0); strings.Contains(fmt.Sprint(plan.Found), "would not parse") {
				t.Fatalf("%v\n%s", plan.Found, strings.Join(lines, ""))
			}
		}
	})
}

func TestAChartWithoutHelmIsRewrittenAndSaidToBeUnproven(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	testkit.Write(t, dir, "templates/db.yaml", "\ufeffapiVersion: demo.convgen.dev/v1beta1\r\nkind: Same\r\nspec:\r\n"+
		"  forProvider:\r\n    zone: {{ .Values.zone }}")
	t.Setenv("PATH", "")
	result, err := Migrate(demoCatalog(t), []string{dir}, Options{})
	testkit.Must(t, err)
	f := result.Files[1]
	if want := strings.Replace(string(f.Before), "v1beta1", "v1beta2", 1); string(f.After) != want {
		t.Errorf("got %q, want %q", f.After, want)
	}
	testkit.Contains(t, fmt.Sprint(f.Warnings), "is not proven: helm is not on the PATH")
	testkit.Contains(t, result.Summary(), "0 resources proven by rendering, 1 unproven")
}

func TestValuesFromAFlagCanRefuseARewrite(t *testing.T) {
	needHelm(t)
	dir := t.TempDir()
	testkit.Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	testkit.Write(t, dir, "templates/db.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: DB\nmetadata: {name: a}\n"+
		"spec:\n  forProvider:\n    disk: {{ toJson .Values.disks }}\n")
	values := testkit.Write(t, t.TempDir(), `two, "odd".yaml`, "disks: [{type: a}, {type: b}]")
	result, err := Migrate(demoCatalog(t), []string{dir}, Options{Values: []string{values}})
	testkit.Must(t, err)
	if f := result.Files[1]; f.Changes() {
		t.Errorf("it changes:\n%s", f.Diff())
	}
	testkit.Contains(t, fmt.Sprint(result.Files[1].Findings), `with two, "odd".yaml, v1beta2 holds only the first item`)

	testkit.Must(t, os.Remove(values))
	if _, err := Migrate(demoCatalog(t), []string{dir}, Options{Values: []string{values}}); err == nil {
		t.Error("a values file that is missing is no error")
	}
}
