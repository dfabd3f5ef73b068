package promised

import (
	"go/constant"
	"go/types"
	"regexp"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/convgen/convgen/internal/testkit"
)

func TestMarksAddedSinceTheFirstReleaseAreInAStoredObjectToo(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, module+"internal/format/record")
	testkit.Must(t, err)
	objects, scope := testkit.Read(t, "format1", "objects.jsonl"), loaded[0].Types.Scope()
	objects = regexp.MustCompile(`\.[0-9a-f]{8}\\":`).ReplaceAllString(objects, `\":`) // the name of a via step
	markType := scope.Lookup("Mark").Type()
	for _, name := range scope.Names() {
		if mark, ok := scope.Lookup(name).(*types.Const); ok && mark.Type() == markType {
			testkit.Contains(t, objects, `\"`+constant.StringVal(mark.Val())+`\":{`)
		}
	}
}
