package compat

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func (c *comparison) defaults(at fieldpath.Path, old, next *schema.Node) {
	if len(at) == 0 || old.Props.Default == nil && next.Props.Default == nil {
		return
	}
	change := Change{Path: at, Type: Default}
	was, is := content(c.Old.DefaultAt(at)), content(c.Next.DefaultAt(at))
	forNull, nowForNull := content(old.Props.Default), content(next.Props.Default)
	switch {
	case was != is && !c.isAlwaysGiven(at, old) && !c.judge.defaultsAlike(at):
		change.Detail = was + " to " + is
		c.check(change, experiment{at: at, edit: unset})
	case old.Props.Default == nil || old.IsNullable():
	case keepsNull(next) || was == is && forNull != nowForNull:
		change.Detail = "null no longer becomes " + forNull
		c.check(change, experiment{at: at, edit: setNull})
	}
}

// newDefault judges a new field's default with the defaults inside it, which the API server does not do for a CRD.
func (c *comparison) newDefault(at fieldpath.Path, n *schema.Node) {
	if n.Props.Default == nil || n.IsScalar() {
		return
	}
	alone, err := validator.New(holding(n.Props))
	if err == nil && alone.Create(validator.Object{}).Errors != nil {
		change := Change{Path: at, Type: Default, Detail: "the new field's default is not valid"}
		c.check(change, experiment{at: at, edit: unset})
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
