package externalname

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

var caseFunctions = map[string]func(string) string{"ToLower": strings.ToLower, "ToUpper": strings.ToUpper}

// readable matches the variables that an ID can hold.
var readable = regexp.MustCompile(`^\.(external_name$|(parameters|setup\.configuration|setup\.client_metadata)\.)`)

// maxBranches is far above the two that real templates have.
const maxBranches = 256

// reader lists a template's variables while it reads its branches.
type reader struct{ variables []Variable }

func (r *reader) note(v Variable) {
	if v != "" && !slices.Contains(r.variables, v) {
		r.variables = append(r.variables, v)
	}
}

func (r *reader) read(text string) ([]branch, error) {
	tree := parse.New("id")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return nil, err
	}
	return r.readList(tree.Root, []branch{{}})
}

// readList continues each branch by the nodes.
func (r *reader) readList(list *parse.ListNode, branches []branch) (_ []branch, err error) {
	if list == nil {
		return branches, nil
	}
	for _, node := range list.Nodes {
		if choice, isIf := node.(*parse.IfNode); isIf {
			branches, err = r.readIf(choice, branches)
		} else {
			err = r.readSegment(node, branches)
		}
		if err != nil {
			return nil, err
		}
	}
	return branches, nil
}

func (r *reader) readIf(node *parse.IfNode, branches []branch) ([]branch, error) {
	holds, err := r.readCondition(node.Pipe)
	if err != nil {
		return nil, err
	}
	yes, no := holds(branches)
	yes, err = r.readList(node.List, yes)
	if err != nil {
		return nil, err
	}
	no, err = r.readList(node.ElseList, no)
	if len(yes)+len(no) > maxBranches {
		return nil, fmt.Errorf("its conditions can turn out in more than %d ways; use fewer", maxBranches)
	}
	return slices.Concat(yes, no), err
}

func (r *reader) readSegment(node parse.Node, branches []branch) error {
	var s segment
	switch node := node.(type) {
	case *parse.TextNode:
		s.fixed = string(node.Text)
	case *parse.ActionNode:
		s = readAction(node.Pipe)
	}
	switch {
	case s.fixed == "" && !readable.MatchString(string(s.variable)):
		return fmt.Errorf("%s cannot be read from an ID; use .external_name, .parameters.x, "+
			".setup.configuration.x or .setup.client_metadata.x, with at most one ToLower or ToUpper", node)
	case s.variable == Name && s.recase != nil:
		return fmt.Errorf("%s would lose the name's case; remove the function", node)
	}
	r.note(s.variable)
	for i := range branches {
		branches[i].segments = append(slices.Clip(branches[i].segments), s)
	}
	return nil
}

// readAction reads `x`, `x | ToLower` and `ToLower x`. It gives anything else no variable.
func readAction(pipe *parse.PipeNode) segment {
	var words []parse.Node // the function, if any, and then its argument
	for _, command := range slices.Backward(pipe.Cmds) {
		words = append(words, command.Args...)
	}
	switch {
	case len(pipe.Decl) > 0:
	case len(words) == 1:
		return segment{variable: readVariable(words[0])}
	case len(words) == 2 && caseFunctions[words[0].String()] != nil:
		return segment{variable: readVariable(words[1]), recase: caseFunctions[words[0].String()]}
	}
	return segment{}
}

// readVariable reads `.a.b` and `(index .a 0).b`. It returns "" for anything else.
func readVariable(node parse.Node) Variable {
	switch node := node.(type) {
	case *parse.FieldNode:
		return Variable(node.String())
	case *parse.ChainNode:
		pipe, _ := node.Node.(*parse.PipeNode)
		if pipe == nil || len(pipe.Decl) > 0 || len(pipe.Cmds) != 1 {
			return ""
		}
		if words := pipe.Cmds[0].Args; len(words) == 3 && words[0].String() == "index" && words[2].String() == "0" {
			if list := readVariable(words[1]); list.Field() != "" {
				return list + Variable("[0]."+strings.Join(node.Field, "."))
			}
		}
	}
	return ""
}
