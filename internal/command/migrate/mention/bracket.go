package mention

import (
	"regexp"
	"slices"
	"strings"
)

// token is a word, a string, a sign, or a pair of brackets with what is in them.
type token struct {
	// text is the opening bracket of a pair.
	text  string
	line  int
	inner []*token
	// startsLine says that nothing stands before it on its line.
	startsLine bool
}

var tokenText = regexp.MustCompile(tripleQuoted + "|`[^`]*`|" + quoted + `|-?[\w$][\w./$-]*|\n|[=!<>:]=|\S`)

var closers = map[string]string{"{": "}", "[": "]", "(": ")"}

func (t *token) isQuoted() bool { return len(t.text) > 1 && strings.ContainsAny(t.text[:1], "\"'`") }

func (t *token) isWord() bool { return !isNotInWord(rune(t.text[len(t.text)-1])) }

func (t *token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

// unquoted leaves escapes as they are, since no name has any.
func (t *token) unquoted() string { return strings.Trim(t.text, "\"'`") }

// typedBrackets returns the pairs that have the word apiVersion directly in them, by that word's line.
func typedBrackets(text string) map[int][]*token {
	found, open := map[int][]*token{}, []*token{{}}
	line, startsLine := 0, true
	for _, span := range tokenText.FindAllStringIndex(text, -1) {
		t, around := &token{text: text[span[0]:span[1]], line: line, startsLine: startsLine}, open[len(open)-1]
		line, startsLine = line+strings.Count(t.text, "\n"), t.text == "\n"
		switch {
		case startsLine:
		case t.text == closers[around.text]:
			open = open[:len(open)-1]
		default:
			around.inner = append(around.inner, t)
			if closers[t.text] != "" {
				open = append(open, t)
			} else if t.unquoted() == "apiVersion" && around.is("{", "(") {
				found[t.line] = append(found[t.line], around)
			}
		}
	}
	return found
}

// keyIn returns the name that tokens start with, and the value after its colon or equals sign.
func keyIn(tokens []*token) (name string, value []*token) {
	if len(tokens) < 3 || !tokens[0].isWord() && !tokens[0].isQuoted() {
		return "", nil
	}
	at := 1
	if tokens[at].is("+") { // Jsonnet merges
		at++
	}
	if !tokens[at].is(":", "=") || at+1 == len(tokens) {
		return "", nil
	}
	return tokens[0].unquoted(), tokens[at+1:]
}

// entries parts what is in brackets at commas, and at the line breaks that stand for one in HCL, CUE and KCL.
func (t *token) entries() (all [][]*token) {
	start := 0
	for i, each := range t.inner {
		name, _ := keyIn(t.inner[i:])
		follows := i > start && each.startsLine && (name != "" || each.is("{")) && !t.inner[i-1].is("?", ":", "=")
		switch {
		case each.is(",", ";"):
			all, start = append(all, t.inner[start:i]), i+1
		case follows:
			all, start = append(all, t.inner[start:i]), i
		}
	}
	return slices.DeleteFunc(append(all, t.inner[start:]), func(entry []*token) bool { return len(entry) == 0 })
}
