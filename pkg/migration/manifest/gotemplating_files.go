package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// stepKey is a step whose code is elsewhere, with the real path of its Composition.
type stepKey struct{ file, function, folder string }

// joinGoTemplates makes a unit of each folder of function-go-templating's templates.
func (r *run) joinGoTemplates(sources []*source) {
	free, templates := map[string]*source{}, []string(nil)
	for _, s := range sources {
		if s.role != primary || s.isStream {
			continue
		}
		if free[s.realPath] = s; gotemplating.IsTemplate(templateText(*s)) && mention.ChartOf(s.Path) == "" {
			templates = append(templates, s.realPath)
		}
	}
	if templates == nil {
		return
	}
	folders := gotemplating.Folders(templates, r.composites.Steps())
	r.templateFolders = map[stepKey][]*gotemplating.Folder{}
	folderOf := func(file string) *gotemplating.Folder { return folders[file] }
	for _, f := range xslices.Unique(xslices.Map(templates, folderOf)) {
		members := map[string]bool{}
		u := &unit{work: func() (map[string]*outcome, error) { return r.migrateGoTemplates(f, members) }}
		for _, file := range f.Files() {
			if s := free[document.RealPath(file)]; s != nil && (s.unit == nil || folders[s.realPath] == f) {
				s.unit, members[s.realPath] = u, true
			}
		}
		for _, user := range f.Users {
			key := stepKey{document.RealPath(user.Composition.File), user.Function, user.Folder}
			r.templateFolders[key] = append(r.templateFolders[key], f)
		}
	}
}

// templateText takes a copy, so that the text does not stay. It is "" for code, and for what the run cannot read.
func templateText(s source) string {
	if s.size > mostSearchedSize || s.readOnly != "" && s.readOnly != mention.Template {
		return ""
	}
	if text, _ := s.read(); text != nil {
		return text.Content
	}
	return ""
}

// templatesIn leaves out what else a repository keeps beside them.
func templatesIn(f *gotemplating.Folder, input gotemplating.Input) (files, texts []string) {
	for _, file := range xslices.Filter(f.Files(), func(file string) bool { return isWanted(f.Path, file, false) }) {
		s := newSource(f.Path, file)
		text := templateText(*s)
		if gotemplating.IsTemplate(text) || isSourceName(file) && input.Joins(text) {
			files, texts = append(files, s.realPath), append(texts, text)
		}
	}
	return files, texts
}

func (r *run) foldersOf(file string, step *jsontree.Node) []*gotemplating.Folder {
	folder := step.Get("input").Get("fileSystem").Get("dirPath").Text()
	return r.templateFolders[stepKey{file, step.Get("functionRef").Get("name").Text(), folder}]
}

// templatesOf returns the texts of the files that a step runs, as far as they are among the run's.
func (r *run) templatesOf(file string, step *jsontree.Node) []string {
	return xslices.FlatMap(r.foldersOf(file, step), func(f *gotemplating.Folder) []string {
		_, texts := templatesIn(f, gotemplating.InputOf(step.Get("input")))
		return texts
	})
}

// hasTemplates reports whether a step names a folder of the run's.
func (r *run) hasTemplates(file string, step *jsontree.Node) bool {
	return slices.ContainsFunc(r.foldersOf(file, step), func(f *gotemplating.Folder) bool { return !f.IsGuess })
}
