package externalname

import (
	"fmt"
	"text/template/parse"
)

// A condition sorts branches into those where it holds and those where it does not.
type condition func([]branch) (yes, no []branch)

// readCondition reads a variable, eq and ne with a text, and not, and and or of those.
func (r *reader) readCondition(node parse.Node) (condition, error) {
	words := []parse.Node{node}
	if pipe, isPipe := node.(*parse.PipeNode); isPipe {
		if len(pipe.Decl) > 0 || len(pipe.Cmds) != 1 {
			return nil, unreadableCondition(node)
		}
		words = pipe.Cmds[0].Args
		if len(words) == 1 {
			return r.readCondition(words[0])
		}
	}
	switch function, arguments := words[0].String(), words[1:]; {
	case len(arguments) == 0:
		isUnset, err := r.readComparison(node, []parse.Node{node, &parse.StringNode{}})
		return not(isUnset), err
	case function == "eq" && !hasEmptyText(arguments):
		return r.readComparison(node, arguments)
	case function == "ne" && !hasEmptyText(arguments) && len(arguments) == 2:
		isEqual, err := r.readComparison(node, arguments)
		return not(isEqual), err
	case function == "not" && len(arguments) == 1:
		inner, err := r.readCondition(arguments[0])
		return not(inner), err
	case function == "or":
		return r.readAny(arguments, func(c condition) condition { return c })
	case function == "and":
		anyFails, err := r.readAny(arguments, not)
		return not(anyFails), err
	}
	return nil, unreadableCondition(node)
}

// hasEmptyText finds a comparison whose result differs between an absent parameter and an empty one.
func hasEmptyText(arguments []parse.Node) bool {
	for _, argument := range arguments {
		if text, isText := argument.(*parse.StringNode); isText && text.Text == "" {
			return true
		}
	}
	return false
}

func unreadableCondition(node parse.Node) error {
	return fmt.Errorf("the condition %s cannot be read from an ID; test a parameter or a setting, "+
		"compare one by eq or ne with a text that is not empty, or combine these by not, and and or", node)
}

// readComparison reads the arguments of eq: a variable and its texts, or a text and a variable.
func (r *reader) readComparison(whole parse.Node, arguments []parse.Node) (condition, error) {
	if _, isText := arguments[0].(*parse.StringNode); isText && len(arguments) == 2 {
		arguments = []parse.Node{arguments[1], arguments[0]}
	}
	v := readVariable(arguments[0])
	if v == Name || !readable.MatchString(string(v)) || len(arguments) < 2 {
		return nil, unreadableCondition(whole)
	}
	r.note(v)
	var choices []condition
	for _, argument := range arguments[1:] {
		text, isText := argument.(*parse.StringNode)
		if !isText {
			return nil, unreadableCondition(whole)
		}
		choices = append(choices, equals(v, text.Text))
	}
	return anyOf(choices), nil
}

func (r *reader) readAny(arguments []parse.Node, each func(condition) condition) (condition, error) {
	var choices []condition
	for _, argument := range arguments {
		choice, err := r.readCondition(argument)
		if err != nil {
			return nil, err
		}
		choices = append(choices, each(choice))
	}
	return anyOf(choices), nil
}

func equals(v Variable, value string) condition {
	return func(branches []branch) (yes, no []branch) {
		// The reader refuses a template with this many, so there is no need to go on.
		for _, b := range branches[:min(len(branches), maxBranches+1)] {
			equal, other := b.split(v, value)
			yes, no = append(yes, equal...), append(no, other...)
		}
		return yes, no
	}
}

func not(c condition) condition {
	return func(branches []branch) (yes, no []branch) {
		no, yes = c(branches)
		return yes, no
	}
}

func anyOf(choices []condition) condition {
	return func(rest []branch) (yes, no []branch) {
		for _, choice := range choices {
			var chosen []branch
			chosen, rest = choice(rest)
			yes = append(yes, chosen...)
		}
		return yes, rest
	}
}
