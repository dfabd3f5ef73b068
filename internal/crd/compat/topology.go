package compat

import (
	"strings"

	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const (
	nowMerged   = "server-side apply now merges what several managers set here, where it replaced it whole"
	notMerged   = "; server-side apply now replaces what it merged"
	otherMerged = "; server-side apply now matches other items"
)

// topology judges how items must differ, and how server-side apply merges them.
func (c *comparison) topology(at fieldpath.Path, old, next *schema.Node) {
	if was, is := mapType(old), mapType(next); old.IsObject() && next.IsObject() && was != is {
		change := Change{Path: at, Type: MapType, Detail: was + " to " + is, Warning: nowMerged}
		if is == "atomic" {
			change = Change{Path: at, Type: MapType, Detail: change.Detail + notMerged, Breaking: true}
		}
		c.changes = append(c.changes, change)
	}
	was, is := listType(old), listType(next)
	if !old.IsList() || was == is || next.IsList() && old.Items.IsObject() != next.Items.IsObject() {
		return // items of another type are a break of their own
	}
	change := Change{Path: at, Type: ListType, Detail: was + " to " + is}
	switch {
	case is == "atomic":
		change.Detail, change.Breaking = change.Detail+notMerged, true
	case c.check(change, repeatedItems(at, next)):
		return
	case was == "atomic":
		change.Warning = nowMerged
	default:
		change.Detail, change.Breaking = change.Detail+otherMerged, true
	}
	c.changes = append(c.changes, change)
}

func repeatedItems(at fieldpath.Path, next *schema.Node) experiment {
	unique := &props{XListType: next.Props.XListType, XListMapKeys: next.Keys}
	return experiment{at: at, keywords: unique, toViolate: &props{MaxItems: &one}}
}

func mapType(n *schema.Node) string { return ptr.Deref(n.Props.XMapType, "granular") }

func listType(n *schema.Node) string {
	if n.Keys != nil {
		return "map by " + strings.Join(xslices.Sorted(n.Keys), " and ")
	}
	return ptr.Deref(n.Props.XListType, "atomic")
}
