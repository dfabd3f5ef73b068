// Package fileset holds the files that a command will write, so that all are
// ready before the first is touched and none is ever half written.
package fileset

import (
	"bytes"
	"errors"
	"fmt"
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
		current, err := os.ReadFile(path)
		missing := errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			return nil, err
		}
		if missing != (s[path] == nil) || !bytes.Equal(current, s[path]) {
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

// Write brings the stale files up to date and returns their paths. It stages
// every file beside its place before it renames any. Files keep their modes,
// and links stay links.
func (s Set) Write() ([]string, error) {
	stale, err := s.Stale()
	if err != nil {
		return nil, err
	}
	staged := map[string]string{}
	defer func() {
		for _, temporary := range staged {
			_ = os.Remove(temporary) // it is gone if it was renamed
		}
	}()
	for _, path := range stale {
		if s[path] == nil {
			continue
		}
		staged[path], err = stage(Target(path), s[path])
		if err != nil {
			return nil, fmt.Errorf("cannot write %s, so no file was changed: %w", path, err)
		}
	}
	for _, path := range stale {
		if s[path] != nil {
			err = os.Rename(staged[path], Target(path))
		} else {
			err = os.Remove(path)
		}
		if err != nil {
			return nil, err
		}
		if s[path] == nil {
			_ = os.Remove(filepath.Dir(path)) // only an empty folder goes
		}
	}
	return stale, nil
}

// Target returns where a path's links lead, or the path itself if there is no such file.
func Target(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func stage(path string, content []byte) (string, error) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".convgen-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Chmod(mode), file.Close())
}
