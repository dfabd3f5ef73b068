package generate

import (
	"slices"

	"github.com/convgen/convgen/pkg/migration"
)

// xrdReader returns the file that lets the generated tests read XRDs, if they must.
func xrdReader(project *migration.Project, root *rootPackage) []source {
	if !slices.ContainsFunc(project.Planned(), func(kind *migration.Kind) bool { return kind.XRD() != "" }) {
		return nil
	}
	const reader = `import _ "github.com/convgen/convgen/pkg/migration" // so that the tests read XRDs`
	return []source{{filePrefix + "xrd_test.go", []byte("package " + root.Package + "\n\n" + reader + "\n")}}
}
