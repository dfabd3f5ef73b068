// Package stamp writes into CRD files what their conversions need there: the
// webhook setting, and the kind's rules.
package stamp

import (
	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/crdedit"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// Add puts the CRD files that need a change into the set.
func Add(project *migration.Project, files fileset.Set) error {
	for _, kind := range project.Planned() {
		definition, err := kind.Definition()
		if err != nil {
			return err
		}
		file, line := kind.Source()
		editor := crdedit.Editor{Files: files, At: document.Position{File: file, Line: line}, Name: kind.CRDName()}
		if err := editor.UseWebhook(definition); err != nil {
			return err
		}
		if definition.Annotations[config.StampKey] == kind.Rules {
			continue
		}
		var rules *jsontree.Node
		if kind.Rules != "" {
			rules = jsontree.NewString(kind.Rules)
		}
		if err := editor.Set(rules, "metadata", "annotations", config.StampKey); err != nil {
			return err
		}
	}
	return nil
}
