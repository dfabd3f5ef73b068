package testkit

import (
	"regexp"
	"strings"
	"testing"
)

// shownCommand is a line of a code block, the end of a pipe, or code in a sentence or a table.
var shownCommand = regexp.MustCompile("(?m)(?:^ *|^//go:generate |\\| |`)(?:go tool |bin/)?convgen ([a-z][^`#>\n]*)")

// Shown returns the arguments of each convgen command in a section of the
// manual, in order. The section runs from a heading to the next; "" is the whole page.
func Shown(t testing.TB, page, heading string) (commands [][]string) {
	t.Helper()
	text := Read(t, Path(page))
	if heading != "" {
		_, rest, found := strings.Cut(text, "\n## "+heading+"\n")
		if !found {
			t.Fatalf("%s has no section %q", page, heading)
		}
		text, _, _ = strings.Cut(rest, "\n## ")
	}
	for i, part := range strings.Split(text, "```") {
		for _, match := range shownCommand.FindAllStringSubmatch(part, -1) {
			if inBlock := i%2 == 1; inBlock || match[0][0] == '`' {
				commands = append(commands, strings.Fields(match[1]))
			}
		}
	}
	return commands
}
