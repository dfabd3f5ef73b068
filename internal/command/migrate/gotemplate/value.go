package gotemplate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// readInline gives a node the form of a value that is no block.
func (r *reader) readInline(n *declaration.Node, s *syntax) {
	masked := r.maskedAt(s.value)
	if strings.IndexAny(masked, "[{") == 0 && !strings.ContainsRune(masked, silentMask) {
		f := flowReader{reader: r, at: s.value.start, end: s.value.end}
		if f.collection(n, s) && f.skip() == 0 {
			return
		}
		n.Children, s.isFlow, s.value.end = nil, false, f.end
	}
	n.Form, s.isAlias = declaration.Computed, masked[0] == '*'
	if actions := r.actionsIn(s.value); len(actions) == 1 && actions[0].span == s.value {
		s.action = actions[0]
	}
	if value := r.literal(s.value); value.Kind() < jsontree.Array {
		n.Literal = value
	}
	if n.Name == "kind" {
		if text, isConstant := r.constant(s.action); isConstant {
			n.Form, n.Literal = declaration.Scalar, jsontree.NewString(text)
		}
	}
	isAlways := len(r.openAt(s.value.start)) <= len(n.Branches)
	if n.Literal != nil && !strings.ContainsAny(masked, masks) && (isAlways || s.head == span{}) {
		n.Form = declaration.Scalar
	}
}

// constant returns what an action prints, if that is a variable which the text only ever sets to one string.
func (t *Template) constant(a *action) (text string, isConstant bool) {
	if a == nil || a.pipe == nil {
		return "", false
	}
	if t.assigned == nil {
		t.assigned = map[string]string{}
		for _, other := range t.actions {
			for i := 0; other.pipe != nil && i < len(other.pipe.Decl); i++ {
				name, value := other.pipe.Decl[i].Ident[0], printed(other.pipe.Cmds)
				if earlier, isSet := t.assigned[name]; isSet && earlier != value {
					value = ""
				}
				t.assigned[name] = value
			}
		}
	}
	text, err := strconv.Unquote(t.assigned[strings.TrimSuffix(a.pipe.String(), " | quote")])
	return text, err == nil
}

// literal returns what a span means as YAML with a word for each action, or nil.
func (t *Template) literal(at span) *jsontree.Node {
	text := t.withWords(at)
	if plainWord.MatchString(text) && !document.MayNotBeText(text) {
		return jsontree.NewString(text)
	}
	documents, err := document.Parse("", []byte("key: "+text+"\n"))
	if err != nil || len(documents) != 1 {
		return nil
	}
	return documents[0].Value().Member("key")
}

var (
	plainWord = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	word      = regexp.MustCompile(`convgen(\d+)action`)
)

// withWords returns a span's text with a word in the place of each action, which withActions undoes.
func (t *Template) withWords(at span) string {
	var out strings.Builder
	for _, a := range t.actionsIn(at) {
		fmt.Fprintf(&out, "%sconvgen%daction", t.text[at.start:a.start], a.start)
		at.start = a.end
	}
	return out.String() + t.text[at.start:at.end]
}

func (t *Template) withActions(text string) string {
	return word.ReplaceAllStringFunc(text, func(match string) string {
		start, _ := strconv.Atoi(word.FindStringSubmatch(match)[1]) // 0 is no action's unless it is one's
		if actions := t.actionsIn(span{start, start + 1}); len(actions) == 1 && actions[0].start == start {
			return t.text[start:actions[0].end]
		}
		return match
	})
}

// flowReader reads what is between brackets.
type flowReader struct {
	*reader
	at, end, depth int
}

// skip passes space and comments, and returns the next byte, or 0.
func (f *flowReader) skip() byte {
	for ; f.at < f.end; f.at++ {
		switch c := f.masked[f.at]; c {
		case ' ', '\t', '\r', '\n':
		case '#':
			f.at += strings.IndexByte(f.masked[f.at:f.end]+"\n", '\n')
		default:
			return c
		}
	}
	return 0
}

func (f *flowReader) collection(n *declaration.Node, s *syntax) bool {
	const deepest = 100
	closer := byte('}')
	n.Form, s.isFlow = declaration.Object, true
	if f.masked[f.at] == '[' {
		n.Form, closer = declaration.List, ']'
	}
	f.depth++
	for f.at++; f.skip() != closer; {
		if f.depth > deepest || !f.entry(n, s) || f.skip() != ',' && f.skip() != closer {
			return false
		}
		if f.skip() == ',' {
			f.at++
		}
	}
	f.at++
	f.depth--
	s.value.end = f.at
	return true
}

func (f *flowReader) entry(parent *declaration.Node, outer *syntax) bool {
	n, s := &declaration.Node{}, &syntax{inFlow: true, isItem: parent.Form == declaration.List}
	if !s.isItem {
		s.head = f.scalar()
		if n.Name = f.literal(s.head).Text(); f.skip() != ':' || strings.ContainsAny(f.maskedAt(s.head), masks+"<") {
			return false
		}
		f.at++
	}
	next := f.skip()
	s.value = span{f.at, f.at}
	f.adopt(parent, outer.row, n, s)
	if next == '[' || next == '{' {
		return f.collection(n, s)
	}
	if s.value = f.scalar(); s.hasValue() {
		f.readInline(n, s)
	}
	return s.hasValue()
}

var plainInFlow = regexp.MustCompile(`^(?:[^\s,:\[\]{}#]|:[^\s,\[\]{}]|[ \t]+[^\s,:\[\]{}#])*`)

func (f *flowReader) scalar() span {
	first, start := f.skip(), f.at
	if first == '"' || first == '\'' {
		f.at = min(max(f.at, document.ClosingQuote(f.masked[:f.end], f.at))+1, f.end)
	} else {
		f.at += len(plainInFlow.FindString(f.masked[min(f.at, f.end):f.end]))
	}
	return span{start, f.at}
}
