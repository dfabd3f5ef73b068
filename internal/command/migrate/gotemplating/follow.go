package gotemplating

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// follower works out which parts of composed resources each expression may give, in any order of execution.
type follower struct {
	heap
	*reads
	observed declaration.Observed
	trees    map[string]*parse.Tree
	// dot and variables are those at hand. A variable's values are all that it is ever given.
	dot       values
	variables []variable
}

type variable struct {
	name string
	*values
}

// follow returns what a text reads of the resources that change.
func (in Input) follow(text string, observed declaration.Observed) *reads {
	f := &follower{reads: &reads{Input: in, text: text}, observed: observed, trees: map[string]*parse.Tree{}}
	if !observed.IsBehind() {
		return f.reads
	}
	root := parse.New(rootName)
	root.Mode = parse.SkipFuncCheck
	if _, err := root.Parse(text, in.Left, in.Right, f.trees); err != nil {
		f.refuse(0, "the template does not parse: %v; correct it", err)
		return f.reads
	}
	f.heap = heap{atPath: map[pathKey]*value{}, madeAt: map[parse.Node]*value{}}
	for f.include(rootName, f.at(request, nil)); f.hasNew; {
		f.hasNew, f.edits, f.found = false, nil, nil
		for _, name := range slices.Sorted(maps.Keys(f.trees)) {
			list := f.trees[name].Root
			f.dot = f.madeBy(list).others
			f.variables = []variable{{"$", &f.madeBy(list).others}}
			f.list(list)
		}
	}
	return f.reads
}

// include gives a named template one more value for its dot.
func (f *follower) include(name string, dot values) {
	if tree := f.trees[name]; tree != nil {
		f.add(&f.madeBy(tree.Root).others, dot)
	}
}

func (f *follower) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	outer := len(f.variables)
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			if result := f.pipe(n.Pipe); len(n.Pipe.Decl) == 0 {
				f.escape(result, n, "is printed")
			}
		case *parse.TemplateNode:
			f.include(n.Name, f.pipe(n.Pipe))
		case *parse.IfNode:
			f.branch(&n.BranchNode)
		case *parse.WithNode:
			f.branch(&n.BranchNode)
		case *parse.RangeNode:
			f.branch(&n.BranchNode)
		}
	}
	f.variables = f.variables[:outer]
}

func (f *follower) branch(n *parse.BranchNode) {
	outer, dot := len(f.variables), f.dot
	switch n.NodeType {
	case parse.NodeIf:
		f.pipe(n.Pipe)
	case parse.NodeWith:
		f.dot = f.pipe(n.Pipe)
	default:
		f.dot = f.step(f.commands(n.Pipe), anything, access{at: int(n.Pos), by: "range"})
		for i, v := range n.Pipe.Decl {
			if i == len(n.Pipe.Decl)-1 {
				f.assign(v, n.Pipe.IsAssign, f.dot)
			} else {
				f.assign(v, n.Pipe.IsAssign, anyScalar)
			}
		}
	}
	f.list(n.List)
	f.dot = dot
	f.list(n.ElseList)
	f.variables = f.variables[:outer]
}

func (f *follower) assign(v *parse.VariableNode, exists bool, content values) {
	if !exists {
		f.variables = append(f.variables, variable{v.Ident[0], &f.madeBy(v).others})
	}
	f.add(f.variable(v.Ident[0]), content)
}

func (f *follower) variable(name string) *values {
	for _, v := range slices.Backward(f.variables) {
		if v.name == name {
			return v.values
		}
	}
	return &values{} // the parser lets an else use what its if declared
}

func (f *follower) pipe(pipe *parse.PipeNode) values {
	if pipe == nil {
		return anyScalar
	}
	result := f.commands(pipe)
	for _, v := range pipe.Decl {
		f.assign(v, pipe.IsAssign, result)
	}
	return result
}

func (f *follower) commands(pipe *parse.PipeNode) (result values) {
	for i, command := range pipe.Cmds {
		c := call{CommandNode: command, pipe: pipe}
		for _, argument := range command.Args[1:] {
			c.values = append(c.values, f.operand(argument))
		}
		if i > 0 {
			c.values = append(c.values, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = f.call(function.Ident, c)
			continue
		}
		result = f.operand(command.Args[0])
		f.escape(union(c.values...), command, "goes to a method")
	}
	return result
}

func (f *follower) operand(node parse.Node) values {
	switch n := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return f.chain(f.dot, n, n.Ident)
	case *parse.VariableNode:
		return f.chain(*f.variable(n.Ident[0]), n, n.Ident[1:])
	case *parse.ChainNode:
		return f.chain(f.operand(n.Node), n, n.Field)
	case *parse.PipeNode:
		return f.pipe(n)
	case *parse.IdentifierNode:
		return f.call(n.Ident, call{CommandNode: &parse.CommandNode{Pos: n.Pos, Args: []parse.Node{n}}})
	case *parse.StringNode:
		if n.Text != "" {
			return f.name(n.Text)
		}
	case *parse.NumberNode:
		if n.IsInt && n.Int64 >= 0 {
			return f.at(scalar, fieldpath.Path{}.Item(int(n.Int64)))
		}
	}
	return anyScalar
}

func (f *follower) name(text string) values { return f.at(scalar, fieldpath.Of(text)) }

// chain follows the names that an operand ends in.
func (f *follower) chain(from values, n parse.Node, names []string) values {
	whole := f.spanOf(n)
	end := whole.end
	for _, name := range names {
		end -= len("." + name)
	}
	for _, name := range names {
		key := span{end, end + len("."+name)}
		a := access{at: key.start, by: ".", span: span{whole.start, key.end}, key: key}
		from, end = f.step(from, f.name(name), a), key.end
	}
	return from
}
