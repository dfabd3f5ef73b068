package promised

import (
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
	"github.com/convgen/convgen/pkg/migration/storage"
)

// Programs may write these without keys, so they can gain no field. A conversion holds that, and go vet allows it.
var (
	_ = storage.Finding(struct{ CRD, Object, Path, Problem, Remedy string }{})
	_ = storage.Report(struct {
		Findings          []storage.Finding
		Warnings, Summary []string
	}{})
	_ = manifest.Note(struct {
		File                  string
		Line                  int
		Object, Path, Message string
	}{})
	_ = migration.Change(struct {
		CRD, From, To, Path   string
		Change                migration.ChangeType
		Step                  string
		Breaking              bool
		Detail, Warning, Rule string
	}{})
)
