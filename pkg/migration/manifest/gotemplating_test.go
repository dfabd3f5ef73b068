package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Lists become blocks, also inside each other and inside a list that stays, a block becomes a list, and two fields
// get other names.
const (
	oldCluster = `{id: str, name: str, net: [{port: num, dns: [{host: str}]}], rules: [{to: [{host: str}]}],` +
		` log: {level: str}, old: [{size: num}]}`
	newCluster = `{id: str, title: str, net: {port: num, dns: {host: str}}, rules: [{to: {host: str}}],` +
		` log: [{level: str}], new: {size: num}}`
	clusterConfig = `kinds:
- {kind: Cluster.demo.convgen.dev, from: v1beta1, to: v1beta2,
   rules: [{move: {from: name, to: title}}, {move: {from: old, to: new}}]}
`
)

var (
	clusterReads = []string{
		"id", "name", "net[0].port", "net[0].dns[0].host", "net[0].dns", "rules[0].to[0].host", "log.level", "log",
		"old[0].size",
	}
	clusterStates = []string{
		`{"id":"a","name":"b","net":[{"port":12345678,"dns":[{"host":"c"}]}],"log":{"level":"d"},"old":[{"size":0}],` +
			`"rules":[{"to":[{"host":"e"}]},{"to":[{"host":"f"}]}]}`,
		`{"name":"","net":[{"port":1}],"rules":[{}]}`,
		`{"id":"a"}`,
	}
)

// templateMaker writes reads in all the ways that convgen follows.
type templateMaker struct {
	*rand.Rand
	defines []string
	count   int
}

func (m *templateMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// read returns actions that print what an operand has at a path.
func (m *templateMaker) read(from string, path fieldpath.Path) string {
	if len(path) == 0 {
		return "{{ " + m.pick("toJson "+from, from+" | toJson") + " }}"
	}
	m.count++
	variable, name := fmt.Sprintf("$v%d", m.count), fmt.Sprintf(`"t%d"`, m.count)
	switch m.IntN(14) {
	case 0:
		return "{{ " + variable + " := " + from + " }}" + m.read(variable, path)
	case 1:
		return "{{ " + variable + " := dict }}{{ if true }}{{ " + variable + " = " + from + " }}{{ end }}" +
			m.read(variable, path)
	case 2:
		return "{{ with " + from + " }}" + m.read(".", path) + "{{ else }}none{{ end }}"
	case 3:
		m.defines = append(m.defines, "{{- define "+name+" }}"+m.read(m.pick(".it", "$.it"), path)+"{{ end }}\n")
		return "{{ " + m.pick("include ", "template ") + name + ` (dict "it" ` + from + ") }}"
	case 4:
		return m.read("("+from+" | default "+map[bool]string{true: "list", false: "dict"}[path[0].IsItem()]+")", path)
	case 5:
		return "{{ " + variable + ` := dict }}{{ $_ := set ` + variable + ` "it" ` + from + " }}" +
			m.read(variable+".it", path)
	case 6:
		keys, count := "", 1+m.IntN(len(path))
		for _, segment := range path[:count] {
			keys += m.pick(" ", "  ", "\n") +
				map[bool]string{true: "0", false: `"` + segment.Name + `"`}[segment.IsItem()]
		}
		return m.read("(index "+from+keys+")", path[count:])
	}
	return m.step(from, path, variable)
}

func (m *templateMaker) step(from string, path fieldpath.Path, variable string) string {
	key, rest := `"`+path[0].Name+`"`, path[1:]
	switch isRenamed := path[0].Name == "name" || path[0].Name == "old"; {
	case path[0].IsItem() && m.IntN(2) == 0:
		return "{{ range $i, " + variable + " := " + from + " }}{{ $i }}" +
			m.read(m.pick(".", variable), rest) + "{{ end }}"
	case path[0].IsItem():
		return "{{ len " + from + " }}" +
			m.read(m.pick("(first "+from+")", "( "+from+" | last )", "(index "+from+" 0)"), rest)
	case isRenamed || m.IntN(2) == 0:
		return m.read(strings.TrimSuffix(from, ".")+"."+path[0].Name, rest)
	}
	return m.read(m.pick("(get "+from+" "+key+")", "(dig "+key+" nil "+from+")", "("+from+" | dig "+key+` "")`,
		"("+key+" | index "+from+")"), rest)
}

func (m *templateMaker) template() string {
	text := "{{- $spec := .observed.composite.resource.spec }}\napiVersion: demo.convgen.dev/v1beta1\nkind: Cluster\n" +
		"metadata:\n  annotations:\n    {{ setResourceNameAnnotation " + m.pick(`"c"`, "$spec.id") + " }}" +
		"\nspec:\n  forProvider:\n    id: {{ $spec.id }}\n" +
		m.pick("", "    name: {{ $spec.id }}\n", "    log:\n      level: {{ $spec.id }}\n") +
		m.pick("", "    net: {{ $spec.net | toJson }}\n",
			"    {{- if $spec.net }}\n    net:\n    - port: 1\n    {{- end }}\n",
			"    net:\n      {{- range $spec.net }}\n      - port: {{ .port }}\n"+
				"        dns: [{host: a}]\n      {{- end }}\n") +
		"---\napiVersion: example.org/v1\nkind: XShop\nstatus:\n"
	for i := range 1 + m.IntN(2) {
		path, _ := fieldpath.Parse("status.atProvider." + m.pick(clusterReads...))
		from := `(getComposedResource $ "c")`
		if m.IntN(2) == 0 {
			from, path = "$", fieldpath.Of("observed", "resources", "c", "resource").With(path...)
		}
		text += fmt.Sprintf("  f%d: |\n    is %s\n", i, m.read(from, path))
	}
	return strings.Join(m.defines, "") + text
}

// renderStep shares no code with the proof. It returns nil if the template fails.
func renderStep(t *testing.T, text string, observed *jsontree.Node) []*jsontree.Node {
	t.Helper()
	var request map[string]any
	testkit.Must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(`{"observed":{"composite":{"resource":{"spec":`+
		`{"id":"c","net":[{"port":2,"dns":[{"host":"x"}]}]}}},`+
		`"resources":{"c":{"resource":`+observed.String()+`}}}}`), &request))
	parsed := template.New("").Funcs(sprig.TxtFuncMap())
	run := func(name string, data any) (string, error) {
		var out strings.Builder
		err := parsed.ExecuteTemplate(&out, name, data)
		return out.String(), err
	}
	template.Must(parsed.Funcs(template.FuncMap{
		"include": run,
		"setResourceNameAnnotation": func(name string) string {
			return "gotemplating.fn.crossplane.io/composition-resource-name: " + name
		},
		"getComposedResource": func(request map[string]any, name string) (value any) {
			value = request
			for _, key := range []string{"observed", "resources", name, "resource"} {
				value = value.(map[string]any)[key]
			}
			return value
		},
	}).Parse(text))
	out, err := run("", request)
	if err != nil {
		return nil
	}
	documents, err := document.Parse("", []byte(out))
	testkit.Must(t, err)
	return []*jsontree.Node{documents[0].Value(), documents[1].Value()}
}

// A rewritten template must also fail where the old one did, since that may be what keeps it from composing too early.
func TestRandomGoTemplatesRenderTheSame(t *testing.T) {
	catalog := open(t, clusterConfig, testkit.CRD(t, "Cluster", outline(oldCluster, "{}"), outline(newCluster, "{}")))
	r, rendered := newRun(catalog, Options{}, nil), 0
	converted := func(object *jsontree.Node) *jsontree.Node {
		next, err := r.asObserved(object.Clone())
		testkit.Must(t, err)
		return next
	}
	const count = 120
	for seed := range uint64(count) {
		old := (&templateMaker{Rand: rand.New(rand.NewPCG(seed, 0))}).template()
		file := migrateText(t, catalog, `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
spec:
  pipeline:
  - input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      source: Inline
      inline:
        template: |
          `+strings.ReplaceAll(strings.TrimSpace(old), "\n", "\n          ")+"\n", Options{})
		if again := migrateText(t, catalog, string(file.After), Options{}); !file.Changes() || again.Changes() ||
			len(file.Findings)+len(again.Findings)+len(again.Warnings) > 0 {
			t.Fatalf("seed %d: %v, and then %v %v\n%s\n%s",
				seed, file.Findings, again.Findings, again.Warnings, old, file.Diff())
		}
		documents, err := document.Parse("", file.After)
		testkit.Must(t, err)
		next := pipelinePath.Item(0).In(documents[0].Value()).Get("input").Get("inline").Get("template").Text()
		for _, state := range clusterStates {
			observed, err := jsontree.Parse(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Cluster",` +
				`"status":{"atProvider":` + state + `}}`)
			testkit.Must(t, err)
			want := renderStep(t, old, observed)
			if want != nil {
				want[0], rendered = converted(want[0]), rendered+1
			}
			for _, form := range []*jsontree.Node{observed, converted(observed)} {
				got := jsontree.NewArray(renderStep(t, next, form)...)
				if path, differs := declaration.Difference(nil, jsontree.NewArray(want...), got); differs {
					t.Fatalf("seed %d: with %s, %s differs: %s, not %s\n%s", seed, form, path, got, want, file.Diff())
				}
			}
		}
	}
	if rendered < count {
		t.Errorf("only %d renderings succeed", rendered)
	}
}

func TestAFolderOfGoTemplatesChangesAsOne(t *testing.T) {
	catalog, dir := demoCatalog(t), t.TempDir()
	db := testkit.Write(t, dir, "db.yaml", "\ufeffapiVersion: demo.convgen.dev/v1beta1\r\nkind: DB\r\nmetadata:\r\n"+
		"  annotations:\r\n    {{ setResourceNameAnnotation \"db\" }}\r\n"+
		"spec:\r\n  forProvider:\r\n    disk:\r\n    - type: a")
	testkit.Write(t, dir, "status.yaml",
		"kind: XShop\nstatus: {{ len .observed.resources.db.resource.status.atProvider.disk }}\n")

	result, err := Migrate(catalog, []string{db}, Options{})
	testkit.Must(t, err)
	if got := printed(result); result.Files[0].Changes() || !strings.Contains(got, "status.yaml must change with it") {
		t.Errorf("with one file named:\n%s", got)
	}

	result, err = Migrate(catalog, []string{dir}, Options{})
	testkit.Must(t, err)
	want := strings.NewReplacer("v1beta1", "v1beta2", "- type", "  type").Replace(testkit.Read(t, db))
	if string(result.Files[0].After) != want || !result.Files[1].Changes() {
		t.Errorf("with the folder named:\n%s", printed(result))
	}
}
