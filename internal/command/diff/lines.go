package diff

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/convgen/convgen/pkg/migration"
)

const breakingAdvice = "this breaks users of the earlier release; undo it, or make the change in a new version"

// Lines writes what breaks and what needs a decision as compilers do, for editors and
// CI: "file:line: error: text", with a rule to paste under it. The CRDs are at the paths.
func Lines(w io.Writer, changes []migration.Change, crdPaths []string) {
	changes = condensed(slices.DeleteFunc(slices.Clone(changes), func(c migration.Change) bool { return !c.Breaking && c.Warning == "" }))
	if len(changes) == 0 {
		return
	}
	places := newLocator(crdPaths)
	for _, section := range sections(changes) {
		shown := map[string]bool{"": true}
		for _, c := range section {
			severity := "warning"
			if c.Breaking {
				severity = "error"
			}
			fmt.Fprintf(w, "%s%s: %s: %s\n", places.prefix(c), severity, oneLine(c.String()), oneLine(cmp.Or(c.Warning, breakingAdvice)))
			if !shown[c.Rule] {
				shown[c.Rule] = true
				fmt.Fprintf(w, "    %s\n", oneLine(c.Rule))
			}
		}
	}
}
