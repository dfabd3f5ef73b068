package mention

import (
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
)

var (
	startsAPIVersion = regexp.MustCompile(`^\s*(- +)*apiVersion:\s`)
	startsKey        = regexp.MustCompile(`^[\w"'./-]+:(\s|$)`)
	startsAction     = regexp.MustCompile(`^(\{[{%]|[$%]\{|#)`)
	// foreignAction is one of Go, Jinja, Terraform, a shell or ytt. Its groups have what is inside.
	foreignAction = regexp.MustCompile(`(?s:\{\{(.*?)\}\}|\{%(.*?)%\})|[$%]\{((?:[^{}\n]|\{[^{}\n]*\})*)\}` +
		`|#@([^\r\n]*)|\$\w+|\$\([^)\n]*\)`)
	actionWord = regexp.MustCompile(`^[-~+\s]*([\w/]*)`)
	indentCall = regexp.MustCompile(`\|\s*n?indent \d+`)
	assignment = regexp.MustCompile(`^[-~+\s]*(\$?\w+\s*:?=[^=]|set\s|/\*|load\()`)
)

// blockAround reads the block YAML that a line is in, which may be a part of any other text.
func (t *Text) blockAround(line int) (root *declaration.Node, offset int) {
	if !startsAPIVersion.MatchString(t.Lines[line]) {
		return nil, 0
	}
	const reach = 2000
	column, startsItem := columnOf(t.Lines[line])
	isInside := func(at int) (inside, isItem bool) {
		content := strings.TrimSpace(t.Lines[at])
		other, isItem := columnOf(t.Lines[at])
		isOwn := other == column && startsKey.MatchString(strings.TrimPrefix(content, "- "))
		return content == "" || startsAction.MatchString(content) || other > column || isOwn, isItem && isOwn
	}
	first, end := line, line+1
	for !startsItem && first > max(0, line-reach) {
		var inside bool
		if inside, startsItem = isInside(first - 1); !inside {
			break
		}
		first--
	}
	for ; end < min(len(t.Lines), line+reach); end++ {
		if inside, isItem := isInside(end); !inside || isItem {
			break
		}
	}
	text := strings.Join(t.Lines[first:end], "\n") + "\n"
	if startsItem {
		text = strings.Replace(text, "-", " ", 1)
	}
	template, err := gotemplate.Read(asGoTemplate(text), gotemplate.Options{})
	if err != nil {
		return nil, 0
	}
	for _, root := range template.Declarations() {
		if root.Named("apiVersion")[0].Line == line-first+1 {
			return root, first
		}
	}
	return nil, 0
}

// asGoTemplate keeps of each action only whether it is a condition, a loop or a value. Lines stay where they are.
func asGoTemplate(text string) string {
	depth := 0
	text = foreignAction.ReplaceAllStringFunc(text, func(action string) string {
		inside := strings.Join(foreignAction.FindStringSubmatch(action)[1:], "")
		left, body := "{{ ", ".x "+indentCall.FindString(inside)
		if strings.HasPrefix(action, "{{-") {
			left = "{{- "
		}
		switch word := actionWord.FindStringSubmatch(inside)[1]; {
		case word == "if", word == "with":
			body, depth = "if .x", depth+1
		case word == "for", word == "range":
			body, depth = "range .x", depth+1
		case depth > 0 && (word == "else" || word == "elif"):
			body = "else if .x"
		case depth > 0 && (word == "end" || word == "endif" || word == "endfor"):
			body, depth = "end", depth-1
		case strings.HasPrefix(word, "end"), word == "else", word == "elif", strings.Contains(word, "/"),
			assignment.MatchString(inside):
			body = "$x := 0"
		}
		return left + body + strings.Repeat("\n", strings.Count(action, "\n")) + " }}"
	})
	return text + strings.Repeat("{{ end }}", depth)
}
