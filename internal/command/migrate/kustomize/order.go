package kustomize

import (
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/support/xslices"
)

// inOrder returns an object's patches as they apply. Its chain may lack some of the overlays that have been read.
func inOrder(marked map[*Patch]bool, c chain, read []*overlay) (patches []*Patch) {
	of := func(o *overlay) []*Patch { return xslices.Filter(o.patches, func(p *Patch) bool { return marked[p] }) }
	var last []*Patch
	if own := read[0]; len(c) > 0 && c[len(c)-1].folder == "" {
		// Flux and Argo CD append to the lists of the kustomization at their path.
		last = append(of(own), of(c[len(c)-1])...)
		slices.SortStableFunc(last, func(a, b *Patch) int { return int(a.stage.list - b.stage.list) })
		c = xslices.Filter(c[:len(c)-1], func(o *overlay) bool { return o != own })
	}
	patches = append(xslices.FlatMap(c, of), last...)
	for _, p := range patches {
		delete(marked, p)
	}
	maps.DeleteFunc(marked, func(_ *Patch, isMarked bool) bool { return !isMarked })
	if len(marked) == 0 {
		return patches
	}
	inner := slices.Clone(xslices.Unique(read))
	slices.Reverse(inner)
	return append(patches, xslices.FlatMap(inner, of)...)
}

// markFinal tells the outputs that a cluster gets from those that another overlay patches further.
func (f *Family) markFinal(o *Object) {
	isInner, isLast, isBare := map[*overlay]bool{}, map[*overlay]bool{}, false
	for _, c := range f.file(o.id.file).chains {
		built := xslices.Filter(c, func(each *overlay) bool {
			return f.byOverlay[each] != nil && f.byOverlay[each].err == nil
		})
		for i, each := range built {
			isInner[each], isLast[each] = true, isLast[each] || i == len(built)-1
		}
		if built == nil && !isBare {
			isBare = true
			bare := &Output{root: &root{}, object: o, json: o.json}
			if len(c) > 0 {
				bare.At = c[len(c)-1].at
			}
			o.Outputs = append(o.Outputs, bare)
		}
	}
	for _, out := range o.Outputs {
		out.IsFinal = isLast[out.root.overlay] || !isInner[out.root.overlay]
	}
}
