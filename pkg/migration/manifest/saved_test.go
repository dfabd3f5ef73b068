package manifest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	plain = `apiVersion: demo.convgen.dev/v1beta1
kind: DB
metadata:
  name: é
spec:
  forProvider:
    region: eu
  initProvider:
    # why
    zone: a
    disk:
    - type: ssd
`
	plainMigrated = `apiVersion: demo.convgen.dev/v1beta2
kind: DB
metadata:
  name: é
spec:
  forProvider:
    region: eu
    # why
    zone: a
    disk:
      type: ssd
`
)

func objectsIn(t testing.TB, content []byte) (objects []*jsontree.Node) {
	t.Helper()
	documents, err := document.Parse("result", content)
	testkit.Must(t, err)
	for _, d := range document.Objects(documents) {
		object, _ := jsontree.Parse(d.JSON)
		objects = append(objects, object)
	}
	return objects
}

func TestTheWayThatAFileIsSavedStays(t *testing.T) {
	catalog := demoCatalog(t)
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"CRLF":            crlf,
		"mixed line ends": func(text string) string { return strings.ReplaceAll(text, "eu\n", "eu\r\n") },
		"BOM":             func(text string) string { return "\ufeff" + text },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"empty documents": func(text string) string { return "---\n---\n# none\n--- # here\n" + text + "...\n---\n\n" },
		"a directive":     func(text string) string { return "%YAML 1.1\n---\n" + text },
		"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", "  \n") },
		"all indented": func(text string) string {
			return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
		},
		"joined files": func(text string) string { return "\ufeff" + text + "---\n\ufeff" + text },
	} {
		if file := migrateText(t, catalog, save(plain), Options{}); string(file.After) != save(plainMigrated) {
			t.Errorf("%s: got %q, want %q", name, file.After, save(plainMigrated))
		}
	}
}

func TestAFileThatCannotBeSavedAsItWasIsRefused(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	testkit.Must(t, err)
	returns := strings.ReplaceAll("# head\n"+plain, "\n", "\r")
	for text, want := range map[string]string{
		utf16:          "stdin: a compressed or UTF-16 file cannot be edited",
		returns:        "stdin:1: a line ends with CR alone",
		returns + "\n": "stdin:1: a line ends with CR alone",
	} {
		result, err := Migrate(demoCatalog(t), []string{"-"}, Options{Stdin: strings.NewReader(text)})
		testkit.Must(t, err)
		testkit.Contains(t, fmt.Sprint(result.Faults), want)
		if result.Files[0].Changes() {
			t.Errorf("%q changed", text)
		}
	}
}

func TestALoneCRInATemplateHidesNothingAndIsNoError(t *testing.T) {
	for text, want := range map[string]int{"a\rb\n": 0, strings.ReplaceAll(plain, "\n", "\r"): 1} {
		file := migrateText(t, demoCatalog(t), "#@ a template\r"+text, Options{})
		if len(file.Findings) != want {
			t.Errorf("%q: got %v, want %d findings", text, file.Findings, want)
		}
	}
}

func TestEveryStyleGivesTheSameObject(t *testing.T) {
	catalog, want := demoCatalog(t), objectsIn(t, []byte(plainMigrated))[0]
	asJSON := objectsIn(t, []byte(plain))[0].String()
	for name, text := range map[string]string{
		"indented list": strings.Replace(plain, "    - type", "      - type", 1),
		"lone dash":     strings.Replace(plain, "- type", "-\n      type", 1),
		"flow":          strings.NewReplacer(`":`, ": ", `"`, "").Replace(asJSON),
		"JSON":          asJSON,
		"JSON array":    "[" + asJSON + "]",
		"JSON lines":    asJSON + "\n" + asJSON,
		"List":          "kind: List\nitems:\n- " + strings.ReplaceAll(plain, "\n", "\n  "),
	} {
		file := migrateText(t, catalog, text, Options{})
		for _, got := range objectsIn(t, file.After) {
			if !jsontree.Equal(got, want) {
				t.Errorf("%s gave:\n%s\n%v", name, file.After, file.Findings)
			}
		}
	}
}

func TestAliasBombsAreRefused(t *testing.T) {
	for _, seed := range []string{"x", strings.Repeat("x", 1<<20)} {
		text := plain + "a0: &a0 " + seed + "\n"
		for level := 1; level < 12-len(seed)>>17; level++ {
			text += fmt.Sprintf("a%d: &a%d [%s]\n", level, level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 9))
		}
		result, err := Migrate(demoCatalog(t), []string{"-"}, Options{Stdin: strings.NewReader(text)})
		testkit.Must(t, err)
		testkit.Contains(t, fmt.Sprint(result.Faults), "stdin:1: ", "alias")
		if result.Files[0].Changes() {
			t.Error("the text changed")
		}
	}
}
