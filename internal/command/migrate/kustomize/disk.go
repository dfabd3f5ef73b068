package kustomize

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/convgen/convgen/internal/file/document"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// checkReadable refuses a pipe or a device, and what is outside the repository of the folder that names it.
func checkReadable(file, folder string) error {
	if file = document.RealPath(file); !isFile(file) {
		return fmt.Errorf("%s is no file", shown(file))
	}
	if document.IsWithin(file, folder) {
		return nil
	}
	if top := Repository(folder); top != "" && !document.IsWithin(file, top) {
		return fmt.Errorf("%s is outside the repository", shown(file))
	}
	return nil
}

// FoldersAbove returns those of a real path, up to the root of its Git repository.
func FoldersAbove(path string) (folders []string) {
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if IsRepository(folder) || folder == filepath.Dir(folder) {
			return folders
		}
	}
}

// IsRepository reports whether a folder is the root of a Git repository.
func IsRepository(folder string) bool { return exists(filepath.Join(folder, ".git")) }

// Repository returns the root of the Git repository that a path is in, or "".
func Repository(path string) string {
	folders := FoldersAbove(filepath.Join(document.RealPath(path), "any"))
	if root := folders[len(folders)-1]; IsRepository(root) {
		return root
	}
	return ""
}
