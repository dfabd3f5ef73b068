// Package fileset holds the files that a command will write, so that all are
// ready before the first is touched and none is ever half written.
package fileset

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Set maps paths to their contents. Nil content removes the file.
type Set map[string][]byte

// Stale returns the paths that are not yet as the set has them.
func (s Set) Stale() ([]string, error) {
	var stale []string
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if isStream(path) {
			stale = append(stale, path)
			continue
		}
		current, err := read(path)
		if err != nil {
			return nil, err
		}
		if !same(current, s[path]) {
			stale = append(stale, path)
		}
	}
	return stale, nil
}

// KeepCRLF leaves alone each file that differs only in the line ends that Git gives it on Windows.
func (s Set) KeepCRLF() {
	for path, content := range s {
		current, err := os.ReadFile(path) // Stale reports one that cannot be read
		if err == nil && content != nil &&
			bytes.Equal(bytes.ReplaceAll(current, []byte("\r\n"), []byte("\n")), content) {
			s[path] = current
		}
	}
}

// Target returns where a path's links lead, or the path itself if there is no such file.
func Target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// read returns nil if there is no such file.
func read(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// isStream is true for such as /dev/stdout, which can be neither compared nor replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
