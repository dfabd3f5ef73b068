package gotemplate

import (
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// respelled has the YAML editor give the field "key" of a text another value, and returns what follows its colon.
func (e *editor) respelled(text string, value *jsontree.Node) (string, error) {
	if strings.Contains(value.String(), e.Left) {
		return "", errors.New("the value would be read as an action")
	}
	decoded, err := rewrite.Decode("", []byte(text))
	if err != nil {
		return "", err
	}
	documents, err := decoded.Documents()
	if err != nil || len(documents) != 1 {
		return "", errors.New("its YAML is unusual")
	}
	want := jsontree.NewObject()
	want.Set("key", value)
	text, err = documents[0].Rewrite(want, nil)
	_, text, _ = strings.Cut(text, "key:")
	return e.withActions(strings.TrimRight(text, "\r\n")), err
}

func (e *editor) set(n *declaration.Node, value *jsontree.Node) error {
	s := e.syntax[n]
	if s.inFlow {
		text, err := e.respelled("{key: "+e.withWords(s.value)+"}\n", value)
		e.replace(s.value, strings.TrimSuffix(strings.TrimSpace(text), "}"))
		return err
	}
	at := span{s.head.end, s.value.end}
	if !s.isItem {
		at.start += strings.IndexByte(e.masked[at.start:], ':') + 1
	}
	if !s.hasValue() {
		at.end = s.last.end
	}
	if !slices.Equal(e.openAt(at.start), e.openAt(at.end)) {
		return errBranches
	}
	text, err := e.respelled(strings.Repeat(" ", s.column)+"key:"+e.withWords(at)+e.newline, value)
	if s.row != s.last {
		text, at.end = text+e.text[at.end:s.last.end], s.row.end
		for _, r := range e.between(s.row, s.last)[1:] {
			r.isGone = true
		}
	}
	e.replace(at, text)
	return err
}

func (e *editor) rename(n *declaration.Node, name string) error {
	head := e.syntax[n].head
	text, err := e.respelled("{key: "+e.text[head.start:head.end]+"}\n", jsontree.NewString(name))
	e.replace(head, strings.TrimSuffix(strings.TrimSpace(text), "}"))
	return err
}

func (e *editor) add(edit declaration.Edit) error {
	anchor, column, err := e.endOf(edit.Node)
	if err != nil {
		return err
	}
	value, err := e.respelled("key: 0\n", edit.Value)
	name, _ := e.respelled("key: a\n", jsontree.NewString(edit.Names[0])) // the value's error would be the same
	var rows []*row
	for line := range strings.SplitSeq(name[1:]+":"+value, "\n") {
		rows = append(rows, madeRow(column, line))
	}
	e.insertAfter(anchor, rows...)
	return err
}
