package config

import (
	"os"
	"path/filepath"
)

// Find returns the default file of the current folder, or else the nearest one above
// it in the same Go module, since go generate runs in a subfolder. It returns "" for none.
func Find() string {
	exists := func(folder, name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	}
	if exists(".", DefaultFile) {
		return DefaultFile
	}
	found := ""
	for folder := "."; !exists(folder, "go.mod"); {
		absolute, err := filepath.Abs(folder)
		if err != nil || absolute == filepath.Dir(absolute) {
			return "" // there is no module
		}
		if folder = filepath.Join(folder, ".."); found == "" && exists(folder, DefaultFile) {
			found = filepath.Join(folder, DefaultFile)
		}
	}
	return found
}
