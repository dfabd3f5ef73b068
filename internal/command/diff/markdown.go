package diff

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/convgen/convgen/pkg/migration"
)

// Markdown writes release notes: what changes for the provider's users.
func Markdown(w io.Writer, changes []migration.Change) {
	fmt.Fprintf(w, "## API changes\n\n%s\n", summary(changes))
	for _, part := range parts(changes) {
		fmt.Fprintf(w, "\n### %s\n", part.title)
		for _, section := range sections(part.changes) {
			fmt.Fprintf(w, "\n#### %s\n\n", heading(section[0]))
			for _, c := range section {
				fmt.Fprintf(w, "- %s\n", sentence(c))
			}
		}
	}
}

var phrases = map[migration.ChangeType]string{
	migration.Added:          "is new",
	migration.Removed:        "is removed",
	migration.ListToObject:   "is an object instead of a list",
	migration.ObjectToList:   "is a list instead of an object",
	migration.TypeChanged:    "has another type",
	migration.ValuesChanged:  "has new spellings for its values",
	migration.Hooked:         "The provider's own code converts part of it",
	migration.NameShortened:  "holds the short name instead of the full ID",
	migration.NewlyRequired:  "is now required",
	migration.EnumNarrowed:   "allows fewer values",
	migration.PatternChanged: "must match another pattern",
	migration.NoWebhook:      "names no webhook, so what differs between versions is pruned",
	migration.CRDAdded:       "The kind is new",
	migration.CRDRemoved:     "The kind is removed",
	migration.NamesChanged:   "has changed",
	migration.VersionAdded:   "The version is new",
	migration.VersionRemoved: "The version is no longer served",
	migration.StorageChanged: "Objects are now stored in the other version",
}

var markup = regexp.MustCompile("[\\\\`*_[\\]<>&|~#@!$:]")

func sentence(c migration.Change) string {
	text := phrases[c.Change]
	if c.Path != "" {
		text = codeSpan(c.Path) + " " + text
	}
	text += inParentheses(markup.ReplaceAllString(oneLine(c.Detail), `\$0`))
	if c.Step == "stash" && c.Warning != "" {
		text += ", and a value that is set there has no effect"
	}
	if c.Change == migration.StorageChanged && c.Warning != "" {
		text += ", which is new, so this release cannot be rolled back"
	}
	return text + "."
}

func codeSpan(text string) string {
	text, fence := oneLine(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
