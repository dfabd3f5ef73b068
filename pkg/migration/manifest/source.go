package manifest

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const stdinPath = "-"

// source is a file on its way through a migration.
type source struct {
	File
	text      *rewrite.Text
	documents []*rewrite.Document
	objects   []*object
	kinds     []*kind
	// readOnly says what the file is, if it is only searched for mentions.
	readOnly string
	err      error
}

// otherLanguages are the extensions of files that make manifests.
var otherLanguages = map[string]string{
	".tpl": aTemplate, ".tmpl": aTemplate, ".gotmpl": aTemplate, ".j2": aTemplate,
	".k": "KCL", ".cue": "CUE", ".jsonnet": "Jsonnet", ".libsonnet": "Jsonnet",
}

const (
	aTemplate = "a template"
	aPatch    = "a kustomize patch"
)

func isSourceName(name string) bool {
	return document.IsManifestName(name) || otherLanguages[filepath.Ext(name)] != "" ||
		slices.Contains(kustomizationNames, filepath.Base(name))
}

// readSources leaves out an export of live objects that only happens to lie in a folder to migrate.
func readSources(paths, exports []string, stdin io.Reader) ([]*source, error) {
	var sources []*source
	seen := map[string]*source{}
	for _, root := range paths {
		if root == stdinPath {
			s := &source{File: File{Path: "stdin"}}
			s.Before, s.err = document.ReadAll(s.Path, stdin)
			sources = append(sources, s)
			continue
		}
		files, _, err := document.Walk([]string{root}, func(path string, isFolder bool) bool {
			return !strings.HasPrefix(filepath.Base(path), ".") && (isFolder || isSourceName(path))
		})
		if err != nil {
			return nil, err
		}
		for _, export := range exports {
			export = identity(export)
			if isWithin(export, identity(root)) && export != identity(root) {
				files = slices.DeleteFunc(files, func(path string) bool { return isWithin(identity(path), export) })
			}
		}
		for _, path := range files {
			s := seen[identity(path)]
			if s == nil {
				s = &source{File: File{Path: path}}
				sources, seen[identity(path)] = append(sources, s), s
			}
			s.copyPaths = append(s.copyPaths, copyPath(root, path, len(paths) == 1))
		}
	}
	patches := kustomizePatches(sources)
	return parallel.Map(sources, func(s *source) (*source, error) {
		if s.copyPaths != nil {
			s.Before, s.err = document.ReadFile(s.Path)
		}
		s.After = s.Before
		if s.err == nil {
			s.err = s.parse(patches)
		}
		return s, nil
	})
}

// identity is the same for all paths to a file.
func identity(path string) string {
	path = fileset.Target(path)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func copyPath(root, path string, isOnlyRoot bool) string {
	relative, err := filepath.Rel(root, path)
	switch {
	case err != nil || relative == ".":
		return filepath.Base(path)
	case isOnlyRoot:
		return relative
	}
	return filepath.Join(filepath.Base(identity(root)), relative)
}

func (s *source) parse(patches map[string]bool) (err error) {
	s.text, err = rewrite.Decode(s.Path, s.Before)
	if err != nil {
		return err
	}
	content := s.text.Content
	hasActions := strings.Contains(content, "{{") || strings.Contains(content, "{%")
	s.readOnly = otherLanguages[filepath.Ext(s.Path)]
	switch {
	case s.readOnly != "":
	case patches[identity(s.Path)]:
		s.readOnly = aPatch
	case hasActions && isInChart(s.Path), yttDirective.MatchString(content):
		s.readOnly = aTemplate
	default:
		s.documents, err = s.text.Documents()
	}
	switch {
	case err == nil:
	case hasActions && hasBareAction.MatchString(content):
		s.readOnly = aTemplate
	case filepath.Ext(s.Path) == ".json" && !strings.Contains(content, "apiVersion"): // editors' settings have comments
	default:
		return err
	}
	for _, d := range s.documents {
		s.addObjects(d, nil, d.Value)
	}
	return nil
}

var (
	// hasBareAction finds template actions that stand where YAML has a key or a value.
	hasBareAction = regexp.MustCompile(`(?m)^[^"'#\n]*\{[{%]|\{\{[^}\n]*"`)
	yttDirective  = regexp.MustCompile(`(?m)(^|\s)#@`)
	helmAction    = regexp.MustCompile(`\{\{[^}]*\.(Values|Release|Chart)\.`)
)

func (s *source) addObjects(d *rewrite.Document, at fieldpath.Path, value *jsontree.Node) {
	if items, path := rewrite.ListItems(value, at); items != nil {
		for i, item := range items.Items() {
			s.addObjects(d, path.Item(i), item)
		}
		return
	}
	text := value.String()
	readOnly := !isComposition(value) && (strings.Contains(text, `"$patch":`) || helmAction.MatchString(text))
	if value.Get("sops").Get("mac") != nil { // it covers each value's path
		s.readOnly, readOnly = "an encrypted file", true
	}
	s.objects = append(s.objects, &object{source: s, document: d, at: at, value: value, readOnly: readOnly})
}

// isInChart reports whether Helm would render a file.
func isInChart(path string) bool {
	for folder := filepath.Dir(identity(path)); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(folder, "..", "Chart.yaml")); err == nil {
			return true
		}
	}
	return false
}
