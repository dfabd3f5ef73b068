package promised

import (
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
)

var (
	declaredCode = regexp.MustCompile(`(\w+) += Code\{"(.*)"\}`)
	listedCode   = regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| [A-Z`\\[c].+ \\| .+ \\|$")
)

// codes returns the Go names and the spellings, in the order of their declarations.
func codes(t *testing.T) (names, spellings []string) {
	source := testkit.Read(t, testkit.Path("internal", "model", "finding", "code.go"))
	for _, match := range declaredCode.FindAllStringSubmatch(source, -1) {
		names, spellings = append(names, match[1]), append(spellings, match[2])
	}
	return names, spellings
}

func TestPromisedCodes(t *testing.T) {
	_, spellings := codes(t)
	testkit.Promised(t, "findings.txt", spellings)
	if len(slices.Compact(slices.Sorted(slices.Values(spellings)))) != len(spellings) {
		t.Error("two codes are spelled alike")
	}
}

func TestTheManualListsEachCodeWithItsRemedy(t *testing.T) {
	var listed []string
	for _, match := range listedCode.FindAllStringSubmatch(testkit.Read(t, testkit.Path("docs", "findings.md")), -1) {
		listed = append(listed, match[1])
	}
	_, spellings := codes(t)
	if diff := cmp.Diff(spellings, listed); diff != "" {
		t.Errorf("-code.go +findings.md:\n%s", diff)
	}
}

// The compiler refuses every literal of the two types but the empty one.
func TestEachFindingHasACodeAndEachCodeAUse(t *testing.T) {
	for _, closed := range []reflect.Type{reflect.TypeFor[finding.Finding](), reflect.TypeFor[finding.Code]()} {
		if closed.NumField() != 1 || closed.Field(0).IsExported() {
			t.Errorf("another package can write a literal of %s", closed)
		}
	}
	var source strings.Builder
	for _, folder := range []string{"cmd", "internal", "pkg"} {
		testkit.Must(t, filepath.WalkDir(testkit.Path(folder), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				source.WriteString(testkit.Read(t, path))
			}
			return err
		}))
	}
	if empty := regexp.MustCompile(`.*[^\]]finding\.(Finding|Code)\{\}.*`).FindString(source.String()); empty != "" {
		t.Errorf("this has no code: %s", empty)
	}
	names, _ := codes(t)
	for _, name := range names {
		if !regexp.MustCompile(`(finding\.|return )` + name + `\b`).MatchString(source.String()) {
			t.Errorf("nothing reports %s", name)
		}
	}
}
