package gotemplate

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
)

// convertArms takes a value that is an empty list or one action, or one of those in each arm of a condition.
func (e *editor) convertArms(edit declaration.Edit) error {
	rest, isList := e.syntax[edit.Node].value, edit.Change.Unwraps || edit.Change.Each
	for {
		arm := rest
		if end := strings.IndexByte(e.maskedAt(rest), silentMask); end >= 0 {
			arm.end = rest.start + end
		}
		rest = e.trimmed(span{arm.end, rest.end})
		isElse := func(a *action) bool { return a.keyword == "else" }
		if rest.start < rest.end && !slices.ContainsFunc(e.actionsIn(span{arm.end, rest.start}), isElse) {
			return errOpaque
		}
		switch text, outputs := strings.TrimSpace(e.maskedAt(arm)), e.outputsAlone(arm); {
		case len(outputs) == 1 && edit.Node.Form == declaration.Computed:
			if err := e.convertAction(outputs[0], edit, ""); err != nil {
				return err
			}
		case text == "[]" && edit.Change.Unwraps:
			e.replace(span{arm.start, arm.start + len(text)}, "null")
		case !isList || text != "[]" && text != "null":
			return errOpaque
		}
		if rest.start == rest.end {
			return nil
		}
	}
}

var keyVariable = regexp.MustCompile(`^(\$\w+)(?: \| quote)?$`)

// convertField takes a field whose name is computed, as in a range over a map.
func (e *editor) convertField(edit declaration.Edit) error {
	s := e.syntax[edit.Node]
	if slices.ContainsFunc(edit.Change.Fields, func(f *declaration.Change) bool { return f.NewName != "" || f.Wraps }) {
		return errors.New("its name is computed")
	}
	value := e.trimmed(span{s.head.end + strings.IndexByte(e.masked[s.head.end:], ':') + 1, s.last.content.end})
	text, outputs := strings.Trim(e.maskedAt(value), " \t\r\n"), e.actionsIn(value)
	isAlone := len(outputs) == 1 && outputs[0].pipe != nil && strings.Trim(text, string(outputMask)) == ""
	if strings.IndexAny(text, `"'`) == 0 && !strings.ContainsRune(text, silentMask) ||
		isAlone && strings.HasSuffix(outputs[0].pipe.String(), "| quote") {
		return nil // a string was never one of the blocks that change
	}
	names := e.outputsAlone(s.head)
	if !isAlone || len(names) != 1 || names[0].pipe == nil || edit.Change.Each {
		return errOpaque
	}
	key := keyVariable.FindStringSubmatch(names[0].pipe.String())
	if key == nil {
		return errOpaque
	}
	return e.convertAction(outputs[0], edit, key[1])
}

var toJSON = regexp.MustCompile(`\b(toJson|mustToJson|toPrettyJson|toRawJson)\b`)

// makeRoom prepares a block for a field, if its spreads may be all of it. Those then could print {} or null.
func (e *editor) makeRoom(block *declaration.Node) error {
	isAlways := func(n *declaration.Node) bool { return n.Form != declaration.Spread && n.Beyond(block) == nil }
	if slices.ContainsFunc(block.Children, isAlways) {
		return nil
	}
	for _, n := range block.Children {
		a := e.places[n].action
		switch {
		case n.Form != declaration.Spread || e.places[n].head != span{}:
			continue
		case a == nil:
			return errors.New("the text does not show what is in its block")
		case a.pipe == nil:
			continue
		}
		c := e.converted[a]
		if c == nil {
			c = &conversion{pipe: a.pipe.CopyPipe()}
		}
		value, put := serialized(c.pipe)
		switch {
		case c.condition != "" || put == nil:
		case toJSON.MatchString(c.pipe.String()):
			return errors.New("its block is JSON")
		case value != "." || len(a.open) == 0 || a.open[len(a.open)-1].keyword != "with":
			c.condition, e.converted[a] = "if "+value, c
		}
		e.detach(block, n)
	}
	return nil
}

// detach gives a spread that stands behind its block's key a row of its own.
func (e *editor) detach(block, spread *declaration.Node) {
	key, s := e.places[block].row, *e.places[spread]
	if s.row != key || key.hole != (span{}) || len(e.actionsIn(key.span)) != 1 || !s.action.startsLines() {
		return
	}
	key.hole = span{len(strings.TrimRight(e.masked[:s.action.start], " ")), s.action.end}
	s.row = &row{span: s.action.span, content: s.action.span, before: key.after, after: key.after, column: s.column}
	s.row.lead, s.row.shift, s.last = s.column, key.shift, s.row
	e.places[spread] = &s
	e.insertAfter(key, s.row)
	e.grow(block, key, s.row)
}
