package goapi

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// ImportPath returns the import path that a folder has, or will have once it exists.
func ImportPath(folder string) (string, error) {
	_, importPath, err := locate(folder)
	return importPath, err
}

// ModuleRoot returns the folder that has the go.mod of another.
func ModuleRoot(folder string) (string, error) {
	root, _, err := locate(folder)
	return root, err
}

func locate(folder string) (root, importPath string, err error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", "", err
	}
	inner := ""
	for dir := absolute; ; dir = filepath.Dir(dir) {
		content, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err == nil && modfile.ModulePath(content) != "" {
			return dir, path.Join(modfile.ModulePath(content), inner), nil
		}
		if dir == filepath.Dir(dir) {
			return "", "", fmt.Errorf("%s is in no Go module; run go mod init in the provider's root", folder)
		}
		inner = path.Join(filepath.Base(dir), inner)
	}
}
