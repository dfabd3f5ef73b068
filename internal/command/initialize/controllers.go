package initialize

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// setupFiles returns the files in which upjet lists a scope's controllers.
func (p *provider) setupFiles(folder string) []*source {
	return slices.DeleteFunc(slices.Clone(p.load(folder).files), func(s *source) bool {
		return !s.isGenerated() || !strings.HasSuffix(s.path, "_setup.go")
	})
}

// generatesWebhooks warns of a scope that an older upjet has generated.
func (p *provider) generatesWebhooks(folder string) bool {
	files := p.setupFiles(folder)
	if len(files) > 0 && !strings.Contains(files[0].text, "func "+setupWebhook) {
		p.warn(files[0].placeAt(0), "this has no "+setupWebhook+", so an older upjet may have generated the provider",
			"run make generate before the bump, which freezes the old version's files")
		return false
	}
	return len(files) > 0
}

const noWebhookSource = `
// %s is called by upjet's setup. This package has no webhook.
func %[1]s(%s) error { return nil }
`

// completeControllers gives each hand-written controller package the function that upjet's setup calls in it.
func (p *provider) completeControllers() {
	done := map[string]bool{}
	for _, root := range controllerRoots {
		for _, setup := range p.setupFiles(root) {
			for _, spec := range setup.syntax.Imports {
				folder := p.folderOf(importPath(spec))
				if folder == "" || done[folder] || exists(path.Join(folder, "zz_controller.go")) {
					continue
				}
				done[folder] = true
				f, ok := p.load(folder).function("Setup")
				if ok && f.Type.Params.NumFields() > 0 && !f.file.pkg.declares(setupWebhook) {
					s, manager := f.file, f.Type.Params.List[0].Type
					s.insert(len(s.text), fmt.Sprintf(noWebhookSource, setupWebhook, s.textOf(manager)))
				}
			}
		}
	}
}
