package main

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/convgen/convgen/internal/testkit"
)

const widgetYAML = `apiVersion: demo.convgen.dev/v1beta1
kind: Widget
metadata:
  name: w
spec:
  initProvider:
    size: 9007199254740993
`

var convertWidgets = []string{"convert", "--crds", widgetCRD, "--to", "v1beta2", "-o", "json", "-"}

// asPeopleSaveIt returns a YAML file in the other forms that mean the same.
func asPeopleSaveIt(t *testing.T, clean string) map[string]string {
	t.Helper()
	asJSON := testkit.JSON(t, testkit.Decode(t, clean))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	testkit.Must(t, err)
	return map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":             "\ufeff" + clean,
		"UTF-16":          utf16,
		"no last newline": strings.TrimSpace(clean),
		"empty documents": "# head\n---\n--- # none\n\n---\n" + clean + "...\n---\n# tail",
		"directive":       "%YAML 1.1\n---\n" + clean,
		"JSON":            asJSON,
		"JSON with a BOM": "\ufeff" + strings.ReplaceAll(asJSON, `,"`, ",\r\n\t\""),
		"JSON as YAML":    "# head\n---\n" + asJSON + " # tail\n",
	}
}

func TestFilesAsPeopleSaveThemConvertAlike(t *testing.T) {
	want := convgen(t, exitClean, widgetYAML, convertWidgets...).stdout
	testkit.Contains(t, want, `"forProvider":{"size":9007199254740993}`)
	for name, text := range asPeopleSaveIt(t, widgetYAML) {
		if got := convgen(t, exitClean, text, convertWidgets...).stdout; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestNoObjectOfAFileIsDropped(t *testing.T) {
	for _, text := range []string{"{\"a\":1}\n# between\n{\"b\":2}", "<<: {a: 0}\na: 1\n---\nb: 2"} {
		if got := convgen(t, exitClean, text, convertWidgets...).stdout; got != "{\"a\":1}\n{\"b\":2}\n" {
			t.Errorf("%q gave %q", text, got)
		}
	}
	refused := convgen(t, exitFailure, "# old Mac\ra: 1\r---\rb: 2\r", convertWidgets...)
	testkit.Contains(t, refused.stderr, "stdin:1: a line ends with CR alone")
}

func TestCRDsAsPeopleSaveThemLoadAndStampAlike(t *testing.T) {
	clean := testkit.Read(t, widgetCRD)
	want := convgen(t, exitClean, widgetYAML, convertWidgets...).stdout
	forms := asPeopleSaveIt(t, clean)
	forms["List"] = "kind: List\napiVersion: v1\nitems:\n- " + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\n  ") + "\n"
	forms["with others"] = "kind: Provider\napiVersion: meta.pkg.crossplane.io/v1\n---\n" + testkit.Read(t, gadgetCRD) + "---\n" + clean
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testkit.Write(t, dir, "crds/deep/widget.yml", text)
			testkit.Write(t, dir, "crds/README.md", "{{{")
			generate := []string{"generate", "--crds", dir + "/crds", "--out", dir + "/out", "--stamp"}
			if name == "UTF-16" {
				testkit.Contains(t, convgen(t, exitFailure, "", generate...).stderr, "save it as plain UTF-8")
				if testkit.Read(t, dir, "crds/deep/widget.yml") != text {
					t.Error("the file changed")
				}
				return
			}
			convgen(t, exitClean, "", generate...)
			convgen(t, exitClean, "", append(generate, "--verify")...)
			if got := convgen(t, exitClean, widgetYAML, "convert", "--crds", dir+"/crds", "-o", "json", "-").stdout; got != want {
				t.Errorf("got %s", got)
			}
			if stamped := testkit.Read(t, dir, "crds/deep/widget.yml"); name == "CRLF" && strings.Count(stamped, "\n") != strings.Count(stamped, "\r\n") || stamped[:3] != text[:3] {
				t.Errorf("the line ends or the encoding changed: %.200q", stamped)
			}
		})
	}
}

func TestCRDsFromAPackagesStream(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte("---\nkind: Provider\n---\n" + testkit.Read(t, widgetCRD)))
	testkit.Must(t, err)
	testkit.Must(t, writer.Close())
	stream := testkit.Write(t, t.TempDir(), "out.gz", packed.String())
	testkit.Contains(t, convgen(t, exitClean, widgetYAML, "convert", "--crds", stream, "-").stdout, "v1beta2")
}

func TestListsAndOtherKindsKeepTheirPlace(t *testing.T) {
	widget := testkit.JSON(t, testkit.Decode(t, widgetYAML))
	const other = `{"apiVersion":"v1","kind":"ConfigMap","data":{"n":1.50}}`
	lines := strings.Split(convgen(t, exitClean, other+"\n"+widget+"\n"+`{"kind":"List","items":[`+widget+","+other+"]}", convertWidgets...).stdout, "\n")
	if len(lines) != 4 || lines[0] != other || lines[2] != `{"kind":"List","items":[`+lines[1]+","+other+"]}" {
		t.Errorf("got %q", lines)
	}
}

func TestYAMLOutputReadsBackTheSame(t *testing.T) {
	const object = `{"data":{"<<":"yes","a":"007","b":" lead\n  x\n","c":"1e3","d":"~","e":"\u007f\u0085\ufeff😀","f":"a: b #c","g":"12:30","h":"","i":"x\n---\n\n","n":"null"},"kind":"Other","z":[1.5,null,{},[]]}`
	asYAML := convgen(t, exitClean, object, "convert", "--crds", widgetCRD, "-").stdout
	if got := convgen(t, exitClean, asYAML, convertWidgets...).stdout; testkit.JSON(t, testkit.Decode(t, got)) != testkit.JSON(t, testkit.Decode(t, object)) {
		t.Errorf("got %s from\n%s", got, asYAML)
	}
}

func TestBadObjectsPrintNothing(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for letter := 'b'; letter < 'n'; letter++ {
		bomb += string(letter) + ": &" + string(letter) + " [" + strings.Repeat("*"+string(letter-1)+", ", 9) + "]\n"
	}
	longAliases := "\na: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 3000) + "]\n"
	for input, want := range map[string]string{
		widgetYAML + "---\na: 1\n b: 2\n":                              "stdin:10: invalid YAML",
		"{}\n{}\n{\"a\": }":                                            "stdin:3: invalid JSON",
		widgetYAML + "---\njust text\n":                                "stdin:9: this is no Kubernetes object",
		"a: b\nc: \xe9\n":                                              "stdin:2: this is not UTF-8",
		strings.Replace(widgetYAML, "v1beta1", "v1alpha1", 1):          `stdin:1: cannot convert Widget.demo.convgen.dev "w"`,
		strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + "\n": "stdin:1: invalid",
		longAliases:                 "stdin:2: invalid YAML: its aliases make more than 26 MiB",
		bomb:                        "excessive aliasing",
		widgetYAML + widgetYAML:     `stdin:8: invalid YAML: "apiVersion" is there twice`,
		" a: 1\n b: 2\nc: 3\n":      "invalid YAML",
		"{\"a\": 1,}\n{\"b\": 2}\n": "invalid YAML",
	} {
		result := convgen(t, exitFailure, input, convertWidgets...)
		if testkit.Contains(t, result.stderr, want); result.stdout != "" {
			t.Errorf("it printed %s", result.stdout)
		}
	}
	testkit.Contains(t, convgen(t, exitFailure, widgetYAML, "convert", "--crds", widgetCRD, "--to", "v1beta7", "-").stderr, `no CRD has the version "v1beta7"`, "v1beta1, v1beta2")
	testkit.Contains(t, convgen(t, exitFailure, "", "convert", "--crds", widgetCRD, "missing.yaml").stderr, "missing.yaml: no such file")
}

func TestAHookedKindIsReportedAndLeftAlone(t *testing.T) {
	config := testkit.Write(t, t.TempDir(), "convgen.yaml", "kinds: [{kind: Widget.*, from: v1beta1, to: v1beta2, rules: [hook: special]}]")
	project := []string{"--crds", widgetCRD, "--config", config}
	result := convgen(t, exitFindings, widgetYAML, append(project, "convert", "-")...)
	if testkit.Contains(t, result.stderr, "stdin:1: Widget.demo.convgen.dev is left alone", "special"); result.stdout != widgetYAML {
		t.Errorf("got %s", result.stdout)
	}
	testkit.Contains(t, convgen(t, exitClean, "", append(project, "check")...).stdout, "1 kind not checked")
	testkit.Contains(t, convgen(t, exitFailure, "", append(project, "serve", "--listen", "127.0.0.1:0")...).stderr, "needs the hook special")
}
