package bump

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crdedit"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/fileset"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/parallel"
	"github.com/convgen/convgen/internal/schema"
)

// editCRDs adds the new versions. One file may hold several CRDs.
func (d *Decision) editCRDs(bumps []*kindBump) error {
	var files []string
	byFile := map[string][]*kindBump{}
	for _, b := range bumps {
		if byFile[b.crd.File] == nil {
			files = append(files, b.crd.File)
		}
		byFile[b.crd.File] = append(byFile[b.crd.File], b)
	}
	parts, err := parallel.Map(files, func(file string) (Decision, error) { return editFile(file, byFile[file]) })
	for i, part := range parts {
		d.files[files[i]], d.Warnings = part.files[files[i]], append(d.Warnings, part.Warnings...)
		d.Before, d.Now, d.Later = d.Before.plus(part.Before, 1), d.Now.plus(part.Now, 1), d.Later.plus(part.Later, 1)
	}
	return err
}

func sizeOf(text string) Size { return Size{strings.Count(text, "\n"), len(text)} }

func (s Size) plus(other Size, times int) Size {
	return Size{s.Lines + times*other.Lines, s.Bytes + times*other.Bytes}
}

func editFile(file string, bumps []*kindBump) (d Decision, err error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return d, err
	}
	d.files, d.Before = fileset.Set{file: content}, sizeOf(string(content))
	for _, b := range bumps {
		version, dropped, err := b.newVersion()
		if err != nil {
			return d, err
		}
		for _, rule := range dropped {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s: %s leaves out a validation rule that uses a removed field; write it anew if it still matters: %s", b.crd.Position, b.To, rule))
		}
		editor := crdedit.Editor{Files: d.files, At: b.crd.Position, Name: b.crd.Name}
		earlier, err := editor.Edit(func(definition *jsontree.Node) {
			crdedit.UseWebhook(definition)
			definition.Get("spec").Get("versions").Push(version)
		})
		if err != nil {
			return d, err
		}
		d.Later = d.Later.plus(sizeOf(earlier), -1)
	}
	d.Now = sizeOf(string(d.files[file]))
	d.Later = d.Later.plus(d.Now, 1)
	return d, nil
}

// newVersion returns the newest version without the removed fields, and the rules that had to go.
func (b *kindBump) newVersion() (version *jsontree.Node, dropped []string, err error) {
	root, _ := jsontree.Parse(b.crd.JSON) // documents hold only valid JSON
	for _, item := range root.Get("spec").Get("versions").Items() {
		if item.Get("name").Text() == b.From {
			version = item
		}
	}
	types, err := schema.FromVersion(crd.Version(b.definition, b.From))
	if err != nil {
		return nil, nil, err
	}
	removed := underInitProvider(b.Paths())
	for i, path := range removed {
		if resolved, found := types.Resolve(path); found != nil {
			removed[i] = resolved // a lock may leave out a list's [*]
		}
	}
	version.Set("name", jsontree.NewString(b.To))
	version.Set("served", jsontree.NewBool(true))
	version.Set("storage", jsontree.NewBool(false))
	version.Set("deprecated", nil)
	version.Set("deprecationWarning", nil)
	return version, removeFields(version.Get("schema").Get("openAPIV3Schema"), removed), nil
}

func removeFields(props *jsontree.Node, removed []fieldpath.Path) (dropped []string) {
	if props == nil || len(removed) == 0 {
		return nil
	}
	filterList(props, "x-kubernetes-validations", func(validation *jsontree.Node) bool {
		keep := true
		for _, key := range []string{"rule", "messageExpression"} {
			before := validation.Get(key).Text()
			after, ok := withoutFields(before, removed)
			if keep = keep && ok; after != before {
				validation.Set(key, jsontree.NewString(after))
			}
		}
		if !keep {
			dropped = append(dropped, validation.Get("rule").Text())
		}
		return keep
	})
	isRemoved := func(name string) bool {
		return slices.ContainsFunc(removed, func(path fieldpath.Path) bool { return len(path) == 1 && path[0].Name == name })
	}
	filterList(props, "required", func(name *jsontree.Node) bool { return !isRemoved(name.Text()) })
	properties := props.Get("properties")
	for name, field := range properties.Members() {
		if isRemoved(name) {
			properties.Set(name, nil)
		} else {
			dropped = append(dropped, removeFields(field, below(removed, fieldpath.Segment{Name: name}))...)
		}
	}
	if properties.Len() == 0 {
		props.Set("properties", nil)
	}
	return slices.Concat(dropped,
		removeFields(props.Get("items"), below(removed, fieldpath.Segment{Kind: fieldpath.AnyIndex})),
		removeFields(props.Get("additionalProperties"), below(removed, fieldpath.Segment{Kind: fieldpath.AnyKey})))
}

// filterList keeps some of a member's items, and removes a list that is left empty.
func filterList(object *jsontree.Node, name string, keep func(*jsontree.Node) bool) {
	kept := jsontree.NewArray()
	for _, item := range object.Get(name).Items() {
		if keep(item) {
			kept.Push(item)
		}
	}
	if kept.Len() == 0 {
		kept = nil
	}
	object.Set(name, kept)
}
