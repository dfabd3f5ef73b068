package storage

import (
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/internal/crossplane/observed"
)

// claims say why an object has its fields, in one version's paths.
type claims struct {
	// held are owned, or in a manifest.
	held *smdpath.Set
	// implied come from a default or a rule. They do not linger, but go with a block that does.
	implied *smdpath.Set
}

func (k *kind) claimsOn(o *object, entries []entry, wanted []*object) (claims, error) {
	c, version := claims{smdpath.NewSet(), smdpath.NewSet()}, versionOf(o.GetAPIVersion())
	for _, from := range k.planned.Versions() {
		carrier, err := k.newCarrier(o, from)
		if err != nil {
			return c, err
		}
		owned, defaults := smdpath.NewSet(), carrier.source.defaults()
		for _, e := range entries {
			if versionOf(e.APIVersion) == from {
				owned = owned.Union(e.fields)
			}
		}
		if from != version {
			if owned, err = carrier.carry(carrier.source.withBlocks(owned), false); err != nil {
				return c, err
			}
			if defaults, err = carrier.carry(defaults, false); err != nil {
				return c, err
			}
		}
		// Not Union, whose result shares parts that Insert would then change.
		owned.Iterate(c.held.Insert)
		defaults.Iterate(c.implied.Insert)
		for _, manifest := range wanted {
			if err := c.addManifest(k, o, manifest, from); err != nil {
				return c, err
			}
		}
	}
	return c, nil
}

// addManifest adds a manifest's fields, and what rules add to them in an object that was made in another version.
func (c claims) addManifest(k *kind, o, manifest *object, madeIn string) error {
	version := versionOf(o.GetAPIVersion())
	converted, err := k.convert(manifest, version)
	if err != nil {
		return err
	}
	given, live := k.view(converted), k.view(o)
	for _, n := range given.nodes {
		c.held.Insert(n.field)
	}
	if converted, err = k.convert(manifest, madeIn); err == nil {
		converted, err = k.convert(bare(converted, nil), version)
	}
	if err != nil {
		return err
	}
	for _, n := range k.view(converted).nodes {
		// The move is no such rule: its copy would outlast the manifest's next change.
		if live.has(n) && !given.hasOpposite(n) {
			c.implied.Insert(n.field)
		}
	}
	return nil
}

// hasOpposite reports whether a view has a field of forProvider in initProvider, or the reverse.
func (v *view) hasOpposite(n *node) bool {
	from, to := observed.ForProvider, observed.InitProvider
	if n.path.StartsWith(to) {
		from, to = to, from
	}
	return n.path.StartsWith(from) && v.at(to.With(n.path[len(from):]...)) != nil
}

// withBlocks adds the blocks around some fields. Removing one in another version would take them along.
func (v *view) withBlocks(fields *smdpath.Set) *smdpath.Set {
	blocks := smdpath.NewSet()
	for _, n := range v.nodes {
		if fields.Has(n.field) {
			for outer := n.parent; len(outer.path) > 0; outer = outer.parent {
				blocks.Insert(outer.field)
			}
		}
	}
	return fields.Union(blocks)
}

// defaults returns the fields that have their default, and all that is in those.
func (v *view) defaults() *smdpath.Set {
	fields, within := smdpath.NewSet(), map[*node]bool{}
	for _, n := range v.nodes {
		within[n] = within[n.parent] || n.isDefault()
		if within[n] && (within[n.parent] || !n.parent.atomic) {
			fields.Insert(n.field)
		}
	}
	return fields
}

// unclaimed returns the values that linger, and the outermost fields that have nothing else in them.
func (c claims) unclaimed(v *view) (values, outermost []*node) {
	stays, lingers := map[*node]bool{}, map[*node]bool{}
	for _, n := range v.nodes {
		isFrame := observed.ForProvider.StartsWith(n.path) || observed.InitProvider.StartsWith(n.path)
		if c.held.Has(n.field) || !n.isSetting() || isFrame {
			for outer := n; outer != nil && !stays[outer]; outer = outer.parent {
				stays[outer] = true
			}
		}
	}
	for _, n := range v.nodes {
		isEmptied := !n.isScalar() && n.path.StartsWith(observed.InitProvider) // as the move leaves a block
		if stays[n] || !n.isValue() || isEmptied || c.implied.Has(n.field) {
			continue
		}
		for n.parent.atomic {
			n = n.parent
		}
		if !lingers[n] {
			lingers[n], values = true, append(values, n)
		}
		for !stays[n.parent] {
			n = n.parent
		}
		if len(outermost) == 0 || outermost[len(outermost)-1] != n {
			outermost = append(outermost, n)
		}
	}
	return values, outermost
}
