package main

import (
	"fmt"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestBumpAsksForNoEditToAReferencesType(t *testing.T) {
	const server = `"example.org/provider/apis/demo/v1beta1.Server"`
	dir := serverProvider(t)
	testkit.Write(t, dir, "go.mod", "module example.org/provider\n")
	testkit.Write(t, dir, "apis/demo/v1beta1/doc.go", fmt.Sprintf("// +groupName=%s\npackage v1beta1\n", testkit.Group))
	testkit.Write(t, dir, "config/reference.go", `package config

import "github.com/crossplane/upjet/v2/pkg/config"

var _ = config.Reference{Type: `+server+`}
var _ = config.References{"server_id": {Type: `+server+`}}
`)
	testkit.Write(t, dir, "config/other.go", "package config\n\nvar _ = struct{ Name string }{Name: "+server+"}\n")
	expectFindings(t, exitClean, append(bumpServer, "--dry-run"),
		"old-go-type warning config/other.go Server."+testkit.Group)
}
