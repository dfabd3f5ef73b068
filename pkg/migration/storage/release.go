package storage

import (
	"context"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

// changesVersion reports whether the release adds a version, or treats its objects differently.
func (k *kind) changesVersion(name string) bool {
	old, next := crd.Version(k.installed, name), crd.Version(k.release, name)
	return old == nil || next == nil || k.changesConversion ||
		old.Served != next.Served || old.Storage != next.Storage ||
		!reflect.DeepEqual(old.Schema, next.Schema) || !reflect.DeepEqual(old.Subresources, next.Subresources)
}

func (k *kind) changes() bool {
	return len(k.leaving()) > 0 || k.changesIdentity() || slices.ContainsFunc(k.planned.Versions(), k.changesVersion)
}

func (k *kind) changesIdentity() bool {
	return k.release.Name != k.name || k.release.Spec.Scope != "" && k.release.Spec.Scope != k.installed.Spec.Scope
}

// checkRelease finds what the --crds do to a kind as a whole.
func (c *cluster) checkRelease(k *kind) {
	if k.changesIdentity() {
		c.find(finding.NamesChanged.At(k.at("spec"),
			"the --crds give the kind another plural or scope, so its objects cannot be carried over",
			"do not install them"))
	}
	for _, v := range k.installed.Spec.Versions {
		next := crd.Version(k.release, v.Name)
		switch {
		case next == nil || v.Name == k.retire:
		case v.Served && !next.Served:
			c.warn(finding.VersionRemoved.At(k.at("spec.versions"), "the --crds stop serving "+v.Name,
				"see that no client outside the cluster still uses it"))
		case !v.Served && k.isStored(v.Name) && (k.changesConversion || !reflect.DeepEqual(v.Schema, next.Schema)):
			c.find(finding.NotValidated.At(k.at("status.storedVersions"),
				"the --crds change the schema or the conversion of "+v.Name+
					", which is stored but not served, so convgen cannot tell what they prune",
				"run convgen storage migrate first"))
		}
	}
}

// checkUnplanned finds the objects of kinds that the release has dropped. The --crds may be one
// provider of a family, so they speak only for their own API groups and their own package.
func (c *cluster) checkUnplanned(ctx context.Context, kinds []*kind) error {
	for _, d := range c.renamed {
		c.find(finding.NamesChanged.At(at(d.Name, "", "spec.names.kind"),
			"the --crds give it another kind than "+d.Spec.Names.Kind+", which the API server refuses",
			"do not install them; if it has no objects, delete the CRD first"))
	}
	if len(c.unplanned) == 0 {
		return nil
	}
	covered, packages := map[string]bool{}, map[string]bool{} // by group; by owner
	for _, k := range kinds {
		if group := k.installed.Spec.Group; !covered[group] {
			covered[group], packages[c.packageOf(ctx, k.installed)] = true, true
		}
	}
	delete(packages, "")
	others := 0
	for _, d := range c.unplanned {
		if _, known := covered[d.Spec.Group]; !known {
			covered[d.Spec.Group] = len(packages) > 0 && packages[c.packageOf(ctx, d)]
		}
		if !covered[d.Spec.Group] {
			others++
		} else if err := c.checkDropped(ctx, d); err != nil {
			return err
		}
	}
	switch line := plural.Count(others, "CRD") + " not examined: the --crds lack their API groups"; {
	case len(kinds) == 0:
		c.warn(finding.NothingToDo.At(finding.Place{}, line, "check --crds and --group"))
	case others > 0:
		c.summary = append(c.summary, line)
	}
	return ctx.Err()
}

// packageOf returns the uid of the package revision that controls a CRD, or "".
func (c *cluster) packageOf(ctx context.Context, d *definition) string {
	owner := metav1.GetControllerOf(d)
	if resource, derived := managedResourceOf(d); derived {
		managed, err := c.getMetadata(ctx, resource, d)
		if err != nil {
			return ""
		}
		owner = metav1.GetControllerOf(managed)
	}
	if owner == nil || owner.Kind != "ProviderRevision" {
		return ""
	}
	return string(owner.UID)
}

func (c *cluster) checkDropped(ctx context.Context, d *definition) error {
	resource, ok := readable(d)
	if !ok {
		return nil
	}
	count := 0
	err := c.eachMetadataPage(ctx, resource, func(page []objectMeta) error {
		count += len(page)
		return nil
	})
	if count > 0 {
		c.find(finding.CRDRemoved.At(at(d.Name, "", ""),
			"the --crds lack this kind, which has "+plural.Count(count, "object")+" that nothing would reconcile",
			"move them to another kind first; if the --crds are only part of the release, name the CRDs to check"))
	}
	return c.noteUnsearched(ctx, resource, "objects", err)
}
