package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/command/generate"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var oddTexts = []string{
	"a\x7f", "a \u0085 b", "\u009f", "a \u2028 b\u2029", "\ufeffa", "\ufffe\uffff", "\x00\x1b\r\n\t", "`'\"\\ #😀", "<<", "null",
}

func asJSON(text string) string { return jsontree.NewString(text).String() }

// inBothForms runs a test on a provider with one CRD, as JSON and as YAML.
func inBothForms(t *testing.T, crd string, test func(t *testing.T, file string)) {
	t.Helper()
	asYAML, err := document.ToYAML(document.Document{JSON: crd}.Value())
	testkit.Must(t, err)
	for name, text := range map[string]string{"crd.json": crd, "crd.yaml": string(asYAML)} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testkit.Write(t, "", "go.mod", "module example.org/provider\n")
			test(t, testkit.Write(t, "", "package/crds/"+name, text))
		})
	}
}

func TestOddTextInARuleIsStampedAndReadBack(t *testing.T) {
	texts := append([]string{strings.Repeat("long", 300)}, oddTexts...)
	inBothForms(t, testkit.CRD(t, "Server", "for: {mark: str}", "for: {mark: str}"), func(t *testing.T, file string) {
		var rows string
		for i, text := range texts {
			rows += fmt.Sprintf("? %q : %q, ", text, texts[(i+1)%len(texts)])
		}
		testkit.Write(t, "", "convgen.yaml",
			"kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: [map: {path: mark, values: {"+rows+"}}]}]")
		convgen(t, exitClean, "", "generate", "--stamp")
		testkit.Must(t, os.Remove("convgen.yaml"))
		convgen(t, exitClean, "", "generate", "--stamp", "--verify")
		if _, damaged := generate.EarlierVersions("internal/conversions"); damaged != nil {
			t.Errorf("cannot read the plans in %v", damaged)
		}
		if _, err := yaml.YAMLToJSON([]byte(testkit.Read(t, file))); err != nil {
			t.Errorf("a YAML parser refuses the stamped CRD: %v", err)
		}
		for i, text := range texts {
			printed := convgen(t, exitClean, `{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Server",`+
				`"spec":{"forProvider":{"mark":`+asJSON(text)+`}}}`, "convert", "-").stdout
			var got struct {
				Spec struct{ ForProvider struct{ Mark string } }
			}
			testkit.Must(t, yaml.Unmarshal([]byte(printed), &got))
			if want := texts[(i+1)%len(texts)]; got.Spec.ForProvider.Mark != want {
				t.Errorf("%q gives %q, want %q", text, got.Spec.ForProvider.Mark, want)
			}
		}
	})
}

func TestAStampWithoutEscapesOpens(t *testing.T) {
	const stamp = `{"kinds":[{"kind":"*","from":"a","to":"b","rules":[{"map":{"path":"p","values":{%s:%[1]s}}}]}]}`
	for _, text := range oddTexts {
		stamped, err := config.ParseStamp(document.Position{}, fmt.Sprintf(stamp, asJSON(text)))
		testkit.Must(t, err)
		if got, want := fmt.Sprintf("%q", stamped.Kinds[0].Rules[0].Map.Values), fmt.Sprintf("[{%q %[1]q}]", text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBumpKeepsOddText(t *testing.T) {
	for _, text := range oddTexts {
		crd := testkit.CRD(t, "Server", "{for: {zone: str, size: int}, init: {zone: str, size: int}}")
		crd = strings.NewReplacer(`"zone"`, asJSON(text), `"size":{`, `"size":{"description":`+asJSON(text)+",").Replace(crd)
		inBothForms(t, crd, func(t *testing.T, file string) {
			path := fieldpath.Join("", text)
			testkit.Write(t, "", "immutable.yaml", "Server.demo.convgen.dev: ["+strconv.Quote(path)+"]")
			convgen(t, exitClean, "", bumpServer...)
			locked, err := lock.Load(lock.DefaultFile)
			testkit.Must(t, err)
			if got := locked.Entries()[0].Removed; len(got) != 1 || got[0] != path {
				t.Errorf("the lock has %q, want %q", got, path)
			}
			convgen(t, exitClean, "", "generate", "--stamp", "--immutable", "immutable.yaml")
			convgen(t, exitClean, "", "check", "--runs", "3")
			bumped, err := document.Load(file)
			testkit.Must(t, err)
			if got := strings.Count(bumped[0].Value().Canonical(), `"description":`+asJSON(text)); got != 4 {
				t.Errorf("%d of 4 descriptions are %q", got, text)
			}
		})
	}
}
