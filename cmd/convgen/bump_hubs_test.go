package main

import (
	"os"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestBumpDeletesOnlyAFileOfHubsThatItEmpties(t *testing.T) {
	const (
		file   = "apis/demo/v1beta1/zz_generated.conversion_hubs.go"
		bumped = "package v1beta1\n\nfunc (tr *Server) Hub() {}\n"
	)
	for hubs, stays := range map[string]bool{bumped: false, bumped + "\nfunc (tr *Plain) Hub() {}\n": true} {
		dir := serverProvider(t)
		testkit.Write(t, dir, "apis/demo/v1beta1/zz_doc.go", "// +groupName=demo.convgen.dev\npackage v1beta1\n")
		testkit.Write(t, dir, file, hubs)
		convgen(t, exitClean, "", bumpServer...)
		if _, err := os.Stat(file); (err == nil) != stays {
			t.Errorf("got %v for:\n%s", err, hubs)
		}
	}
}
