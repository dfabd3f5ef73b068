package config

import (
	"cmp"
	"os"
	"path/filepath"
)

// Find returns the default file of the current folder, or else the nearest one above
// it in the same Go module, since go generate runs in a subfolder. It returns "" for none.
func Find() string { return FindNearest(DefaultFile) }

// FindNearest is Find for the first file that matches one of the patterns.
func FindNearest(patterns ...string) string {
	found := firstIn(".", patterns)
	if found != "" {
		return found
	}
	for folder := "."; firstIn(folder, []string{"go.mod"}) == ""; {
		absolute, err := filepath.Abs(folder)
		if err != nil || absolute == filepath.Dir(absolute) {
			return "" // there is no module
		}
		folder = filepath.Join(folder, "..")
		found = cmp.Or(found, firstIn(folder, patterns))
	}
	return found
}

func firstIn(folder string, patterns []string) string {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(folder, pattern)) // the patterns are well formed
		for _, match := range matches {
			if _, err := os.Stat(match); err == nil {
				return match
			}
		}
	}
	return ""
}
