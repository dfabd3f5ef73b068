package bump

import (
	"fmt"
	"go/ast"
	"regexp"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

var (
	validationMarker = regexp.MustCompile(`^//\s*\+kubebuilder:validation:(items:)?XValidation:`)
	// An argument's value is a Go string, or bare text up to the next comma.
	markerArgument = regexp.MustCompile(`\s*(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|[^,]*)`)
)

// inMarkers rewrites the validation rules in the comment of a type or a field.
//
// bump refuses a rule that cannot be carried over, but the first release did not.
// The versions that it made are in use, so here such a rule only gets a warning.
func (r *pruner) inMarkers(file *goFile, comments *ast.CommentGroup, at fieldpath.Path) (edits []edit) {
	for i := 0; comments != nil && i < len(comments.List); i++ {
		comment := comments.List[i]
		match := validationMarker.FindStringSubmatch(comment.Text)
		if match == nil {
			continue
		}
		self := at
		if match[1] != "" {
			self = at.With(fieldpath.EveryItem)
		}
		arguments := markerArgument.FindAllStringSubmatch(comment.Text[len(match[0]):], -1)
		old := readMarker(arguments)
		next, result := old.carry(self, r.removed)
		if result.Problem != nil {
			warning := finding.RuleChanged.Atf(finding.Place{File: file.path, Path: self.String()},
				"%s: %s %s, since %v; write it again for forProvider",
				r.kind, describeRule(self, old.rule), describeChange(old.rule, next.rule), result.Problem)
			r.warnings = append(r.warnings, warning)
		}
		switch {
		case next == old:
		case next.rule == "":
			edits = append(edits, file.removal(nil, comment, nil))
		default:
			edits = append(edits, file.replacement(comment, match[0]+writeMarker(arguments, next)))
		}
	}
	return edits
}

func describeChange(old, next string) string {
	switch next {
	case "":
		return "is left out"
	case old:
		return "no longer means the same"
	}
	return fmt.Sprintf("becomes `%s` and no longer means the same", next)
}

func readMarker(arguments [][]string) (v validation) {
	members := v.members()
	for _, argument := range arguments {
		if member := members[argument[1]]; member != nil {
			*member = argumentValue(argument[2])
		}
	}
	return v
}

// writeMarker keeps the text of the arguments that stay the same.
func writeMarker(arguments [][]string, v validation) string {
	var written []string
	members := v.members()
	for _, argument := range arguments {
		switch member := members[argument[1]]; {
		case member == nil || *member == argumentValue(argument[2]):
			written = append(written, argument[0])
		case *member != "":
			written = append(written, argument[1]+"="+strconv.Quote(*member))
		}
	}
	return strings.Join(written, ",")
}

func argumentValue(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return strings.TrimSpace(text)
}
