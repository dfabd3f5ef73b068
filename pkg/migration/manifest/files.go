package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/ignore"
	"github.com/convgen/convgen/internal/model/finding"
)

const stdinPath = "-"

// role says what a run does with a file.
type role int

const (
	// primary is a manifest, a template or a file that was named. The result has it, and --out copies it.
	primary role = iota
	// searched is any other text. The result has it only with a note.
	searched
	// skipped is a folder that could not be read.
	skipped
)

var (
	// templateExtensions are those of files that are there to make manifests.
	templateExtensions = []string{".tpl", ".tmpl", ".gotmpl", ".j2", ".k", ".cue", ".jsonnet", ".libsonnet"}
	// proseExtensions are those of documentation, records and leftovers, which declare nothing.
	proseExtensions = []string{
		".md", ".mdx", ".markdown", ".rst", ".adoc", ".html", ".svg", ".log", ".csv", ".lock", ".sum", ".map",
		".diff", ".patch", ".orig", ".rej", ".bak", ".swp", ".snap", ".golden", ".tfstate", ".backup",
		".asciidoc", ".mdown", ".htm", ".org", ".rtf", ".tex", ".textile",
	}
	// proseName is documentation whose extension does not say so. Any other .txt may be a manifest or a script.
	proseName = regexp.MustCompile(`(?i)^(readme|change_?log|changes|history|news|(release[-_]?)?notes|upgrading` +
		`|contributing|faq|todo|authors|notice|licen[cs]e|copying)([-_.]v?\d[\d.]*|([-_.][\w.-]+)?\.te?xt)?$`)
	// toolFolders are hidden folders that no one writes by hand.
	toolFolders = []string{
		".git", ".hg", ".svn", ".jj", ".cache", ".work", ".up", ".terraform", ".terragrunt-cache", ".venv", ".tox",
		".direnv", ".devbox", ".history", ".idea", ".mypy_cache", ".pytest_cache", ".yarn", ".kclvm",
	}
	// vendorFolders hold other people's code, or a compiler's. Only their manifests and templates are read.
	vendorFolders = []string{"vendor", "node_modules", "site-packages", "__pycache__", "third_party", "dist"}
)

func isSourceName(path string) bool {
	return document.IsManifestName(path) || slices.Contains(templateExtensions, filepath.Ext(path)) ||
		slices.Contains(kustomize.FileNames, filepath.Base(path))
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." && name != ".." }

// namesBelow returns those on the way from a folder to a path.
func namesBelow(root, path string) []string {
	relative, _ := filepath.Rel(root, path) // the path starts with the root
	return strings.Split(relative, string(filepath.Separator))
}

// isProse takes the names on the way to a file.
func isProse(names []string) bool {
	name := names[len(names)-1]
	extension := strings.ToLower(filepath.Ext(name))
	return slices.Contains(proseExtensions, extension) || strings.HasSuffix(name, "~") || proseName.MatchString(name) ||
		extension == ".txt" && (slices.Contains(names, "docs") || slices.Contains(names, "doc"))
}

// isWanted says what a walk from a root enters and lists.
func isWanted(root, path string, isFolder bool) bool {
	name := filepath.Base(path)
	if !isFolder {
		names := namesBelow(root, path)
		isVendored := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(vendorFolders, name) })
		return isSourceName(path) || !isVendored && !isProse(names)
	}
	isTools := func(name string) bool { return slices.Contains(toolFolders, name) }
	// A mounted ConfigMap has its files again under two dots, and a hidden repository is a copy or a worktree.
	isCopy := strings.HasPrefix(name, "..") || slices.ContainsFunc(namesBelow(root, path), isHidden) &&
		kustomize.IsRepository(path)
	target, _ := os.Readlink(path) // Upbound's projects link to models that are made later
	return !isCopy && !isTools(name) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(target), "/"), isTools)
}

// listSources reads nothing but streams. It leaves out an export of live objects that lies in a folder to migrate.
// The manifests and templates that are kept out come apart, since they may still depend on the others.
func listSources(paths []string, options Options) (sources, excluded []*source, err error) {
	seen := map[string]*source{}
	for _, root := range paths {
		filter, err := ignore.New(root, options.Exclude)
		if err != nil {
			return nil, nil, fmt.Errorf("--exclude: %w", err)
		}
		if root == stdinPath {
			s := &source{File: File{Path: "stdin"}, isStream: true}
			s.Before, s.err = document.ReadAll(s.Path, options.Stdin)
			sources = append(sources, s)
			continue
		}
		inside := exportsIn(root, options.Objects)
		files, unread, err := document.Walk([]string{root}, func(path string, isFolder bool) bool {
			mayDepend := isFolder && !slices.Contains(vendorFolders, filepath.Base(path)) || isSourceName(path)
			return isWanted(root, path, isFolder) && (mayDepend || !filter.Ignores(path, isFolder))
		})
		if err != nil {
			return nil, nil, err
		}
		for _, path := range files {
			s := newSource(root, path)
			switch earlier := seen[s.realPath]; {
			case slices.ContainsFunc(inside, func(export string) bool { return document.IsWithin(s.realPath, export) }):
				continue
			case filter.Ignores(path, false):
				excluded = append(excluded, s)
				continue
			case earlier == nil:
				sources, seen[s.realPath] = append(sources, s), s
			case earlier.role == searched && s.role == primary:
				*earlier = *s
			}
			if s.role == primary {
				s = seen[s.realPath]
				s.copyPaths = append(s.copyPaths, copyPath(root, path, len(paths) == 1))
			}
		}
		for _, folder := range unread {
			if !filter.Ignores(folder.Path, true) {
				sources = append(sources, skippedFolder(folder))
			}
		}
	}
	return sources, slices.DeleteFunc(excluded, func(s *source) bool { return seen[s.realPath] != nil }), nil
}

func skippedFolder(folder document.Skipped) *source {
	s := &source{File: File{Path: folder.Path, isFolder: true}, role: skipped}
	s.found = finding.List{finding.FolderSkipped.At(finding.Place{File: s.Path}, folder.Problem, folder.Remedy)}
	return s
}

func exportsIn(root string, exports []string) (inside []string) {
	root = document.RealPath(root)
	for _, export := range exports {
		if export := document.RealPath(export); document.IsWithin(export, root) && export != root {
			inside = append(inside, export)
		}
	}
	return inside
}

func newSource(root, path string) *source {
	s := &source{File: File{Path: path}, realPath: document.RealPath(path), readOnly: mention.LanguageOf(path).Name}
	names := namesBelow(root, path)
	switch hidden := slices.IndexFunc(names, isHidden); {
	case path == filepath.Clean(root):
	case !isSourceName(path):
		s.role = searched
	case hidden >= 0:
		s.role, s.hidden = searched, filepath.Join(root, filepath.Join(names[:hidden+1]...))
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // it can be read only once
		s.isStream = true
		s.Before, s.err = document.ReadFile(path)
	} else if err == nil {
		s.size = info.Size()
	}
	return s
}

func copyPath(root, path string, isOnlyRoot bool) string {
	relative, err := filepath.Rel(root, path)
	switch {
	case err != nil || relative == ".":
		return filepath.Base(path)
	case isOnlyRoot:
		return relative
	}
	return filepath.Join(filepath.Base(document.RealPath(root)), relative)
}

// nameHiddenFolder makes one finding of all that a hidden manifest has, since naming it has it migrated.
func (s *source) nameHiddenFolder() {
	if s.hidden == "" {
		return
	}
	at := slices.IndexFunc(s.found, finding.Finding.IsError)
	if at < 0 {
		s.found = nil
		return
	}
	s.found = finding.List{finding.FolderSkipped.Atf(s.found[at].Place,
		"this is left to migrate, but %s is hidden; name it on the command line", s.hidden)}
}
