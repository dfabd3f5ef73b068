package main

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestOutputThatCannotBeWrittenExitsTwo(t *testing.T) {
	zonedProvider(t)
	testkit.Write(t, "", "go.mod", "module example.org/provider\n")
	testkit.Write(t, "", "server.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: Server\nmetadata: {name: a}\n"+
		"spec: {forProvider: {zone: a}}")
	for _, words := range []string{
		"bump --immutable immutable.yaml", "diff", "diff -o markdown", "diff -o lines --crds " + widgetCRD,
		"diff -o json", "diff -o findings",
		"generate --verify", "generate", "check --runs 1", "convert server.yaml", "migrate server.yaml",
		"plan server.yaml server.yaml", "version", "--version", "help", "diff --help", "completion bash",
	} {
		var stderr bytes.Buffer
		exit := run(t.Context(), strings.Fields(words), nil, fullDisk{}, &stderr)
		if exit != exitFailure || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: exit %d, and it says %q", words, exit, &stderr)
		}
	}
	if exit := run(t.Context(), []string{"convert", "-"}, strings.NewReader("a: b"), io.Discard, fullDisk{}); exit != exitFailure {
		t.Errorf("a warning is lost, with exit %d", exit)
	}
	if exit := run(t.Context(), []string{"generate", "--verify"}, nil, fullDisk{}, fullDisk{}); exit != exitClean {
		t.Errorf("there is nothing to write, and the exit is %d", exit)
	}
}
