package initialize

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
)

// source is a file, with the edits to make in its text. Syntax only gives their places, so all else stays as it is.
type source struct {
	path string
	// text has no CRLF, if every line of the file has.
	text  string
	crlf  bool
	edits []edit

	syntax *ast.File
	pkg    *goPackage
	// imports maps names to paths, those that edits add included.
	imports map[string]string
}

type edit struct {
	start, end int
	text       string
}

func readSource(path string) (*source, error) {
	content, err := os.ReadFile(path)
	s := &source{path: path, text: string(content)}
	if lines := strings.Count(s.text, "\n"); lines > 0 && lines == strings.Count(s.text, "\r\n") {
		s.text, s.crlf = strings.ReplaceAll(s.text, "\r\n", "\n"), true
	}
	return s, err
}

func (s *source) isTemplate() bool { return path.Ext(s.path) != ".go" }

func (s *source) isGenerated() bool { return strings.HasPrefix(path.Base(s.path), "zz_") }

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	printsNothing  = regexp.MustCompile(`^\{\{-?\s*(/\*|\$\w+\s*:?=|(if|else|end|range|with)\b)`)
)

// parse reads a template as the Go that it has when each action is a name, or blank, of the action's length.
func (s *source) parse(text string) (*ast.File, error) {
	if s.isTemplate() {
		text = templateAction.ReplaceAllStringFunc(text, func(action string) string {
			if printsNothing.MatchString(action) {
				return strings.Repeat(" ", len(action))
			}
			return strings.Repeat("_", len(action))
		})
	}
	return parser.ParseFile(token.NewFileSet(), s.path, text, parser.ParseComments|parser.SkipObjectResolution)
}

// offset relies on each file having a file set of its own.
func offset(position token.Pos) int { return int(position) - 1 }

func (s *source) textOf(node ast.Node) string { return s.text[offset(node.Pos()):offset(node.End())] }

func (s *source) placeAt(at int) finding.Place {
	return finding.Place{File: s.path, Line: 1 + strings.Count(s.text[:at], "\n")}
}

func (s *source) place(node ast.Node) finding.Place { return s.placeAt(offset(node.Pos())) }

func (s *source) lineStart(at int) int { return strings.LastIndexByte(s.text[:at], '\n') + 1 }

func (s *source) nextLine(at int) int {
	line, _, _ := strings.Cut(s.text[at:], "\n")
	return min(at+len(line)+1, len(s.text))
}

// aboveComment returns the start of a line, or of the comment on top of it.
func (s *source) aboveComment(at int) int {
	at = s.lineStart(at)
	for at > 0 {
		above := s.lineStart(at - 1)
		line := strings.TrimSpace(s.text[above:at])
		if !strings.HasPrefix(line, "//") || strings.HasPrefix(line, "//go:") {
			break
		}
		at = above
	}
	return at
}

// indented gives lines the indentation of the one that a node starts on.
func (s *source) indented(lines string, like ast.Node) string {
	line := s.text[s.lineStart(offset(like.Pos())):]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	var out strings.Builder
	for line := range strings.Lines(lines) {
		if line != "\n" {
			out.WriteString(indent)
		}
		out.WriteString(line)
	}
	return out.String()
}

func (s *source) insert(at int, text string) { s.edits = append(s.edits, edit{at, at, text}) }

func (s *source) replace(node ast.Node, text string) {
	s.edits = append(s.edits, edit{offset(node.Pos()), offset(node.End()), text})
}

// insertBefore adds whole lines above a statement or a field.
func (s *source) insertBefore(node ast.Node, lines string) {
	at := offset(node.Pos())
	if strings.TrimSpace(s.text[s.lineStart(at):at]) != "" {
		s.insert(at, lines)
		return
	}
	s.insert(s.aboveComment(at), s.indented(lines, node))
}

func (s *source) edited() ([]byte, error) {
	slices.SortStableFunc(s.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var out strings.Builder
	done := 0
	for _, e := range s.edits {
		out.WriteString(s.text[done:e.start] + e.text)
		done = e.end
	}
	text := out.String() + s.text[done:]
	if s.syntax != nil {
		if _, err := s.parse(text); err != nil {
			return nil, fmt.Errorf("the edited file would not be Go; run gofmt on it, and try again: %w", err)
		}
		// A family's mains must stay what their template gives.
		if !s.isTemplate() && !s.isGenerated() && formatted(s.text) == s.text {
			text = formatted(text)
		}
	}
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

// formatted is for text that parses.
func formatted(text string) string {
	out, _ := format.Source([]byte(text))
	return cmp.Or(string(out), text)
}
