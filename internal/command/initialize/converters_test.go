package initialize

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
)

const convertedAPIs = `package cluster

import (
	"encoding/json"

	"github.com/crossplane/upjet/v2/pkg/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type Unused struct{ resource.Terraformed }

type Thing[Version any] struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata"'
	Spec              struct {
		ForProvider struct {
			Name  *string 'json:"name,omitempty"'
			Title *string 'json:"title,omitempty"'
		} 'json:"forProvider"'
	} 'json:"spec"'
	Unused 'json:"-"'
}

func (t *Thing[_]) GetTerraformResourceType() string { return t.Kind }

func (t *Thing[Version]) DeepCopyObject() runtime.Object {
	copied := new(Thing[Version])
	text, _ := json.Marshal(t)
	_ = json.Unmarshal(text, copied)
	return copied
}

func AddToScheme(s *runtime.Scheme) error {
	for _, kind := range []string{"Plain", "Picky"} {
		name := schema.GroupKind{Group: "demo.convgen.dev", Kind: kind}
		s.AddKnownTypeWithName(name.WithVersion("v1beta1"), &Thing[int]{})
		s.AddKnownTypeWithName(name.WithVersion("v1beta2"), &Thing[bool]{})
	}
	return nil
}
`

const convertedConfigs = `package main

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/config/conversion"

	apis "example.org/provider/apis/cluster"
)

func main() { panic("this would list the immutable fields") }

func picky(_, result resource.Managed) error {
	if fields := &result.(*apis.Thing[bool]).Spec.ForProvider; fields.Title != nil && *fields.Title == "rare" {
		fields.Title = nil
	}
	return nil
}

func configs(context.Context) (cluster, namespaced *ujconfig.Provider, err error) {
	cluster = &ujconfig.Provider{RootGroup: "convgen.dev", Resources: map[string]*ujconfig.Resource{}}
	for _, kind := range []string{"Plain", "Picky"} {
		r := ujconfig.DefaultResource("demo_thing", nil, nil, nil)
		r.Kind, r.ShortGroup, r.Version, cluster.Resources[kind] = kind, "demo", "v1beta2", r
		r.Conversions = append(r.Conversions,
			conversion.NewFieldRenameConversion("v1beta1", "spec.forProvider.name", "v1beta2", "spec.forProvider.title"),
			conversion.NewFieldRenameConversion("v1beta2", "spec.forProvider.title", "v1beta1", "spec.forProvider.name"))
	}
	r := cluster.Resources["Picky"]
	r.Conversions = append(r.Conversions, conversion.NewCustomConverter("v1beta1", "v1beta2", picky))
	return cluster, nil, nil
}
`

// adoptionWith makes a provider the working folder, and finds its converters.
func adoptionWith(t *testing.T, main string, versions ...string) *Adoption {
	t.Helper()
	dir := testkit.Module(t)
	testkit.Write(t, dir, "apis/cluster/zz_register.go", strings.ReplaceAll(convertedAPIs, "'", "`"))
	testkit.Write(t, dir, immutableFolder+"/main.go", main)
	for _, kind := range []string{"Plain", "Picky"} {
		testkit.Write(t, dir, "package/crds/"+kind+".yaml", testkit.CRD(t, kind, versions...))
	}
	t.Chdir(dir)
	t.Setenv("GOWORK", "off")
	m, err := readModule()
	testkit.Must(t, err)
	p := &provider{module: m, packages: map[string]*goPackage{}}
	p.findConverters(&pipeline{crds: "package/crds"})
	return &Adoption{Findings: p.found, converters: p.converters}
}

var renamedVersions = []string{"{for: {name: str}}", "{for: {title: str}}"}

func TestConvertersBecomeRulesOrFindings(t *testing.T) {
	adoption := adoptionWith(t, convertedConfigs, renamedVersions...)
	before := testkit.Snapshot(t, ".")
	var log strings.Builder
	found, err := adoption.RestateConverters(t.Context(), &log)
	if err != nil {
		t.Fatal(err, &log)
	}
	finding.WriteText(&log, finding.Warning, found)
	testkit.Contains(t, log.String(), "In 1 of 2 kinds", "  Plain.demo.convgen.dev v1beta1, v1beta2 (3 converters, ",
		"cmd/immutable/main.go:15: Picky.demo.convgen.dev custom converter: it does more than copy fields",
		"(cmd/immutable/main.go:16)", "cmd/immutable/main.go:28: Picky.demo.convgen.dev NewFieldRenameConversion: it stays",
		"Picky.yaml:1: Picky.demo.convgen.dev NewIdentityConversionExpandPaths: it stays")
	before[config.DefaultFile] = `kinds:
  - kind: Picky.demo.convgen.dev
    from: v1beta1
    to: v1beta2
    rules:
      - hook: upjetConverters
  - kind: Plain.demo.convgen.dev
    from: v1beta1
    to: v1beta2
    rules:
      - move: {from: name, to: title}
`
	if after := testkit.Snapshot(t, "."); !maps.Equal(before, after) {
		t.Errorf("%d files became %d, and the config is\n%s", len(before), len(after), after[config.DefaultFile])
	}
}

func TestOnlyConvertersBetweenVersionsCostABuild(t *testing.T) {
	t.Run("no converters", func(t *testing.T) {
		if a := adoptionWith(t, "package main\n", renamedVersions...); a.HasConverters() || a.Findings != nil {
			t.Errorf("the adoption is %+v", a)
		}
	})
	t.Run("one version", func(t *testing.T) {
		if a := adoptionWith(t, convertedConfigs, renamedVersions[0]); a.HasConverters() || a.Findings != nil {
			t.Errorf("the adoption is %+v", a)
		}
	})
	t.Run("no function configs", func(t *testing.T) {
		a := adoptionWith(t, strings.Replace(convertedConfigs, "func configs", "func other", 1), renamedVersions...)
		if a.HasConverters() || len(a.Findings) != 1 || a.Findings[0].Code != finding.ConverterKept {
			t.Errorf("the adoption is %+v", a)
		}
	})
}

func TestRulesJoinAConfigAsItWasSaved(t *testing.T) {
	// The order of a map's rows counts.
	const entry = `{"kind":"A.b","from":"v1","to":"v2","rules":[{"map":{"path":"on","values":{"true":"true","1":"true","T":"a: \"b\" #c"}}}]}`
	const other = "kinds:\n  # why\n  - {kind: B.b, from: v1, to: v2, rules: [drop: a]}\n"
	for text, kept := range map[string]string{
		"": "", "# why": "# why\n", "kinds: []\n": "", "typed: []\n": "typed: []\n", "---\n# why\n": "# why\n",
		other: other, "\ufeff" + other: "\ufeff" + other, `{"typed": ["*"]}`: `"typed"`,
		strings.ReplaceAll(other, "\n", "\r\n"): "rules: [drop: a]}\r\n  - kind: A.b\r\n",
	} {
		file := testkit.Write(t, t.TempDir(), config.DefaultFile, text)
		if err := addRules(file, []verdict.Verdict{{Entries: []json.RawMessage{[]byte(entry)}}}); err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		testkit.Contains(t, testkit.Read(t, file), kept)
		loaded, err := config.Load(file)
		testkit.Must(t, err)
		if got := testkit.JSON(t, loaded.Kinds[len(loaded.Kinds)-1]); got != entry {
			t.Errorf("%q gains %s", text, got)
		}
	}
	const expression = `{"kind":"A.b","from":"v1","to":"v2","rules":[{"cel":{"path":"a","up":"self \u003e 0"}}]}`
	testkit.Contains(t, inBlock([]json.RawMessage{[]byte(expression)}, "", "\n"), `- cel: {path: a, up: "self > 0"}`)
	file := t.TempDir() + "/" + config.DefaultFile
	testkit.Must(t, addRules(file, []verdict.Verdict{{}}))
	if _, err := os.Stat(file); err == nil {
		t.Error("there is a config without entries")
	}
}
