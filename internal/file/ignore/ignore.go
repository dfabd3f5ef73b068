// Package ignore says which paths under a folder are kept out, by .gitignore files and by patterns of their syntax.
package ignore

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/convgen/convgen/internal/file/document"
)

// Filter judges the paths under a root, which itself is never kept out. It is not safe for concurrent use.
type Filter struct {
	root     string
	excludes []pattern
	folders  map[string]*folder
	tracked  func() map[string]bool
}

// folder is one at or under the root.
type folder struct {
	// files are the .gitignore files that apply in it, the outermost first.
	files []file
	// names lead to it from the root of the file system.
	names             []string
	excluded, ignored bool
}

// file is a .gitignore in a folder of some depth.
type file struct {
	depth    int
	patterns []pattern
}

// New takes patterns whose paths start at the root or at the current folder, or are absolute.
func New(root string, excludes []string) (*Filter, error) {
	f := &Filter{root: filepath.Clean(root), folders: map[string]*folder{}}
	for _, text := range excludes {
		slashed := filepath.ToSlash(text)
		if strings.HasPrefix(slashed, "./") {
			slashed = slashed[1:]
		}
		p, err := parse(slashed)
		if err != nil {
			return nil, fmt.Errorf("%q is no pattern, since %w; write it as in a .gitignore", text, err)
		}
		f.excludes = append(f.excludes, p)
	}
	f.tracked = sync.OnceValue(f.listTracked)
	return f, nil
}

// Ignores takes a path that starts with the root. A file that Git tracks counts, whatever a .gitignore says.
func (f *Filter) Ignores(path string, isFolder bool) bool {
	if path = filepath.Clean(path); path == f.root {
		return false
	}
	at := f.judge(path, isFolder)
	return at.excluded || at.ignored && !f.tracked()[path]
}

// judge has all that is in a folder kept out with it, as Git does.
func (f *Filter) judge(path string, isFolder bool) folder {
	at := *f.enter(filepath.Dir(path))
	at.names = append(slices.Clip(at.names), filepath.Base(path))
	if !at.excluded && f.excludes != nil {
		at.excluded, _ = verdict(f.excludes, isFolder, f.spellings(path, at.names)...)
	}
	at.ignored = at.ignored || at.isIgnored(isFolder)
	return at
}

func (f *Filter) spellings(path string, absolute []string) [][]string {
	all := [][]string{split(path), absolute, absolute[len(f.enter(f.root).names):]}
	if filepath.IsAbs(path) {
		if relative, err := filepath.Rel(document.RealPath("."), path); err == nil {
			all = append(all, split(relative))
		}
	}
	return all
}

func (at folder) isIgnored(isFolder bool) bool {
	for _, each := range slices.Backward(at.files) {
		if ignored, decided := verdict(each.patterns, isFolder, at.names[each.depth:]); decided {
			return ignored
		}
	}
	return false
}

func (f *Filter) enter(path string) *folder {
	if at := f.folders[path]; at != nil {
		return at
	}
	var at folder
	if path == f.root || path == filepath.Dir(path) {
		at = above(document.RealPath(path))
	} else {
		at = f.judge(path, true)
	}
	at.read(path)
	f.folders[path] = &at
	return &at
}

func (at *folder) read(path string) {
	if isRepository(path) {
		at.files = nil
	}
	name := filepath.Join(path, ".gitignore")
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() { // Git follows no link to one
		content, _ := os.ReadFile(name) // without it, more is read
		at.files = append(slices.Clip(at.files), file{len(at.names), parseFile(string(content))})
	}
}

// above returns a root with its repository's files from above it, unless those keep out the root or all in it.
func above(root string) folder {
	var folders []string
	for path := root; !isRepository(path); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return folder{names: split(root)}
		}
		folders = append(folders, filepath.Dir(path))
	}
	var at folder
	for _, path := range slices.Backward(folders) {
		if at.names = split(path); at.isIgnored(true) {
			return folder{names: split(root)}
		}
		at.read(path)
	}
	at.names = split(root)
	if anything := (folder{files: at.files, names: append(split(root), "\x00")}); at.isIgnored(true) ||
		anything.isIgnored(false) {
		at.files = nil
	}
	return at
}

func isRepository(path string) bool {
	_, err := os.Stat(filepath.Join(path, ".git"))
	return err == nil
}

func split(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// listTracked has the folders too. It is empty outside a repository, and without git.
func (f *Filter) listTracked() map[string]bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z")
	git.Dir = f.root
	out, _ := git.Output()
	tracked := map[string]bool{}
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		for path := filepath.Join(f.root, name); path != f.root && !tracked[path]; path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked
}
