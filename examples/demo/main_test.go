package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/examples/internal/sandbox"
)

func TestDemoPrintsItsTranscript(t *testing.T) {
	t.Parallel()
	crds, err := sandbox.CRDs()
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("testdata/transcript.txt")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), &out, crds); err != nil {
		t.Fatalf("%v\nafter printing:\n%s", err, &out)
	}
	if diff := cmp.Diff(string(want), out.String()); diff != "" {
		t.Errorf("to accept, run: go run ./demo > demo/testdata/transcript.txt\n-want +got:\n%s", diff)
	}
}

func TestDemoFailsWithoutConversion(t *testing.T) {
	t.Parallel()
	crds, err := sandbox.CRDs()
	if err != nil {
		t.Fatal(err)
	}
	for _, crd := range crds {
		crd.Spec.Conversion = nil
	}
	err = run(t.Context(), &strings.Builder{}, crds)
	if err == nil || !strings.Contains(err.Error(), "is not as described") {
		t.Errorf("got %v, want the lost values reported", err)
	}
}
