package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

const pausedKey = "crossplane.io/paused"

// comparison works out one object's outcome.
type comparison struct {
	Outcome
	kind *declared.Kind
	// These are in the newest version.
	older, newer, live *jsontree.Node
	// These are the manifests' two blocks as upjet merges them.
	oldParameters, newParameters *jsontree.Node
	// These differ from live: among all that the newer manifest enforces, among what
	// the older one did not, and among its values if initProvider counts too.
	enforced, gained, merged []observed.Difference
	// wantsLive says that live objects were given, though this one may not be among them.
	wantsLive, migrates   bool
	layers, oldLayers     immutability.Layers
	updates, replacements reasons
	// explained has the fields of forProvider in which a leaf or a reference has changed.
	explained map[string]bool
	// edited has the names of the leaves whose value has changed.
	edited map[string]bool
}

func (c *comparison) run(older, newer, live *object) error {
	k := c.kind
	if err := errors.Join(older.check(k), newer.check(k), live.check(k)); err != nil {
		return err
	}
	if newer == nil {
		c.Action = Delete
		if !policycheck.Of(older.root).Deletes(deletionPolicy(older.root)) {
			c.note("its policies keep the cloud resource")
		}
		return nil
	}
	own, err := immutability.FromAnnotation(annotation(newer.root, immutability.AnnotationKey), k.Leaves)
	if err != nil {
		return newer.Errorf("%w", err)
	}
	if older == nil {
		c.Action = Create
		return nil
	}
	if jsontree.Equal(older.root, newer.root) {
		return nil
	}
	c.setLayers(own, older, newer, live)
	c.migrates, c.explained, c.edited = older.version != newer.version, map[string]bool{}, map[string]bool{}
	if err := c.read(older, newer, live); err != nil {
		return err
	}
	c.compareExternalName()
	for _, leaf := range k.Leaves {
		c.compareLeaf(leaf)
	}
	c.compareGained()
	c.compareLayout()
	c.compareCounts(nil, c.oldParameters, c.newParameters, observed.AtProvider.In(c.live))
	c.compareSettings()
	c.conclude()
	return nil
}

// setLayers takes an annotation that neither manifest has from the live object, where it stays.
func (c *comparison) setLayers(own immutability.Layer, older, newer, live *object) {
	text := annotation(older.root, immutability.AnnotationKey)
	onlyLive := live != nil && text+annotation(newer.root, immutability.AnnotationKey) == ""
	if onlyLive {
		text = annotation(live.root, immutability.AnnotationKey)
	}
	earlier, err := immutability.FromAnnotation(text, c.kind.Leaves)
	if onlyLive {
		own = earlier
	}
	c.layers = append(slices.Clip(c.kind.Layers), own)
	if err == nil || onlyLive { // the provider replaces nothing while the annotation is invalid
		c.oldLayers = append(slices.Clip(c.kind.Layers), earlier)
	}
}

func (c *comparison) note(format string, args ...any) {
	c.Notes = appendNew(c.Notes, fmt.Sprintf(format, args...))
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// reasons are the paths that lead to an action for sure, and those that may.
type reasons struct{ sure, possible []string }

func (r *reasons) add(path string) { r.sure = appendNew(r.sure, path) }

func (r *reasons) suspect(path string) { r.possible = appendNew(r.possible, path) }

func (r *reasons) paths() []string { return appendNew(slices.Clone(r.sure), r.possible...) }

func (c *comparison) conclude() {
	policies, replacements, updates := policycheck.Of(c.newer), c.replacements.paths(), c.updates.paths()
	switch {
	case replacements != nil && !policies.Allows(policy.Create) && !policies.Allows(policy.Update):
		c.Action, c.Paths = Update, slices.Concat(replacements, updates)
		c.note("its policies let the provider change nothing, so only the object changes")
	case replacements != nil:
		c.Action, c.Paths, c.Uncertain = Replace, replacements, c.replacements.sure == nil
		if !policies.Allows(policy.Replace) {
			c.note("managementPolicies does not name Replace, so the provider deletes nothing")
		}
	case updates != nil:
		c.Action, c.Paths, c.Uncertain = Update, updates, c.updates.sure == nil
	}
}

// compareExternalName takes an object without the annotation to be named as the
// live one is, or else by its own name.
func (c *comparison) compareExternalName() {
	before, after := annotation(c.older, record.ExternalNameKey), annotation(c.newer, record.ExternalNameKey)
	if before == after {
		return
	}
	own := c.newer.Get("metadata").Get("name").Text()
	if cmp.Or(annotation(c.live, record.ExternalNameKey), before, own) == cmp.Or(after, own) {
		return
	}
	c.replacements.add(record.ExternalNamePath)
	if before == "" && c.live == nil {
		c.note("the external name is new; pass --objects to see whether the object has it already")
	} else {
		c.note("another external name means another resource, and the provider leaves the old one behind")
	}
}

// compareSettings covers the rest of the spec, which the provider reads and the cloud does not.
func (c *comparison) compareSettings() {
	spec := c.kind.Schema.Field("spec")
	for _, name := range spec.Names() {
		same := jsontree.Equal(c.older.Get("spec").Get(name), c.newer.Get("spec").Get(name))
		switch name {
		case "forProvider", "initProvider":
			continue
		case "managementPolicies":
			same = policycheck.Of(c.older).Equal(policycheck.Of(c.newer))
		case "providerConfigRef":
			if !same {
				c.note("another provider config may mean another account, where the resource is created again")
			}
		}
		if !same {
			c.updates.add(fieldpath.Join("spec", name))
		}
	}
}

// defaulted returns a copy of a value with the defaults that the API server would add.
func defaulted(value *jsontree.Node, of *schema.Node) *jsontree.Node {
	if of == nil {
		return value
	}
	if value == nil && of.Props.Default != nil {
		value, _ = jsontree.Parse(string(of.Props.Default.Raw)) // it was decoded from JSON
	}
	switch value.Kind() {
	case jsontree.Object:
		value = value.Clone()
		for _, name := range of.Names() {
			value.Set(name, defaulted(value.Get(name), of.Field(name)))
		}
	case jsontree.Array:
		value = value.Clone()
		for i, item := range value.Items() {
			value.SetItem(i, defaulted(item, of.Items))
		}
	}
	return value
}

func annotation(root *jsontree.Node, key string) string {
	return root.Get("metadata").Get("annotations").Get(key).Text()
}

// mayReplace reports whether nothing in a manifest holds a replacement back.
func mayReplace(root *jsontree.Node) bool {
	policies := policycheck.Of(root)
	return policies.Allows(policy.Replace) && policies.Allows(policy.Create) && policies.Allows(policy.Delete) &&
		deletionPolicy(root) != policy.DeletionOrphan && annotation(root, pausedKey) != "true"
}

func deletionPolicy(root *jsontree.Node) policy.Deletion {
	if root.Get("spec").Get("deletionPolicy").Text() == string(policy.DeletionOrphan) {
		return policy.DeletionOrphan
	}
	return policy.DeletionDelete
}
