package tfplugin

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Variable is the environment variable that names a provider's binary.
const Variable = "CONVGEN_TERRAFORM_PROVIDER"

const orNameIt = "set " + Variable + " to the path of the binary"

// Locate returns the binary that [Variable] names, or else the one that upjet's Makefile has Terraform
// download. The Makefile is that of the Go module around the current folder.
func Locate() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	if named := os.Getenv(Variable); named != "" {
		if !filepath.IsAbs(named) {
			named = filepath.Join(root, named) // go generate runs in another folder than make
		}
		if info, err := os.Stat(named); err != nil || info.IsDir() {
			return "", fmt.Errorf("%s is not a file: %s", named, orNameIt)
		}
		return named, nil
	}
	makefile := filepath.Join(root, "Makefile")
	text, err := os.ReadFile(makefile)
	if err != nil {
		return "", fmt.Errorf("cannot tell where its binary is: %w: %s", err, orNameIt)
	}
	source := makeVariable(string(text), "TERRAFORM_PROVIDER_SOURCE", 0)
	version := strings.TrimPrefix(makeVariable(string(text), "TERRAFORM_PROVIDER_VERSION", 0), "v")
	if !plainWord.MatchString(source) || !plainWord.MatchString(version) {
		return "", fmt.Errorf("%s gives no plain TERRAFORM_PROVIDER_SOURCE and TERRAFORM_PROVIDER_VERSION: %s",
			makefile, orNameIt)
	}
	// The registry's host is Terraform's or OpenTofu's, unless the source has one.
	address := strings.ToLower(source)
	if strings.Count(address, "/") < 2 {
		address = "*/" + address
	}
	pattern := path.Join(".work/terraform/.terraform/providers", address, version,
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-"+path.Base(address)+"*")
	found, _ := fs.Glob(os.DirFS(root), pattern)
	if len(found) == 0 {
		return "", fmt.Errorf("the binary of %s %s is not at %s: run `make generate.init` to download it, or %s",
			source, version, filepath.Join(root, pattern), orNameIt)
	}
	return filepath.Join(root, found[0]), nil
}

// moduleRoot is the current folder if that is in no module.
func moduleRoot() (string, error) {
	current, err := os.Getwd()
	for dir := current; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return current, err
}

var (
	plainWord  = regexp.MustCompile(`^\w[\w./+-]*$`)
	assignment = regexp.MustCompile(`(?m)^\x{FEFF}? *(?:export[ \t]+)?(\w+)[ \t]*(\?|:*)=([^#\n]*)`)
	reference  = regexp.MustCompile(`\$[({]\w+[)}]`)
)

// makeVariable prefers the environment, to which make exports the value that it uses.
func makeVariable(makefile, name string, depth int) string {
	value := os.Getenv(name)
	if value == "" {
		for _, match := range assignment.FindAllStringSubmatch(makefile, -1) {
			if match[1] == name && (value == "" || match[2] != "?") {
				value = match[3]
			}
		}
	}
	return reference.ReplaceAllStringFunc(strings.TrimSpace(value), func(used string) string {
		if depth > 3 {
			return used
		}
		return makeVariable(makefile, used[2:len(used)-1], depth+1)
	})
}
