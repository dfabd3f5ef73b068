package crd

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/convgen/convgen/internal/file/document"
)

// File is a text with CRDs, and what messages call it.
type File struct {
	Name    string
	Content []byte
	// path is set in place of the content, for a text on disk.
	path string
}

func (f File) read() ([]byte, error) {
	if f.path == "" {
		return f.Content, nil
	}
	return document.ReadFile(f.path)
}

// heldSource is what a path stands for, if it is none of the user's.
type heldSource struct {
	name  string
	files []File
}

// Exported functions take CRDs as paths, and some read them twice. So a package, stdin or a cluster gets a path too.
var (
	held      sync.Map // of heldSource, by path
	heldCount atomic.Int64
)

// Hold returns a path at which [Load] finds these files, in this process only. Messages use the name.
func Hold(name string, files ...File) (path string) {
	path = fmt.Sprintf("%s#%d", name, heldCount.Add(1))
	held.Store(path, heldSource{name, files})
	return path
}

// ShowAs gives a file another name in messages and positions.
func ShowAs(path, name string) {
	held.Store(path, heldSource{name, []File{{Name: name, path: path}}})
}

func heldAt(path string) (heldSource, bool) {
	found, _ := held.Load(path)
	source, ok := found.(heldSource)
	return source, ok
}

func isHeld(path string) bool {
	_, ok := heldAt(path)
	return ok
}

// NameOf returns what messages call a path.
func NameOf(path string) string {
	if source, ok := heldAt(path); ok {
		return source.name
	}
	return path
}

func filesAt(paths []string) (files []File, err error) {
	onDisk, err := document.Files(slices.DeleteFunc(slices.Clone(paths), isHeld)...)
	for _, path := range onDisk {
		files = append(files, File{Name: path, path: path})
	}
	for _, path := range paths {
		source, _ := heldAt(path)
		files = append(files, source.files...)
	}
	return files, err
}

// ReadFile returns the content of the file that a position names, for a CRD that was loaded from the paths.
func ReadFile(name string, paths []string) ([]byte, error) {
	for _, path := range paths {
		source, _ := heldAt(path)
		if at := slices.IndexFunc(source.files, func(f File) bool { return f.Name == name }); at >= 0 {
			return source.files[at].read()
		}
	}
	return document.ReadFile(name)
}
