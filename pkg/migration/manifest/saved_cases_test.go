package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/testkit"
)

func TestOverlaysAndCodeFromWindowsGiveTheSameFindings(t *testing.T) {
	catalog := demoCatalog(t)
	for _, name := range []string{"code", "overlays-hold"} {
		archive, err := txtar.ParseFile(testkit.Path("pkg", "migration", "manifest", "testdata", name+".txtar"))
		testkit.Must(t, err)
		t.Chdir(t.TempDir())
		last := len(archive.Files) - 1
		for _, file := range archive.Files[:last] {
			testkit.Write(t, ".", file.Name, "\ufeff"+strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
		}
		result, err := Migrate(catalog, []string{"."}, Options{})
		testkit.Must(t, err)
		if diff := cmp.Diff(string(archive.Files[last].Data), printed(result)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}
