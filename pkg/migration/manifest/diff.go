package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
)

// Diff returns the change as a unified diff, or "".
func (f *File) Diff() string {
	if !f.hasNewText() {
		return ""
	}
	path := filepath.ToSlash(withoutLinks(f.Path))
	from, to := "a/"+path, "b/"+path
	if filepath.IsAbs(path) {
		from, to = path, path
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", asGitNames(from), asGitNames(to))
	rewrite.Hunks(&out, f.Before, rewrite.LineEdits(f.Before, f.After, f.cuts))
	return out.String()
}

// withoutLinks returns where a path leads, since neither git apply nor patch follows a link.
func withoutLinks(path string) string {
	target := fileset.Target(path)
	if filepath.IsAbs(path) {
		if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink == 0 {
			return path
		}
		return target
	}
	if relative, err := filepath.Rel(document.RealPath("."), target); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return target
}

// asGitNames writes a file's name for a diff's header, as Git does without core.quotePath.
func asGitNames(name string) string {
	const special, letters = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var escaped strings.Builder
	for _, c := range []byte(name) {
		switch at := strings.IndexByte(special, c); {
		case at >= 0:
			escaped.WriteString(`\` + letters[at:at+1])
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, c)
		default:
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() > len(name) {
		name = `"` + escaped.String() + `"`
	}
	if strings.Contains(name, " ") {
		name += "\t" // else patch ends the name at the space
	}
	return name
}
