package diff

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// Markdown writes release notes: what changes for the provider's users.
// For them a break stays one, whatever the config says.
func (r Report) Markdown(w io.Writer) {
	r = slices.Clone(r)
	for i, e := range r {
		if e.Breaking {
			r[i].Severity = finding.Error
		} else if e.Warning != "" {
			r[i].Severity = finding.Warning
		}
	}
	fmt.Fprintf(w, "## API changes\n\n%s\n", r.summary())
	for _, part := range r.parts() {
		fmt.Fprintf(w, "\n### %s\n", part.title)
		for _, section := range part.sections() {
			fmt.Fprintf(w, "\n#### %s\n\n", heading(section[0].Change))
			for _, e := range section {
				fmt.Fprintf(w, "- %s\n", finding.Join(" ", sentence(e.Change), plain(e.Accepted)))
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

	migration.BoundTightened:         "has a tighter limit",
	migration.FormatChanged:          "must have another format",
	migration.LogicChanged:           "has other conditions",
	migration.RuleTightened:          "must pass another validation rule",
	migration.NullableRemoved:        "can no longer be null",
	migration.DefaultChanged:         "has another default",
	migration.ListTypeChanged:        "has another list type",
	migration.MapTypeChanged:         "has another map type",
	migration.UnknownFieldsPruned:    "no longer keeps unknown fields",
	migration.SubresourceChanged:     "A subresource has changed",
	migration.SelectableFieldRemoved: "no longer works in a field selector",
	migration.ColumnRemoved:          "kubectl get shows fewer columns",
	migration.VersionDeprecated:      "The version is deprecated",
	migration.UnknownChange:          "has a change that convgen does not know",
}

var markup = regexp.MustCompile("[\\\\`*_[\\]<>&|~#@!$:]")

var needsSubject = regexp.MustCompile(`^(is|has|must|no) `)

func plain(text string) string { return markup.ReplaceAllString(oneLine(text), `\$0`) }

func sentence(c migration.Change) string {
	text := phrases[c.Change]
	if c.Path != "" {
		text = codeSpan(c.Path) + " " + text
	} else if needsSubject.MatchString(text) {
		text = "The object " + text
	}
	text += inParentheses(plain(c.Detail))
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
