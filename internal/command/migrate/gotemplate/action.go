package gotemplate

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// An action's bytes are masked by one of these. YAML allows neither.
const (
	outputMask = '\x01'
	silentMask = '\x02'
	masks      = "\x01\x02"
)

type span struct{ start, end int }

// action is what stands between two delimiters.
type action struct {
	span
	// body is without the delimiters and the space.
	body                  span
	trimsLeft, trimsRight bool
	// keyword is if, else, end and the like, or "/*" for a comment.
	keyword string
	pipe    *parse.PipeNode
	// template is the name that it includes or defines.
	template string
	// previous is the if or the else before an else or an end. An end's first is the one that it closes.
	previous, first *action
	// next is the else or the end after an if, an else and the like.
	next *action
	// open are the if, else and so on that are around what follows it, the outermost first.
	open []*action
}

func (a *action) isOutput() bool {
	if a.keyword != "" || a.pipe == nil {
		return a.keyword == "template"
	}
	return len(a.pipe.Decl) == 0 && nameOf(a.pipe.Cmds[len(a.pipe.Cmds)-1]) != "fail"
}

// branches returns those that open actions stand for.
func branches(open []*action) (all []declaration.Branch) {
	for _, a := range open {
		b := declaration.Branch{Of: a.first.start, Repeats: a.keyword == "range"}
		for earlier := a.previous; earlier != nil; earlier = earlier.previous {
			b.Arm++
		}
		all = append(all, b)
	}
	return all
}

var keywordText = regexp.MustCompile(`^(?:/\*|(?:if|else|end|with|range|define|block|template|break|continue)\b)`)

func (t *Template) parse(text string) (map[string]*parse.Tree, error) {
	tree, trees := parse.New("template"), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, t.Left, t.Right, trees)
	return trees, err
}

func (t *Template) readActions() error {
	trees, err := t.parse(t.text)
	if err != nil {
		return err
	}
	var open []*action
	for at := 0; strings.Contains(t.text[at:], t.Left); {
		a := t.actionAt(at + strings.Index(t.text[at:], t.Left))
		switch a.keyword {
		case "else", "end":
			a.previous, open = open[len(open)-1], open[:len(open)-1]
			a.first, a.previous.next = a.previous.first, a
		default:
			a.first = a
		}
		if slices.Contains([]string{"if", "else", "with", "range", "define", "block"}, a.keyword) {
			open = append(slices.Clip(open), a)
		}
		a.open, t.actions, at = open, append(t.actions, a), a.end
	}
	for _, each := range trees {
		t.notePipes(each.Root)
	}
	masked := []byte(t.text)
	for _, a := range t.actions {
		mask := byte(silentMask)
		if a.isOutput() {
			mask = outputMask
		}
		for i := a.start; i < a.end; i++ {
			masked[i] = mask
		}
	}
	t.masked = string(masked)
	return nil
}

// actionAt finds an action's end, which the parser does not keep. The text has parsed, so there is one.
func (t *Template) actionAt(start int) *action {
	const space = " \t\r\n"
	a, at := &action{}, start+len(t.Left)
	if a.trimsLeft = t.text[at] == '-' && strings.IndexByte(space, t.text[at+1]) >= 0; a.trimsLeft {
		at++
	}
	at = len(t.text) - len(strings.TrimLeft(t.text[at:], space))
	a.body.start, a.keyword = at, keywordText.FindString(t.text[at:])
	if a.keyword == "/*" {
		at += len("/*") + strings.Index(t.text[at+len("/*"):], "*/")
	}
	for !strings.HasPrefix(t.text[at:], t.Right) {
		literal, err := strconv.QuotedPrefix(t.text[at:])
		if err == nil && a.template == "" && slices.Contains([]string{"define", "template"}, a.keyword) {
			a.template, _ = strconv.Unquote(literal)
		}
		at += max(len(literal), 1)
	}
	body := t.text[a.body.start:at]
	if cut, found := strings.CutSuffix(body, "-"); found && cut != strings.TrimRight(cut, space) {
		body, a.trimsRight = cut, true
	}
	a.span, a.body.end = span{start, at + len(t.Right)}, a.body.start+len(strings.TrimRight(body, space))
	return a
}

func (t *Template) notePipes(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.ActionNode:
			branch.Pipe = n.Pipe
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		}
		if branch.Pipe != nil {
			a := t.actionsIn(span{int(branch.Pipe.Pos), len(t.text)})[0]
			a.pipe = branch.Pipe
			if first := a.pipe.Cmds[0]; nameOf(first) == "include" && len(first.Args) > 1 {
				a.template, _ = strconv.Unquote(first.Args[1].String()) // "" if it is computed
			}
		}
		t.notePipes(branch.List)
		t.notePipes(branch.ElseList)
	}
}

// actionsIn returns those that overlap a span.
func (t *Template) actionsIn(s span) []*action {
	first := sort.Search(len(t.actions), func(i int) bool { return t.actions[i].end > s.start })
	end := sort.Search(len(t.actions), func(i int) bool { return t.actions[i].start >= s.end })
	return t.actions[first:max(first, end)]
}

// openAt returns the if, else and so on that are around an offset.
func (t *Template) openAt(offset int) []*action {
	if before := t.actionsIn(span{0, offset}); len(before) > 0 {
		return before[len(before)-1].open
	}
	return nil
}

// nameOf returns the function that a command calls, or "".
func nameOf(command *parse.CommandNode) string {
	if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
		return function.Ident
	}
	return ""
}

// indentation returns an action's outermost indent or nindent. Its number is nil if that is computed.
func (a *action) indentation() (function string, width *parse.NumberNode) {
	for i := 0; a.pipe != nil && i < len(a.pipe.Cmds); i++ {
		if command := a.pipe.Cmds[i]; len(command.Args) > 1 && strings.TrimPrefix(nameOf(command), "n") == "indent" {
			function = nameOf(command)
			width, _ = command.Args[1].(*parse.NumberNode)
		}
	}
	return function, width
}

// printsAsItIs reports whether an action does nothing to a text but indent and trim it.
func (a *action) printsAsItIs() bool {
	return a.pipe == nil || !slices.ContainsFunc(a.pipe.Cmds[1:], func(command *parse.CommandNode) bool {
		return !slices.Contains([]string{"indent", "nindent", "trim"}, nameOf(command))
	})
}

// startsLines reports whether an action's output is where it is wherever the action stands.
func (a *action) startsLines() bool {
	function, _ := a.indentation()
	return function == "nindent" && !a.isTrimmed()
}

// isTrimmed reports whether an action's output starts where the action does, whatever it indents.
func (a *action) isTrimmed() bool {
	return a.pipe != nil && nameOf(a.pipe.Cmds[len(a.pipe.Cmds)-1]) == "trim"
}
