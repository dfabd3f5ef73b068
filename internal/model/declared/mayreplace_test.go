package declared_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/command/generate/stamp"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/migration"
)

const zoneFile = `
Zone.demo.convgen.dev:
  immutable: [name, region]
  conditional: [size, rule.#]
  normalized: [name]
  undetermined: its CustomizeDiff is a riddle
`

type provider struct {
	t         *testing.T
	dir, crds string
}

func newProvider(t *testing.T) provider {
	dir := t.TempDir()
	definition := testkit.CRD(t, "Zone", "{for: {name: str, region: str, size: num, rule: [{port: num}]}}")
	return provider{t, dir, testkit.Write(t, dir, "crd.json", definition)}
}

// files writes those that have a text.
func (p provider) files(immutable, settings string) (immutableFile, configFile string) {
	if immutable != "" {
		immutableFile = testkit.Write(p.t, p.dir, "immutable.yaml", immutable)
	}
	if settings != "" {
		configFile = testkit.Write(p.t, p.dir, "convgen.yaml", "kinds: [{kind: Zone.*, immutable: "+settings+"}]")
	}
	return immutableFile, configFile
}

func (p provider) load() *migration.Project {
	project, err := migration.Load(migration.Sources{CRDs: []string{p.crds}})
	testkit.Must(p.t, err)
	return project
}

func (p provider) stamp(immutable, settings string) error {
	immutableFile, configFile := p.files(immutable, settings)
	project, files := p.load(), fileset.Set{}
	answer, err := declared.ForProject(project, immutableFile, configFile)
	if err != nil {
		return err
	}
	testkit.Must(p.t, stamp.Add(project, answer, files))
	_, err = files.Write()
	return err
}

func (p provider) describe(immutable, settings string) string {
	fields, err := declared.Read(p.files(immutable, settings))
	testkit.Must(p.t, err)
	kind, err := fields.Resolve(p.load().Kinds[0], true)
	testkit.Must(p.t, err)
	words := kind.Paths()
	for _, leaf := range kind.Leaves {
		if kind.IsConditional(leaf.Path) {
			words = append(words, "if:"+leaf.Path.String())
		}
		if kind.IsNormalized(leaf.Path) {
			words = append(words, "normalized:"+leaf.Path.String())
		}
	}
	if kind.IsCounted(fieldpath.Of("rule")) {
		words = append(words, "counted")
	}
	if kind.Undetermined != "" {
		words = append(words, "undetermined")
	}
	return strings.Join(words, " ")
}

func TestFilesAndStampsGiveTheSameAnswer(t *testing.T) {
	for name, test := range map[string]struct{ file, settings, want string }{
		"a plain list": {"Zone.*: [name]", "", "name"},
		"every key":    {zoneFile, "", "name region normalized:name if:size counted undetermined"},
		"opted in":     {zoneFile, "{add: [size]}", "name region size normalized:name if:size counted undetermined"},
		"exempt":       {zoneFile, "{exempt: [size, rule]}", "name region normalized:name undetermined"},
		"determined":   {zoneFile, "{conditional: []}", "name region normalized:name if:size counted"},
		"only config":  {"", "{conditional: [rule]}", "if:rule[*].port counted"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProvider(t)
			got := []string{p.describe(test.file, test.settings)}
			testkit.Must(t, p.stamp(test.file, test.settings))
			got = append(got, p.describe("", ""))
			testkit.Must(t, p.stamp("", ""))
			got = append(got, p.describe("", ""))
			if diff := cmp.Diff([]string{test.want, test.want, test.want}, got); diff != "" {
				t.Errorf("from the files, the stamps, and the stamps stamped again:\n%s", diff)
			}
		})
	}
}

// The first release refuses rules that have a key it does not know.
func TestMayReplaceIsStampedApartFromTheRules(t *testing.T) {
	p := newProvider(t)
	testkit.Must(t, p.stamp(zoneFile, ""))
	const want = `{"kinds":[{"kind":"Zone.demo.convgen.dev","immutable":{"add":["name","region"]}}]}`
	if got := p.load().Kinds[0].Annotation(config.StampKey); got != want {
		t.Errorf("the rules are %s", got)
	}
	testkit.Must(t, p.stamp("Zone.*: [name]", ""))
	if got := p.load().Kinds[0].Annotation(config.MayReplaceKey); got != "" {
		t.Errorf("%s has outlived its source", got)
	}
}

func TestMistakesInMayReplace(t *testing.T) {
	for file, want := range map[string]string{
		"Zone.*: {conditional: [sizee]}":  "immutable.yaml:1: Zone.demo.convgen.dev has no field sizee",
		"Zone.*: {conditional: [size.#]}": "has no field size.#",
		"Zone.*: {normalized: [nam]}":     "has no field nam",
		"Zone.*: {conditionals: [size]}":  `unknown key "conditionals"`,
	} {
		if err := newProvider(t).stamp(file, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
