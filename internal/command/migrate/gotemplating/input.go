package gotemplating

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	group   = "gotemplating.fn.crossplane.io"
	nameKey = group + "/composition-resource-name"
)

// Input is how a step has its template parsed and run.
type Input struct {
	Left, Right string
	// missingKey is text/template's option.
	missingKey string
}

// InputOf takes a step's input, which may be nil.
func InputOf(input *jsontree.Node) Input {
	in := Input{Left: "{{", Right: "}}", missingKey: "missingkey=default"}
	if left, right := input.Get("delims").Get("left").Text(), input.Get("delims").Get("right").Text(); left != "" &&
		right != "" {
		in.Left, in.Right = left, right
	}
	for _, option := range input.Get("options").Texts() {
		if option == "missingkey=zero" || option == "missingkey=error" {
			in.missingKey = option
		}
	}
	return in
}

// WithBraces returns a text with the usual delimiters, so that a search can tell its actions from YAML.
func (in Input) WithBraces(text string) string {
	return strings.NewReplacer(in.Left, "{{", in.Right, "}}").Replace(text)
}

// Inline returns the paths of the texts in a step's input, and none for another function's.
func Inline(input *jsontree.Node) (paths []fieldpath.Path) {
	if !strings.HasPrefix(input.Get("apiVersion").Text(), group+"/") || input.Get("source").Text() != "Inline" {
		return nil
	}
	if one := fieldpath.Of("inline", "template"); one.In(input).Text() != "" {
		return []fieldpath.Path{one}
	}
	several := fieldpath.Of("inline", "templates")
	for i := range several.In(input).Items() {
		paths = append(paths, several.Item(i))
	}
	return paths
}

var marks = []string{
	nameKey, ".observed.composite", ".observed.resources", "setResourceNameAnnotation", "getComposedResource",
	"getCompositeResource",
}

// IsTemplate reports whether a file's text uses what only this function has.
func IsTemplate(text string) bool {
	return hasMark(text) && mayBeTemplate(text)
}

// Joins reports whether a file beside a template is a part of it, and no manifest or another tool's template.
func (in Input) Joins(text string) bool {
	sharing := regexp.MustCompile(regexp.QuoteMeta(in.Left) + `[^\n]*(\$|\b(define|include|template) )`)
	return (hasMark(text) || sharing.MatchString(text)) && mayBeTemplate(text)
}

func hasMark(text string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

var isOther = regexp.MustCompile(`compositeTypeRef|functionRef|kind"?: *"?(Composition|GoTemplate)\b|\.Values\.`)

// mayBeTemplate is false for Helm's, and for a manifest that only holds one, as a Composition or a ConfigMap does.
func mayBeTemplate(text string) bool {
	if isOther.MatchString(text) {
		return false
	}
	const none = -1
	scalarKey, isInScalar := none, false
	for line := range strings.Lines(text) {
		content, column := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " "))
		switch {
		case scalarKey != none && (content == "" || column > scalarKey):
			isInScalar = isInScalar || hasMark(line)
		case hasMark(line):
			return true
		case strings.HasSuffix(strings.TrimRight(content, "-+"), " |"):
			scalarKey = column
		default:
			scalarKey = none
		}
	}
	return !isInScalar
}
