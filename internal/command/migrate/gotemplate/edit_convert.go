package gotemplate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
)

// conversion is the code that gives a value its new form when the template runs, so that values keep their old one.
type conversion struct {
	// statements are the actions of each line before the one that prints.
	statements [][]string
	pipe       *parse.PipeNode
	// mayBeList says that the value is to change only if it is a block.
	mayBeList bool
	// condition is the if or the with that keeps an empty value from being printed, or "".
	condition string
}

// mostStatements keeps a template readable.
const mostStatements = 100

var (
	serializers = []string{"toYaml", "toYamlPretty", "mustToYaml", "toJson", "mustToJson", "toPrettyJson", "toRawJson"}
	// layouts change no structure of the text that they get.
	layouts = []string{"indent", "nindent", "trim", "trimSuffix", "trimPrefix", "tpl", "replace"}
)

var errOpaque = errors.New("it does not come from one toYaml, toJson or include")

func (e *editor) convert(edit declaration.Edit) error {
	s := e.syntax[edit.Node]
	switch {
	case swapsNames(edit.Change):
		return errors.New("a field takes the name of another")
	case s.action != nil:
		return e.convertAction(s.action, edit, "")
	case edit.Node.Form == declaration.Spread && s.head != span{}:
		return e.convertField(edit)
	}
	return e.convertArms(edit)
}

// convertAction takes one that prints a value. With a key, that is one field of the block that changes.
func (e *editor) convertAction(a *action, edit declaration.Edit, key string) error {
	if a.pipe == nil || e.converted[a] != nil {
		return errOpaque
	}
	s := e.syntax[edit.Node]
	c := &conversion{pipe: a.pipe.CopyPipe(), mayBeList: s.mayBeItems}
	value, put := serialized(c.pipe)
	if put == nil {
		at := slices.IndexFunc(c.pipe.Cmds, func(command *parse.CommandNode) bool {
			return strings.HasSuffix(nameOf(command), "indent") && len(command.Args) == 2
		})
		if last := len(c.pipe.Cmds) - 1; at < 0 && a.template != "" && last == 0 {
			at = 1
		}
		if at < 1 || edit.Node.Form != declaration.Spread || s.mayBeItems || key != "" {
			return errOpaque
		}
		if _, isKnown := e.Options.Defines[a.template]; a.template != "" && !isKnown {
			return fmt.Errorf("the named template %s is not there; download the chart's dependencies", a.template)
		}
		parser := "fromYaml"
		if edit.Change.Unwraps || edit.Change.Each {
			parser = cmp.Or(e.FromYAMLList, parser)
		}
		value = printed(c.pipe.Cmds[:at]) + " | " + parser
		indent := command("nindent")
		indent.Args = append(indent.Args, &parse.NumberNode{Int64: int64(s.column)})
		c.pipe.Cmds = []*parse.CommandNode{command("toYaml ."), indent}
		put = func(converted string) { c.condition = "with " + converted } // the text may have been empty
	}
	if key == "" {
		put(c.change(value, edit.Change, e.variable))
	} else {
		put("index " + c.change("dict "+key+" "+operand(value), edit.Change, e.variable) + " " + key)
	}
	if len(c.statements) > mostStatements {
		return fmt.Errorf("that takes more than %d lines", mostStatements)
	}
	e.converted[a] = c
	return nil
}

// serialized returns what a pipeline writes as YAML or JSON, and a function that puts another value there.
func serialized(pipe *parse.PipeNode) (value string, put func(string)) {
	for i, c := range slices.Backward(pipe.Cmds) {
		isSerializer := slices.Contains(serializers, nameOf(c))
		switch {
		case isSerializer && len(c.Args) == 2 && i == 0:
			return printed([]*parse.CommandNode{{Args: c.Args[1:]}}),
				func(value string) { c.Args[1] = parse.NewIdentifier(operand(value)) }
		case isSerializer && len(c.Args) == 1 && i > 0:
			return printed(pipe.Cmds[:i]),
				func(value string) { pipe.Cmds = slices.Replace(pipe.Cmds, 0, i, command(value)) }
		case !slices.Contains(layouts, nameOf(c)) && len(c.Args) > 1:
			return "", nil
		}
		for _, argument := range c.Args {
			if inner, isPipe := argument.(*parse.PipeNode); isPipe && i == 0 {
				return serialized(inner)
			}
		}
		if !slices.Contains(layouts, nameOf(c)) {
			break
		}
	}
	return "", nil
}

func command(text string) *parse.CommandNode {
	return &parse.CommandNode{Args: []parse.Node{parse.NewIdentifier(text)}}
}

func printed(commands []*parse.CommandNode) string { return (&parse.PipeNode{Cmds: commands}).String() }

func operand(pipeline string) string {
	if strings.Contains(pipeline, " ") {
		return "(" + pipeline + ")"
	}
	return pipeline
}

// change returns the new value's pipeline. It changes a copy, since other templates may read the same values.
func (c *conversion) change(value string, change *declaration.Change, variable string) string {
	if change.Unwraps {
		value += " | default list | first"
	}
	if change.Fields != nil {
		c.add(fmt.Sprintf(`%s := dict "value" %s | deepCopy`, variable, operand(value)))
		value = variable + ".value"
		if c.mayBeList {
			c.inside(fmt.Sprintf(`and (kindIs "map" %s) %[1]s`, value), change)
		} else {
			c.inside(value, change)
		}
	}
	if change.Wraps {
		value = "without (list " + operand(value) + ") nil"
	}
	return value
}

func (c *conversion) add(actions ...string) { c.statements = append(c.statements, actions) }

func (c *conversion) inside(value string, change *declaration.Change) {
	if change.Each {
		c.add("range $block := " + value)
	} else {
		c.add("with $block := " + value)
	}
	each := func(is func(*declaration.Change) bool, value string) {
		quoted := func(f *declaration.Change) string { return strconv.Quote(f.Name) }
		if names := strings.Join(xslices.Map(xslices.Filter(change.Fields, is), quoted), " "); names != "" {
			c.add("range $name, $value := pick $block "+names, "$_ := set $block $name ("+value+")", "end")
		}
	}
	each(func(f *declaration.Change) bool { return f.Unwraps }, "$value | default list | first")
	for _, f := range change.Fields {
		if f.Fields != nil {
			c.inside(fmt.Sprintf("index $block %q", f.Name), f)
		}
	}
	each(func(f *declaration.Change) bool { return f.Wraps }, "without (list $value) nil")
	for _, f := range change.Fields {
		if f.NewName != "" {
			c.add(fmt.Sprintf("range pick $block %q", f.Name), fmt.Sprintf("$_ := set $block %q .", f.NewName),
				fmt.Sprintf("$_ := unset $block %q", f.Name), "end")
		}
	}
	c.add("end")
}

func swapsNames(change *declaration.Change) bool {
	return slices.ContainsFunc(change.Fields, func(f *declaration.Change) bool {
		isTaken := func(other *declaration.Change) bool { return other.Name == f.NewName }
		return swapsNames(f) || slices.ContainsFunc(change.Fields, isTaken)
	})
}
