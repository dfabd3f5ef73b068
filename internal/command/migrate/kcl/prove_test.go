package kcl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration/manifest"
)

// TestMain stands in for kcl where a script calls it so.
func TestMain(m *testing.M) {
	if os.Getenv("STAND_IN_FOR_KCL") == "" {
		os.Exit(m.Run())
	}
	params, _ := jsontree.Parse(strings.TrimPrefix(os.Args[len(os.Args)-1], "params="))
	text, _ := os.ReadFile("main.k")
	items, err := kcl.Evaluate(string(text), params)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("items:", items)
}

const (
	provable = `_db = {
    apiVersion = "demo.convgen.dev/v1beta1"
    kind = "DB"
    metadata.name = "db"
    spec.forProvider.disk = [{size = option("params").oxr.spec.size}]
}
items = [_db, {status.size = option("params").ocds.db?.Resource?.status?.atProvider?.disk?[0]?.size}]
`
	composition = `apiVersion: example.org/v1
kind: XShop
metadata: {name: shop}
spec: {size: 20, disks: [{kms: [{id: a}]}], ids: [{id: a}, {id: b}]}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: shop}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XShop}
  pipeline:
  - step: shop
    functionRef: {name: acme-platformshop}
`
	unproven = "0 resources proven by rendering, 1 unproven"
	inline   = `    input:
      apiVersion: krm.kcl.dev/v1alpha1
      kind: KCLInput
      spec:
        source: |
          `
)

func TestProof(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for kcl is a shell script")
	}
	self, err := os.Executable()
	testkit.Must(t, err)
	c, standIn := catalog(t), `STAND_IN_FOR_KCL=1 exec "`+self+`" "$@"`
	onNew := func(command string) string {
		return `while read -r line; do case $line in *v1beta2*) ` + command + `;; esac; done < main.k` + "\n" + standIn
	}
	for name, test := range map[string]struct{ script, program, want string }{
		"it is proven":           {standIn, provable, "1 resource proven by rendering, 0 unproven"},
		"an edit is not reached": {standIn, strings.Replace(provable, "    spec.", "    if False: spec.", 1), unproven},
		"the old text fails":     {"exit 1", provable, unproven},
		"it may write files":     {onNew("exit 1"), "import file\n" + provable, unproven},
		"it may download":        {onNew("exit 1"), "import company.labels\n" + provable, unproven},
		"it has a plugin":        {onNew("exit 1"), "import kcl_plugin.http\n" + provable, unproven},
		"the new text fails": {onNew("echo no such model >&2; exit 1"), provable,
			"kcl fails on the rewrite, so it is not made: no such model"},
		"it makes another value": {onNew("echo 'items: [{kind: DB}, {}]'; exit"), provable,
			"the rewrite would render nothing in the place of"},
		"an example loses an item": {
			standIn, strings.Replace(provable, "{size =", `{kms = option("params").oxr.spec.ids, size =`, 1),
			"spec.forProvider.disk[0].kms",
		},
	} {
		for _, form := range []string{"inline", "file"} {
			t.Run(name+", "+form, func(t *testing.T) {
				bin, dir := t.TempDir(), t.TempDir()
				testkit.Must(t, os.WriteFile(filepath.Join(bin, "kcl"), []byte("#!/bin/sh\n"+test.script+"\n"), 0o700))
				t.Setenv("PATH", bin)
				if form == "file" {
					testkit.Write(t, dir, "composition.yaml", composition)
					testkit.Write(t, dir, "functions/shop/main.k", test.program)
				} else {
					testkit.Write(t, dir, "composition.yaml",
						composition+inline+strings.ReplaceAll(test.program, "\n", "\n          "))
				}
				result, err := manifest.Migrate(c, []string{dir}, manifest.Options{})
				testkit.Must(t, err)
				said := result.Summary()
				for _, file := range result.Files {
					said += fmt.Sprintln(file.Findings)
				}
				if isMade := strings.Contains(test.want, "proven"); !strings.Contains(said, test.want) ||
					isMade != (result.Changed > 0) || isMade != (result.Findings() == 0) {
					t.Errorf("it should say %q:\n%s", test.want, said)
				}
			})
		}
	}
}
