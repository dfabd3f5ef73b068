package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

var (
	widgetCRD    = testkit.Path("testdata", "cases", "widget", "crd.yaml")
	gadgetCRD    = testkit.Path("testdata", "cases", "gadget", "crd.yaml")
	gadgetConfig = testkit.Path("testdata", "cases", "gadget", "convgen.yaml")
)

type outcome struct{ stdout, stderr string }

// convgen runs a command, and ends the test unless it exits as expected.
func convgen(t *testing.T, wantExit int, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if exit := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr); exit != wantExit {
		t.Fatalf("convgen %s: exit %d, want %d\n%.4000s\n%.4000s", strings.Join(args, " "), exit, wantExit, &stdout, &stderr)
	}
	return outcome{stdout.String(), stderr.String()}
}

func TestUsageMistakesExitTwo(t *testing.T) {
	for want, args := range map[string][]string{
		"unknown command":                 {"frobnicate"},
		"see convgen diff":                {"diff", "--nope"},
		"use one of yaml, json":           {"convert", "-o", "toml", "-"},
		"--base is empty":                 {"diff", "--base", ""},
		"--objects is empty":              {"check", "--objects", ""},
		"or - for standard input":         {"convert"},
		"the old one first":               {"plan", "a"},
		"give --crds a folder":            {"diff", "--crds", "a.yaml", "b.yaml"},
		"only one of --write":             {"migrate", "--write", "--check", "a"},
		"name a shell":                    {"completion", "bsh"},
		"--to 2 is no Kubernetes version": {"bump", "--to", "2"},
		"--runs is negative":              {"check", "--runs", "-1"},
	} {
		testkit.Contains(t, convgen(t, exitFailure, "", args...).stderr, want)
	}
}

func TestVersionIsAFlagToo(t *testing.T) {
	if flag, command := convgen(t, exitClean, "", "--version"), convgen(t, exitClean, "", "version"); flag != command {
		t.Errorf("got %v, want %v", flag, command)
	}
}

func TestTheConfigIsFoundAboveOnlyInTheSameModule(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root, "convgen.yaml", "kimds: []")
	crd := testkit.Write(t, root, "provider/apis/crd.yaml", testkit.Read(t, widgetCRD))
	t.Chdir(filepath.Dir(crd))
	convgen(t, exitClean, "", "diff", "--crds", crd)
	testkit.Write(t, root, "go.mod", "")
	testkit.Contains(t, convgen(t, exitFailure, "", "diff", "--crds", crd).stderr, filepath.Join("..", "..", "convgen.yaml")+":1")
	testkit.Write(t, root, "provider/go.mod", "")
	convgen(t, exitClean, "", "diff", "--crds", crd)
}
