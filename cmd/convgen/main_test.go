package main

import (
	"bytes"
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
		"unknown command":       {"frobnicate"},
		"see convgen diff":      {"diff", "--nope"},
		"use one of yaml, json": {"convert", "-o", "toml", "-"},
		"--base is empty":       {"diff", "--base", ""},
		"--objects is empty":    {"check", "--objects", ""},
		"at least 1 arg":        {"convert"},
		"--runs is negative":    {"check", "--runs", "-1"},
	} {
		testkit.Contains(t, convgen(t, exitFailure, "", args...).stderr, want)
	}
}
