package manifest

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/testkit"
)

// However little of its object can be read, an old apiVersion is listed with the new one, and nothing changes.
func TestDamagedCodeIsStillListed(t *testing.T) {
	archive, err := txtar.ParseFile(testkit.Path("pkg", "migration", "manifest", "testdata", "listing.txtar"))
	testkit.Must(t, err)
	dir, random, written := t.TempDir(), rand.New(rand.NewPCG(5, 6)), 0
	scraps := strings.Split("{|}|[|]|(|,|:|=|\n|\n- |{{ x }}|{% else %}|%{ endif }|${|  |.|é|*|spec:|[]", "|")
	for _, file := range archive.Files {
		head, rest, _ := strings.Cut(string(file.Data), "demo.convgen.dev/v1beta1")
		for i := 0; i < 40 && strings.HasPrefix(file.Name, "db."); i++ {
			const kindEnd = 25 // the kind stays as it is
			text := rest[kindEnd:]
			for range 1 + random.IntN(4) {
				at := random.IntN(len(text) + 1)
				text = text[:at] + scraps[random.IntN(len(scraps))] + text[min(at+random.IntN(4), len(text)):]
			}
			text = strings.ToValidUTF8(head+"demo.convgen.dev/v1beta1"+rest[:kindEnd]+text, "")
			testkit.Write(t, dir, fmt.Sprint(i, file.Name), text)
			written++
		}
	}
	result, err := Migrate(demoCatalog(t), []string{dir}, Options{})
	testkit.Must(t, err)
	if len(result.Files) != written {
		t.Errorf("%d of %d files are listed", len(result.Files), written)
	}
	for _, file := range result.Files {
		if file.Changes() || len(file.Findings) == 0 || !strings.Contains(file.Findings[0].Message, "demo.convgen.dev/v1beta2") {
			t.Errorf("%s: %v\n%s", filepath.Base(file.Path), file.Findings, file.Before)
		}
	}
}
