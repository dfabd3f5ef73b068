package promised

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

var (
	layerRow = regexp.MustCompile(`(?m)^\| \d+ \| (.*?) \|`)
	quoted   = regexp.MustCompile("`(.*?)`")
)

// layers reads the table in docs/architecture.md, so that the page cannot go stale.
func layers(t *testing.T) map[string]int {
	layerOf := map[string]int{}
	for number, row := range layerRow.FindAllStringSubmatch(testkit.Read(t, testkit.Path("docs", "architecture.md")), -1) {
		for _, folder := range quoted.FindAllStringSubmatch(row[1], -1) {
			layerOf[strings.TrimSuffix(folder[1], "/")] = number + 1
		}
	}
	return layerOf
}

// layerOf returns the layer of the nearest folder that has one, or 0.
func layerOf(layers map[string]int, folder string) int {
	for parts := strings.Split(folder, "/"); len(parts) > 0; parts = parts[:len(parts)-1] {
		if layer := layers[strings.Join(parts, "/")]; layer > 0 {
			return layer
		}
	}
	return 0
}

func TestNoPackageImportsALaterLayer(t *testing.T) {
	table := layers(t)
	listed := testkit.MustGo(t, testkit.Path(), "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"./cmd/...", "./internal/...", "./pkg/...", "./templates/...")
	for line := range strings.Lines(listed) {
		if strings.HasPrefix(line, "go: ") { // downloads, on a new machine
			continue
		}
		folders := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, module) })
		importer := strings.TrimPrefix(folders[0], module)
		if strings.HasPrefix(importer, "internal/testkit") {
			continue
		}
		layer := layerOf(table, importer)
		if layer == 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, imported := range folders[1:] {
			other := layerOf(table, strings.TrimPrefix(imported, module))
			if other == 0 || other > layer {
				t.Errorf("%s, in layer %d, imports %s, in layer %d", importer, layer, imported, other)
			}
		}
	}
}

func TestWhatAProviderLinksStaysSmall(t *testing.T) {
	const commandOnly = `cel-go|go-containerregistry|convgen/(pkg/conversion/cel|pkg/migration|internal/(command|model)|templates)`
	for packages, forbidden := range map[string]string{
		"./pkg/upjet ./pkg/replace": commandOnly,
		// Only a provider with a cel rule links this one.
		"./pkg/conversion/cel": `convgen/(pkg/migration|internal/(command|model|crd)|templates)` +
			`|upjet|terraform|apiserver/pkg/(server|storage|admission)|apiextensions-apiserver|controller-tools|jennifer|x/tools`,
		"./pkg/conversion ./pkg/conversion/webhook ./pkg/conversion/typed": commandOnly +
			`|upjet|terraform|k8s.io/apiserver|apiextensions-apiserver/pkg/apiserver|controller-tools|jennifer|x/tools`,
	} {
		dependencies := testkit.MustGo(t, testkit.Path(), append([]string{"list", "-deps"}, strings.Fields(packages)...)...)
		testkit.Contains(t, dependencies, "convgen/internal/tree/jsontree")
		found := regexp.MustCompile(".*("+forbidden+").*").FindAllString(dependencies, -1)
		if found != nil {
			t.Errorf("%s import %v", packages, found)
		}
	}
}
