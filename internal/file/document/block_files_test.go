package document_test

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/testkit"
)

func TestBlockReaderAgreesOnTheProjectsFiles(t *testing.T) {
	compareFiles(t, testkit.Path())
}

func TestBlockReaderAgreesOnRealProviders(t *testing.T) {
	names := []string{"aws", "azuread", "ecs", "openstack"}
	testkit.Providers(t, names, func(t *testing.T, _, dir string) { compareFiles(t, dir) })
}

// compareFiles also holds that what controller-gen wrote is never left to the library.
func compareFiles(t *testing.T, folder string) {
	t.Helper()
	files, err := document.Files(folder)
	testkit.Must(t, err)
	taken := 0
	for _, file := range files {
		content := testkit.Read(t, file)
		for _, part := range document.Split(content) {
			text := content[part.Start:part.End]
			if document.AgreesWithLibrary(t, text) {
				taken++
			} else if strings.Contains(text, "controller-gen.kubebuilder.io/version") &&
				!strings.Contains(text, "convgen.dev") {
				t.Errorf("%s:%d was declined", file, part.Line)
			}
		}
	}
	if taken == 0 {
		t.Errorf("nothing in %s was compared", folder)
	}
}
