package kustomize

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Build is what one outermost overlay does to an object.
type Build struct {
	// At is that overlay, if there is one.
	At document.Position
	// patches apply in this order. possible are those of overlays that may or may not reach the object.
	patches, possible []*Patch
	opaque            bool
}

// Builds returns the different ways in which overlays build an object, from the patches
// that may select it. It returns none if they leave the object as it is.
func (r *Reach) Builds(selecting []*Patch) (builds []Build) {
	changes := map[*Patch]bool{}
	for _, p := range selecting {
		if p.Writes || p.creates {
			changes[p] = true
		}
	}
	if len(changes) == 0 && !slices.ContainsFunc(r.overlays, isOpaque) {
		return nil
	}
	patchesOf := func(overlays ...*overlay) (patches []*Patch) {
		for _, o := range overlays {
			patches = append(patches, xslices.Filter(o.patches, func(p *Patch) bool { return changes[p] })...)
		}
		return patches
	}
	chains, inChain := slices.Clip(r.chains()), map[*overlay]bool{}
	for _, o := range slices.Concat(chains...) {
		inChain[o] = true
	}
	others := xslices.Filter(r.overlays, func(o *overlay) bool { return !inChain[o] })
	for _, o := range others {
		if patchesOf(o) != nil {
			chains = append(chains, append(slices.Clip(chains[0]), o))
		}
	}
	possible, seen := patchesOf(others...), map[string]bool{}
	for _, c := range chains {
		b := Build{patches: patchesOf(c...), possible: possible, opaque: slices.ContainsFunc(c, isOpaque)}
		if len(c) > 0 {
			b.At = c[len(c)-1].at
		}
		if key := b.key(); !seen[key] { // overlays often repeat their patches
			builds, seen[key] = append(builds, b), true
		}
	}
	return builds
}

func isOpaque(o *overlay) bool { return o.opaque }

func (b Build) key() string {
	key := fmt.Append(nil, b.opaque)
	for _, p := range b.patches {
		key = fmt.Appendln(key, p.Body, p.Fields, p.Unreadable, p.target.version, p.rejects)
	}
	return string(key)
}

// Built is an object after a build.
type Built struct {
	// Value is nil if a patch deletes the object.
	Value *jsontree.Node
	// Unknown are the paths that may get another value, as from a replacement. Opaque says that any may.
	Unknown []fieldpath.Path
	Opaque  bool
	// Applied are the patches with a body that did apply.
	Applied []*Patch
	// inputs has the value that each of those was applied to.
	inputs []*jsontree.Node
}

// Run builds an object. A patch that fails may need what is not known, so neither are the paths that it writes.
func (b Build) Run(object *jsontree.Node) Built {
	built, version := Built{Value: object, Opaque: b.opaque}, resource.TypeOf(object).Version
	for i, p := range slices.Concat(b.possible, b.patches) {
		if built.Value == nil || !p.Selects(version) {
			continue
		}
		built.Opaque = built.Opaque || p.Unreadable
		written := p.written(built.Value)
		if p.Body == "" || i < len(b.possible) {
			built.Unknown = append(built.Unknown, written...)
			continue
		}
		next, err := p.Apply(built.Value)
		if err != nil {
			built.Unknown = append(built.Unknown, written...)
			built.Opaque = built.Opaque || errors.Is(err, ErrUnreadable)
			continue
		}
		built.Unknown = slices.DeleteFunc(built.Unknown, func(path fieldpath.Path) bool {
			return slices.ContainsFunc(written, path.StartsWith)
		})
		built.Applied, built.inputs, built.Value = append(built.Applied, p), append(built.inputs, built.Value), next
	}
	return built
}

// LastToChange returns the patch that gave a path its value or took that away, or nil.
func (b Built) LastToChange(path fieldpath.Path) *Patch {
	if i := b.lastChange(path); i >= 0 {
		return b.Applied[i]
	}
	return nil
}

func (b Built) lastChange(path fieldpath.Path) int {
	for i, input := range slices.Backward(b.inputs) {
		if !jsontree.Equal(path.In(input), path.In(b.Value)) {
			return i
		}
	}
	return -1
}

// Overrides reports whether forProvider has a value in the place of one in initProvider, which is the
// base's or an earlier patch's. That one is then not lost: it stays where it is written.
func (b Built) Overrides(path fieldpath.Path) bool {
	at := slices.Index(path, initProvider)
	if at < 0 {
		return false
	}
	winner, set := path[:at].With(forProvider).With(path[at+1:]...), b.lastChange(path)
	return winner.In(b.Value) != nil && (set < 0 || set < b.lastChange(winner))
}
