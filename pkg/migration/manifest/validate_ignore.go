package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func isOfValidation(f finding.Finding) bool {
	return slices.Contains([]finding.Code{finding.ObjectRejected, finding.UnknownField, finding.NotValidated}, f.Code)
}

// isIgnored reports whether the mark is on a path's line, or on a resource around
// it: beside its apiVersion or its kind, or among the comments above the object.
func (o *object) isIgnored(path fieldpath.Path) bool {
	d, content := o.document, bytes.TrimPrefix(o.source.Before, []byte("\uFEFF"))
	if d.End > len(content) || !bytes.Contains(content[d.Start:d.End], []byte(mention.IgnoreMark)) {
		return false
	}
	lines := strings.Split(string(content[d.Start:d.End]), "\n")
	lineOf := func(path fieldpath.Path) int { return min(d.Line(o.at.With(path...))-d.FirstLine(), len(lines)-1) }
	places := []int{lineOf(path)}
	for depth := range len(path) + 1 {
		if outer := path[:depth]; outer.In(o.value).Get("apiVersion") != nil {
			places = append(places, lineOf(outer.Child("apiVersion")), lineOf(outer.Child("kind")))
		}
	}
	for line := lineOf(nil) - 1; line >= 0 && isBlankOrComment(lines[line]); line-- {
		places = append(places, line)
	}
	return slices.ContainsFunc(places, func(line int) bool { return strings.Contains(lines[line], mention.IgnoreMark) })
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}
