package kcl

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a range of offsets in a package's text.
type span struct{ start, end int }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken
	operatorToken
)

type token struct {
	span
	kind tokenKind
	// text is as it is written, so that $if is no keyword.
	text string
	// isFirst says that it starts a line that continues no other, and indent is that line's.
	isFirst bool
	indent  int
	// holes are a string's interpolations, each with its ${ and }.
	holes []span
}

// syntaxError is where a text stops being KCL.
type syntaxError struct {
	at      int
	problem string
}

func (e *syntaxError) Error() string { return e.problem }

var (
	numberText   = regexp.MustCompile(`^(?:0[xXoObB]\w+|(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?[A-Za-z]*)`)
	longOperator = regexp.MustCompile(`^(?:\.\.\.|->|(?:\*\*|//|<<|>>)=?|[-+*/%&|^<>=!]=)`)
)

// tokenize reads a part of a text. The last token is its end.
func tokenize(text string, part span) (tokens []token, comments []span, err *syntaxError) {
	text = text[:part.end]
	isFirst, lineStart, indent := true, part.start, 0
	for at := part.start; at < len(text); {
		rest := text[at:]
		switch r, size := utf8.DecodeRuneInString(rest); {
		case r == '\n':
			at++
			isFirst, lineStart = true, at
		case unicode.IsSpace(r) || r == '\uFEFF':
			at += size
		case r == '#':
			line, _, _ := strings.Cut(rest, "\n")
			comments = append(comments, span{at, at + len(strings.TrimRight(line, "\r"))})
			at += len(line)
		case r == '\\':
			line, _, _ := strings.Cut(rest, "\n")
			if strings.TrimSpace(line) != `\` {
				return nil, nil, &syntaxError{at, "a backslash does not end its line"}
			}
			at += len(line) + 1
		default:
			t, err := scan(text, at)
			if err != nil {
				return nil, nil, err
			}
			if isFirst {
				indent = at - lineStart
			}
			t.text, t.isFirst, t.indent = text[at:t.end], isFirst, indent
			tokens, at, isFirst = append(tokens, t), t.end, false
		}
	}
	return append(tokens, token{span: span{len(text), len(text)}, isFirst: true, indent: -1}), comments, nil
}

func scan(text string, at int) (token, *syntaxError) {
	rest := text[at:]
	sized := func(kind tokenKind, size int) (token, *syntaxError) {
		return token{span: span{at, at + size}, kind: kind}, nil
	}
	startsWith := func(offset int, set string) bool {
		return offset < len(rest) && strings.IndexByte(set, rest[offset]) >= 0
	}
	const quotes, digits = `"'`, "0123456789"
	switch r, _ := utf8.DecodeRuneInString(rest); {
	case startsWith(0, quotes) || startsWith(0, "rR") && startsWith(1, quotes):
		return scanString(text, at)
	case startsWith(0, digits) || r == '.' && startsWith(1, digits):
		return sized(numberToken, len(numberText.FindString(rest)))
	case isInWord(r) || r == '$':
		return sized(wordToken, len(rest)-len(strings.TrimLeftFunc(strings.TrimPrefix(rest, "$"), isInWord)))
	case startsWith(0, "()[]{},:?@~;"):
		return sized(operatorToken, 1)
	case startsWith(0, "-+*/%&|^<>=!."):
		return sized(operatorToken, max(len(longOperator.FindString(rest[:min(len(rest), 3)])), 1))
	default:
		return token{}, &syntaxError{at, "the character " + string(r) + " is not expected"}
	}
}

func isInWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// opening returns what a string starts with, and the quotes in that.
func opening(text string) (start, quotes string) {
	rest := strings.TrimLeft(text[:min(len(text), 4)], "rR")
	if quotes = rest[:1]; strings.HasPrefix(rest, strings.Repeat(quotes, 3)) {
		quotes = rest[:3]
	}
	return text[:strings.Index(text, quotes)+len(quotes)], quotes
}

func scanString(text string, start int) (token, *syntaxError) {
	t := token{span: span{start: start}, kind: stringToken}
	open, quotes := opening(text[start:])
	for at := start + len(open); at < len(text) && (len(quotes) > 1 || text[at] != '\n'); at++ {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, quotes):
			t.end = at + len(quotes)
			return t, nil
		case strings.HasPrefix(rest, "\\\r\n"), strings.HasPrefix(rest, "$${"):
			at += 2
		case rest[0] == '\\':
			at++
		case open == quotes && strings.HasPrefix(rest, "${"): // as in KCL, the first brace ends it
			if end := strings.IndexAny(rest, "}\n"); end > 0 && rest[end] == '}' {
				t.holes = append(t.holes, span{at, at + end + 1})
				at += end
			}
		}
	}
	return t, &syntaxError{start, "a string has no end"}
}

var (
	escape  = regexp.MustCompile(`(?s)\\(?:\r\n|.)|\$\$\{`)
	escaped = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", '\\': `\`, '"': `"`, '\'': "'", '$': "$", '\n': "",
		'\r': ""}
	rareCode = "01234567abfvxuUN"
)

// unescape returns the value of what is between a string's quotes and holes. It is false if that is not sure.
func unescape(text string, isRaw bool) (value string, isSure bool) {
	if isSure = true; !isRaw && strings.ContainsAny(text, `\$`) {
		text = escape.ReplaceAllStringFunc(text, func(code string) string {
			if plain, isKnown := escaped[code[1]]; isKnown && code[0] == '\\' {
				return plain
			}
			isSure = isSure && code[0] == '\\' && !strings.Contains(rareCode, code[1:])
			return code
		})
	}
	return text, isSure
}
