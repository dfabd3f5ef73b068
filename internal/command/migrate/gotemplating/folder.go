package gotemplating

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Folder has the files that a step joins to one template.
type Folder struct {
	Path string
	// Users are the steps that seem to run it. Nothing in a repository says for sure what an image or a volume has.
	Users []composite.Step
	// IsGuess says that none of them names it.
	IsGuess bool
	// has reports whether a folder under it is a part of it.
	has func(string) bool
}

// Folders returns the folder of each template, by its real path.
func Folders(templates []string, steps []composite.Step) map[string]*Folder {
	hasTemplate, named := map[string]bool{}, map[string]bool{}
	for _, file := range templates {
		hasTemplate[filepath.Dir(file)] = true
	}
	for _, step := range steps {
		named[path.Base(step.Folder)] = true
	}
	byPath, byFile := map[string]*Folder{}, map[string]*Folder{}
	for _, file := range templates {
		root := rootOf(filepath.Dir(file), hasTemplate, named)
		if byPath[root] == nil {
			byPath[root] = &Folder{Path: root, has: func(inner string) bool {
				return byPath[inner] == nil && (hasTemplate[inner] || named[filepath.Base(root)])
			}}
		}
		byFile[file] = byPath[root]
	}
	link(xslices.Map(slices.Sorted(maps.Keys(byPath)), func(p string) *Folder { return byPath[p] }), steps)
	return byFile
}

// rootOf returns the nearest folder that a step names, or else the outermost of those that all have templates.
func rootOf(folder string, hasTemplate, named map[string]bool) string {
	const mostLevels = 3
	for above, i := folder, 0; i <= mostLevels; above, i = filepath.Dir(above), i+1 {
		if named[filepath.Base(above)] {
			return above
		}
	}
	for folder != filepath.Dir(folder) && hasTemplate[filepath.Dir(folder)] {
		folder = filepath.Dir(folder)
	}
	return folder
}

// link gives each step the nearest folders of its dirPath's name. A project of Upbound's has a function for each
// folder, whose name ends in the folder's. What remains of the steps with a dirPath gets what remains of the folders.
func link(folders []*Folder, steps []composite.Step) {
	byName := xslices.GroupBy(folders, func(f *Folder) string { return filepath.Base(f.Path) })
	var rest []composite.Step
	for _, step := range steps {
		candidates := byName[path.Base(step.Folder)]
		for i := 0; step.Folder == "" && candidates == nil && i < len(step.Function); i++ {
			candidates = xslices.Filter(byName[step.Function[i:]], func(f *Folder) bool {
				return filepath.Base(filepath.Dir(f.Path)) == "functions"
			})
		}
		if candidates == nil && step.Folder != "" {
			rest = append(rest, step)
		}
		for _, f := range nearest(candidates, step) {
			f.Users = append(f.Users, step)
		}
	}
	unused := xslices.Filter(folders, func(f *Folder) bool { return f.Users == nil })
	for _, step := range rest {
		for _, f := range nearest(unused, step) {
			f.Users, f.IsGuess = append(f.Users, step), true
		}
	}
}

// nearest returns those of some sorted folders that share the longest path with a step's Composition.
func nearest(folders []*Folder, step composite.Step) []*Folder {
	if len(folders) < 2 {
		return folders
	}
	from := func(prefix string) int {
		at, _ := slices.BinarySearchFunc(folders, prefix, func(f *Folder, p string) int {
			return strings.Compare(f.Path, p)
		})
		return at
	}
	for above := document.RealPath(step.Composition.File); above != filepath.Dir(above); above = filepath.Dir(above) {
		if start, end := from(above+string(filepath.Separator)), from(above+string(filepath.Separator+1)); start < end {
			return folders[start:end]
		}
	}
	return folders
}

// Files returns what the function would join, in its order.
func (f *Folder) Files() (files []string) {
	// The run reports what cannot be read.
	_ = filepath.WalkDir(f.Path, func(file string, entry fs.DirEntry, _ error) error {
		switch isHidden := strings.HasPrefix(filepath.Base(file), "."); {
		case entry == nil || file == f.Path:
		case entry.IsDir() && (isHidden || !f.has(file)):
			return filepath.SkipDir
		case !entry.IsDir() && !isHidden:
			files = append(files, file)
		}
		return nil
	})
	return files
}
