package tfplugin

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestLocate(t *testing.T) {
	const makefile = "export TERRAFORM_PROVIDER_SOURCE ?= Acme/cloud\nexport TERRAFORM_PROVIDER_VERSION ?= 1.2.0\n"
	downloaded := func(version string) string {
		return ".work/terraform/.terraform/providers/registry.terraform.io/acme/cloud/" + version + "/" +
			runtime.GOOS + "_" + runtime.GOARCH + "/terraform-provider-cloud_v" + version + "_x5"
	}
	for name, test := range map[string]struct{ makefile, variable, value, want, wantError string }{
		"the Makefile's version": {makefile: makefile, want: downloaded("1.2.0")},
		"as Windows saves it": {
			makefile: "\ufeff" + strings.ReplaceAll(makefile, "\n", "\r\n"), want: downloaded("1.2.0")},
		"set again": {
			makefile: makefile + "V = 1.3.0 # new\nTERRAFORM_PROVIDER_VERSION := $(V)\nV ?= 9",
			want:     downloaded("1.3.0")},
		"with a host": {
			makefile: strings.Replace(makefile, "Acme", "registry.terraform.io/Acme", 1), want: downloaded("1.2.0")},
		"overridden":     {makefile, "TERRAFORM_PROVIDER_VERSION", "1.3.0", downloaded("1.3.0"), ""},
		"named":          {"", Variable, "bin/cloud", "bin/cloud", ""},
		"a folder named": {makefile, Variable, "bin", "", "is not a file"},
		"only other versions": {
			makefile: strings.Replace(makefile, "1.2.0", "1.4.0", 1), wantError: "run `make generate.init`"},
		"computed": {makefile: makefile + "TERRAFORM_PROVIDER_VERSION = $(shell cat v)", wantError: "gives no plain"},
		"its own value": {
			makefile: "TERRAFORM_PROVIDER_SOURCE = $(TERRAFORM_PROVIDER_SOURCE)", wantError: "gives no plain"},
		"no Makefile": {wantError: "Makefile"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			files := []string{"go.mod", "apis/generate.go", "bin/cloud", downloaded("1.2.0"), downloaded("1.3.0")}
			for _, file := range files {
				testkit.Write(t, root, file, "")
			}
			if test.makefile != "" {
				testkit.Write(t, root, "Makefile", test.makefile)
			}
			t.Chdir(filepath.Join(root, "apis"))
			if test.variable != "" {
				t.Setenv(test.variable, test.value)
			}
			switch got, err := Locate(); {
			case test.wantError == "" && got != filepath.Join(root, test.want):
				t.Errorf("got %q and %v, want %s", got, err, test.want)
			case test.wantError != "" && err == nil:
				t.Errorf("got %s, want an error", got)
			case test.wantError != "":
				testkit.Contains(t, err.Error(), test.wantError, Variable)
			}
		})
	}
}
