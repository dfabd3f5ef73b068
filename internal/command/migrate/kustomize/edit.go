package kustomize

import (
	"errors"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// edit replaces a value. Only a list's item may become several.
type edit struct {
	at     place
	change func(old *jsontree.Node) []*jsontree.Node
	// origins start at the value.
	origins rewrite.Origins
	// site is set if the value is its entry, and first is what that becomes.
	site  *site
	first entry
}

// editor makes edits in files, and in the texts that their strings hold.
type editor struct {
	edits map[string]edit
	// touched has the keys of the places at and around them.
	touched map[string]bool
}

// edited returns the files with their edits, or notes those that cannot be edited.
func (f *Family) edited(edits []edit) (texts Texts, ok bool) {
	e := editor{map[string]edit{}, map[string]bool{}}
	texts, ok = Texts{}, true
	for _, each := range edits {
		e.edits[each.at.key()], texts[each.at.file] = each, nil
		for at := &each.at; at != nil; at = at.outer {
			for around := *at; !e.touched[around.key()]; around.path = around.path[:max(len(around.path)-1, 0)] {
				e.touched[around.key()] = true
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		content, err := document.ReadFile(file)
		if err == nil {
			texts[file], err = e.text(content, place{file: file})
		}
		if err != nil {
			f.broken[file], ok = err, false
		}
	}
	return texts, ok
}

func (e editor) text(content []byte, in place) ([]byte, error) {
	text, err := rewrite.Decode(shown(in.file), content)
	if err != nil {
		return nil, err
	}
	out := rewrite.Edit{Text: text}
	for i, part := range document.Split(text.Content) {
		in.part = i
		documents, err := text.DocumentsIn(part)
		for j := 0; j < len(documents) && err == nil; j++ {
			if in.document = j; e.touched[in.key()] {
				err = e.document(documents[j], in, &out)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return out.Finish()
}

func (e editor) document(d *rewrite.Document, in place, out *rewrite.Edit) error {
	if d.Value.Get("sops").Get("mac") != nil {
		return errors.New("it is encrypted")
	}
	origins := rewrite.Origins{}
	values, err := e.value(d.Value, in, nil, origins)
	if err != nil {
		return err
	}
	text, err := d.Rewrite(values[0], origins)
	out.Replace(d, []string{text})
	return err
}

// value returns what takes a value's place, which in the new document is at the path to.
func (e editor) value(
	old *jsontree.Node, at place, to fieldpath.Path, origins rewrite.Origins,
) ([]*jsontree.Node, error) {
	if !e.touched[at.key()] {
		return []*jsontree.Node{old}, nil
	}
	next := old.Clone()
	switch old.Kind() {
	case jsontree.String:
		text, err := e.text([]byte(old.Text()), place{file: at.file, outer: &at})
		if err != nil {
			return nil, err
		}
		next = jsontree.NewString(string(text))
	case jsontree.Array:
		next = jsontree.NewArray()
		for i, item := range old.Items() {
			inner := at.with(fieldpath.Segment{Kind: fieldpath.Index, Index: i})
			values, err := e.value(item, inner, to.Item(next.Len()), origins)
			if err != nil {
				return nil, err
			}
			for _, value := range values {
				if next.Len() != i || len(values) > 1 {
					origins[to.Item(next.Len()).String()] = inner.path
				}
				next.Push(value)
			}
		}
	default:
		for name, member := range old.Members() {
			values, err := e.value(member, at.with(fieldpath.Segment{Name: name}), to.Child(name), origins)
			if err != nil {
				return nil, err
			}
			next.Set(name, values[0])
		}
	}
	own, isHere := e.edits[at.key()]
	if !isHere {
		return []*jsontree.Node{next}, nil
	}
	for target, source := range own.origins {
		path, _ := fieldpath.Parse(target) // it was written from one
		origins[to.With(path...).String()] = at.path.With(source...)
	}
	return own.change(next), nil
}
