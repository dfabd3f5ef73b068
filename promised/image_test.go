package promised

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

var copiedFolder = regexp.MustCompile(`(?m)^COPY (\S+) \S+$`)

// No test builds the image, so this one stands in for its compiler.
func TestTheImageCopiesWhatTheCommandImports(t *testing.T) {
	copied := copiedFolder.FindAllStringSubmatch(testkit.Read(t, testkit.Path("Dockerfile")), -1)
	imported := testkit.MustGo(t, testkit.Path(), "list", "-deps", "./cmd/convgen")
	testkit.Contains(t, imported, module+"templates")
	for _, path := range strings.Fields(imported) {
		folder, isOwn := strings.CutPrefix(path, module)
		holds := func(match []string) bool { return strings.HasPrefix(folder+"/", match[1]+"/") }
		if isOwn && !slices.ContainsFunc(copied, holds) {
			t.Errorf("the Dockerfile does not copy %s", folder)
		}
	}
}
