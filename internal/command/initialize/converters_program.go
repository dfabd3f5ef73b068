package initialize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/format/verdict"
)

// proverSource joins the program that has configs, and ends it before its main. Its name sorts last, so the other
// files' init functions have run. Its imports have names that none of that package's declarations will have.
const proverSource = `package main

import (
	convgenContext "context"
	convgenLog "log"
	convgenOS "os"

	convgenMigration "github.com/convgen/convgen/pkg/migration"
	convgenRestate "github.com/convgen/convgen/pkg/upjet/restate"
	convgenRuntime "k8s.io/apimachinery/pkg/runtime"
%s)

func init() {
	must := func(err error) {
		if err != nil {
			convgenLog.New(convgenOS.Stderr, "", 0).Fatal(err)
		}
	}
	scheme := convgenRuntime.NewScheme()
%s	cluster, namespaced, err := configs(convgenContext.Background())
	must(err)
	out, err := convgenOS.Create(%q)
	must(err)
	sources := convgenMigration.Sources{CRDs: []string{%q}, Config: %q, Lock: %q}
	must(convgenRestate.Prove(out, sources, scheme, cluster, namespaced))
	must(out.Close())
	convgenOS.Exit(0)
}
`

// prove runs package restate in the provider's module. The source is an overlay, so nothing is left in the checkout.
func (c *converters) prove(ctx context.Context, log io.Writer) (verdicts []verdict.Verdict, err error) {
	dir, err := os.MkdirTemp("", "convgen-converters")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the verdicts stand
	prover, overlay, result := filepath.Join(dir, "prover"), filepath.Join(dir, "overlay"), filepath.Join(dir, "result")
	source, err := c.proverSource(result)
	if err != nil {
		return nil, err
	}
	replace, _ := json.Marshal(map[string]map[string]string{ // strings cannot fail
		"Replace": {immutableFolder + "/zzz_convgen_converters.go": prover},
	})
	if _, err := (fileset.Set{prover: source, overlay: replace}).Write(); err != nil {
		return nil, err
	}
	// A vendor folder lacks package restate, and it reads the converters' source by their whole paths.
	command := exec.CommandContext(ctx, "go", "run", "-mod=readonly", "-trimpath=false", "-overlay", overlay,
		"./"+immutableFolder)
	command.Stdout, command.Stderr = log, log
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("go run: %w", err)
	}
	text, err := os.ReadFile(result)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &verdicts)
	return verdicts, err
}

func (c *converters) proverSource(result string) ([]byte, error) {
	var imports, calls strings.Builder
	registers, _ := filepath.Glob(apisFolder + "/*/zz_register.go") // the pattern is sound
	for i, file := range append(registers, apisFolder+"/zz_register.go") {
		if exists(file) {
			fmt.Fprintf(&imports, "\tconvgenAPIs%d %q\n", i, path.Join(c.root, path.Dir(filepath.ToSlash(file))))
			fmt.Fprintf(&calls, "\tmust(convgenAPIs%d.AddToScheme(scheme))\n", i)
		}
	}
	if imports.Len() == 0 {
		return nil, errors.New("there is no zz_register.go in " + apisFolder + " or a folder of it")
	}
	locked := config.FindNearest(lock.DefaultFile, "*/"+lock.DefaultFile)
	return fmt.Appendf(nil, proverSource, &imports, &calls, result, c.crds, config.Find(), locked), nil
}
