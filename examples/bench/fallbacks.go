package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
)

// countFallbacks builds testdata/fallbacks with the provider's typed functions, and runs it on its examples.
func (p *provider) countFallbacks(out io.Writer) error {
	log.Print("fallbacks: building the typed functions")
	module := filepath.Join(p.dir, "fallbacks")
	if err := p.writeModule(module, "fallbacks"); err != nil {
		return err
	}
	// The archive has no Go code, so the types come from the CRDs.
	testkit.WriteAPIs(outsideATest{}, module, filepath.Join(p.dir, "crds"))
	_, err := run(p.dir, p.convgen, "generate", "--crds", "crds",
		"--apis", filepath.Join(module, "apis"), "--out", filepath.Join(module, "conversions"))
	if err != nil {
		return err
	}
	if err := writeFunctionList(module); err != nil {
		return err
	}
	examples := filepath.Join(module, "examples.json")
	if err := writeExamples(filepath.Join(p.dir, "examples"), examples); err != nil {
		return err
	}
	table, err := run(module, "go", "run", "-buildvcs=false", ".", examples)
	if err == nil {
		fmt.Fprintf(out, "## Fallbacks\n\n%s\n", table)
	}
	return err
}

// outsideATest has what testkit.WriteAPIs calls of a test.
type outsideATest struct{ testing.TB }

func (outsideATest) Helper()             {}
func (outsideATest) Fatal(causes ...any) { log.Fatal(causes...) }

func writeFunctionList(module string) error {
	files, err := filepath.Glob(filepath.Join(module, "conversions", "*", "zz_generated.functions.go"))
	if err != nil {
		return err
	}
	var imports, calls strings.Builder
	for i, file := range files {
		group := filepath.Base(filepath.Dir(file))
		fmt.Fprintf(&imports, "import group%d %q\n", i, "example.org/provider/conversions/"+group)
		fmt.Fprintf(&calls, "group%d.Functions(),\n", i)
	}
	const source = "package main\nimport \"slices\"\n%svar functions = slices.Concat(\n%s)\n"
	code := fmt.Appendf(nil, source, &imports, &calls)
	return os.WriteFile(filepath.Join(module, "functions.go"), code, 0o600)
}

// writeExamples writes a folder's objects as JSON, one after another.
func writeExamples(folder, path string) error {
	files, err := document.Files(folder)
	if err != nil {
		return err
	}
	var text []byte
	for _, file := range files {
		documents, err := document.Load(file)
		if err != nil {
			log.Printf("fallbacks: left out: %v", err)
		}
		for _, object := range document.Objects(documents) {
			text = append(object.Value().Append(text), '\n')
		}
	}
	return os.WriteFile(path, text, 0o600)
}
