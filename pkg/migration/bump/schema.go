package bump

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/schema"
)

// newVersion returns the newest version without the removed fields, and what to warn of.
func (b *kindBump) newVersion() (version *jsontree.Node, warnings []string, err error) {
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
	for _, rule := range removeFields(version.Get("schema").Get("openAPIV3Schema"), removed) {
		warnings = append(warnings, fmt.Sprintf("%s: %s leaves out a validation rule that uses a removed field; "+
			"write it anew if it still matters: %s", b.crd.Position, b.To, rule))
	}
	return version, warnings, nil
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
