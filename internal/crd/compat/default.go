package compat

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (c *comparison) nullable(at fieldpath.Path, old, next *schema.Node) {
	// An enum refuses null, and so does a list of a type.
	if !old.IsNullable() || next.IsNullable() || next == schema.Anything || old.Props.Enum != nil {
		return
	}
	e := experiment{at: at, edit: setNull}
	if at[len(at)-1].IsItem() && next.Props.Default == nil {
		if next.Props.Type == "" && !next.Props.XIntOrString {
			return
		}
		e.keywords = &props{Type: next.Props.Type, XIntOrString: next.Props.XIntOrString}
	}
	c.check(Change{Path: at, Type: Nullable}, e)
}

func (c *comparison) defaults(at fieldpath.Path, old, next *schema.Node) {
	if len(at) == 0 || old.Props.Default == nil && next.Props.Default == nil {
		return
	}
	was, is := content(old.Props.Default), content(next.Props.Default)
	change, isField := Change{Path: at, Type: Default, Detail: was + " to " + is}, at[len(at)-1].Kind == fieldpath.Field
	replacedNull := old.Props.Default != nil && !old.IsNullable()
	switch {
	case was != is && isField && !c.isAlwaysGiven(at, old) && !c.judge.defaultsAlike(at):
		c.check(change, experiment{at: at, edit: unset})
	case was != is && !isField && replacedNull: // an item or a map's value has a default only for null
		c.check(change, experiment{at: at, edit: setNull})
	case replacedNull && next.IsNullable():
		change.Detail = "null no longer becomes " + was
		c.check(change, experiment{at: at, edit: setNull})
	}
}

// isAlwaysGiven is true where no valid object leaves a field out, so that a new default reaches none.
func (c *comparison) isAlwaysGiven(at fieldpath.Path, old *schema.Node) bool {
	if old.Props.Default != nil {
		return false
	}
	alone := c.Schemas
	alone.Next = nil
	_, proven := alone.Violate(at[:len(at)-1], &props{Required: []string{at[len(at)-1].Name}})
	return proven
}

// defaultsAlike is true where two defaults come to the same, once those of the fields in them are applied.
func (j *judge) defaultsAlike(at fieldpath.Path) bool {
	if n := j.old.Kept(at); n.IsScalar() || n.Props.Default == nil {
		return false
	}
	var bare any = map[string]any{}
	for _, segment := range slices.Backward(at[:len(at)-1]) {
		if segment.IsItem() {
			bare = []any{bare}
		} else {
			bare = map[string]any{segment.Name: bare}
		}
	}
	old, next := j.validators()
	return old != nil && next != nil && j.difference(at, bare.(map[string]any)) == nil
}
