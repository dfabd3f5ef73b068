package document

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// Files lists the paths that are files, and the YAML and JSON files under those that are folders.
// It skips hidden files and folders, and lists each file once. A folder that it cannot read is an error.
func Files(paths ...string) ([]string, error) {
	files, skipped, err := Walk(paths, func(path string, isFolder bool) bool {
		return !strings.HasPrefix(filepath.Base(path), ".") && (isFolder || IsManifestName(path))
	})
	for _, folder := range skipped {
		err = errors.Join(err, fmt.Errorf("%s: %s; %s", folder.Path, folder.Problem, folder.Remedy))
	}
	if err != nil {
		return nil, err
	}
	return xslices.Unique(files), nil
}

// Skipped is a folder that could not be read, or a link that may have led to one.
type Skipped struct{ Path, Problem, Remedy string }

// Walk lists the roots that are files, and the wanted files in the wanted folders under the others.
// It follows links. What only a link to a folder leads to comes last, and no folder is read twice.
func Walk(roots []string, wanted func(path string, isFolder bool) bool) ([]string, []Skipped, error) {
	w := walker{wanted: wanted, seen: map[string]bool{}}
	for _, root := range roots {
		info, err := os.Stat(root)
		switch {
		case err != nil:
			return nil, nil, pathError(root, err)
		case info.IsDir():
			w.folder(place{root, RealPath(root)}, false)
		default:
			w.file(place{filepath.Clean(root), RealPath(root)}, false)
		}
	}
	for i := 0; i < len(w.links); i++ { // each may add more
		w.folder(w.links[i], true)
	}
	return w.files, w.skipped, nil
}

// RealPath is the same for all paths to a file: absolute, and without links.
func RealPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	here, _ := os.Getwd() // without one, the path stays relative
	if target, err := filepath.EvalSymlinks(here); err == nil {
		here = target
	}
	return filepath.Join(here, path)
}

// IsWithin reports whether a path is a folder, or under it.
func IsWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// place is a path as it is shown, and its [RealPath].
type place struct{ path, target string }

type walker struct {
	wanted  func(path string, isFolder bool) bool
	seen    map[string]bool
	links   []place
	files   []string
	skipped []Skipped
}

func (w *walker) file(at place, linked bool) {
	if !linked || !w.seen[at.target] {
		w.files, w.seen[at.target] = append(w.files, at.path), true
	}
}

func (w *walker) folder(at place, linked bool) {
	if w.seen[at.target] {
		return
	}
	w.seen[at.target] = true
	entries, err := os.ReadDir(at.path)
	if err != nil {
		problem := fmt.Sprintf("this folder cannot be read: %v", errors.Unwrap(err))
		w.skipped = append(w.skipped, Skipped{at.path, problem, "make it readable, or name only the other folders"})
	}
	for _, entry := range entries {
		inner := place{filepath.Join(at.path, entry.Name()), filepath.Join(at.target, entry.Name())}
		switch {
		case entry.Type()&fs.ModeSymlink != 0:
			w.link(inner.path, at, linked)
		case entry.IsDir() && w.wanted(inner.path, true):
			w.folder(inner, linked)
		case entry.Type().IsRegular() && w.wanted(inner.path, false):
			w.file(inner, linked)
		}
	}
}

func (w *walker) link(path string, in place, linked bool) {
	at := place{path, RealPath(path)}
	info, err := os.Stat(path)
	switch {
	case err != nil && filepath.Ext(path) != "" && !mayNameAFolder(path):
		if IsManifestName(path) && w.wanted(path, false) {
			w.file(at, linked) // reading it says what is wrong
		}
	case err != nil:
		isProgram := filepath.Base(filepath.Dir(path)) == "bin" // as in a virtual environment from another machine
		if !isProgram && w.wanted(path, true) {
			problem := fmt.Sprintf("this link may be to a folder, and cannot be followed: %v", errors.Unwrap(err))
			w.skipped = append(w.skipped, Skipped{path, problem, "restore what it leads to, or remove it"})
		}
	case info.IsDir():
		if !IsWithin(in.target, at.target) && w.wanted(path, true) { // a link upwards is a cycle
			w.links = append(w.links, at)
		}
	case info.Mode().IsRegular() && w.wanted(path, false):
		w.file(at, linked)
	}
}

// mayNameAFolder reports whether what follows a name's last dot is no extension, as in v1.2 and conf.d.
func mayNameAFolder(path string) bool {
	extension := filepath.Ext(path)
	return extension == ".d" || strings.ContainsAny(extension[1:min(2, len(extension))], "0123456789")
}
