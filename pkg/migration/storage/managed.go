package storage

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/finding"
)

const (
	pausedKey     = "crossplane.io/paused"
	managedPlural = "managedresourcedefinitions"
	remedyUnread  = "see that you can get " + managedPlural + "." + crd.ManagedGroup
)

// managedDefinition is the part of a ManagedResourceDefinition that its CRD may not show.
type managedDefinition struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		State    string           `json:"state"`
		Versions []managedVersion `json:"versions"`
	} `json:"spec"`
}

type managedVersion struct {
	Name    string `json:"name"`
	Storage bool   `json:"storage"`
}

// origin is what a CRD's ManagedResourceDefinition tells. It is zero for a CRD that has none.
type origin struct {
	// rulesUnknown is set if the provider's rules for the CRD cannot be had from the cluster.
	rulesUnknown *finding.Finding
	// unread says why the ManagedResourceDefinition could not be read, or is "".
	unread string
	// stores is the storage version that Crossplane keeps applying, if the CRD has another.
	stores string
}

// readOrigins gives each CRD the stamps of its ManagedResourceDefinition, which Crossplane does not pass on.
func (c *cluster) readOrigins(ctx context.Context, definitions []*definition) (map[string]origin, error) {
	origins := map[string]origin{}
	for _, d := range definitions {
		resource, derived := managedResourceOf(d)
		if len(d.Spec.Versions) < 2 {
			continue
		}
		if !derived {
			origins[d.Name] = c.readXRD(ctx, d)
			continue
		}
		var managed managedDefinition
		found, err := c.get(ctx, resource, d)
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &managed)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			origins[d.Name] = origin{unread: describe(err), rulesUnknown: new(finding.RulesUnknown.At(
				at(d.Name, "", ""), "cannot tell the provider's rules without its "+crd.ManagedKind+": "+describe(err),
				remedyUnread+", or give the provider's --crds"))}
		default:
			crd.ReplaceStamps(&d.ObjectMeta, managed.Metadata)
			origins[d.Name] = managed.originOf(d)
		}
	}
	return origins, nil
}

func managedResourceOf(d *definition) (resource resourceID, derived bool) {
	for _, owner := range d.OwnerReferences {
		group, version := apiversion.Split(owner.APIVersion)
		if group == crd.ManagedGroup && owner.Kind == crd.ManagedKind {
			return resourceID{Group: group, Version: version, Resource: managedPlural}, true
		}
	}
	return resource, false
}

// originOf finds where the two differ. They do if the API server has refused to drop a stored version.
func (m managedDefinition) originOf(d *definition) (o origin) {
	isApplied := m.Spec.State == "Active" && m.Metadata.Annotations[pausedKey] != "true"
	for _, version := range m.Spec.Versions {
		if isApplied && version.Storage && version.Name != crd.StorageVersion(d) {
			o.stores = version.Name
		}
	}
	for _, version := range d.Spec.Versions {
		if !slices.ContainsFunc(m.Spec.Versions, func(v managedVersion) bool { return v.Name == version.Name }) {
			o.rulesUnknown = new(finding.RulesUnknown.Atf(at(d.Name, "", ""),
				"cannot tell the provider's rules for %s, which its %s lacks; "+
					"give --crds of a release that has that version", version.Name, crd.ManagedKind))
		}
	}
	return o
}

// lacksRules is true if neither the cluster nor the options tell the provider's rules.
func (c *cluster) lacksRules(k *kind) bool { return k.rulesUnknown != nil && !c.hasSources() }

func (c *cluster) hasSources() bool { return c.options.Sources.Config != "" || c.hasRelease() }

func (c *cluster) hasRelease() bool { return len(c.options.Sources.CRDs) > 0 }

func (k *kind) storageConflict() finding.Finding {
	return finding.StorageConflict.Atf(k.at("spec.versions"), "it stores %s, and Crossplane applies its %s, "+
		"which stores %s; wait until the two agree, or read that object's events", k.storage, crd.ManagedKind, k.stores)
}

// warnOfOrigin is for a run that can do without a ManagedResourceDefinition that it could not read.
func (c *cluster) warnOfOrigin(k *kind) {
	if k.unread != "" {
		c.warn(finding.StorageUnknown.At(k.at(""),
			"cannot tell whether Crossplane keeps its storage version: "+k.unread, remedyUnread))
	}
}

func (c *cluster) checkOrigin(k *kind) {
	if c.lacksRules(k) {
		c.find(*k.rulesUnknown)
	} else {
		c.warnOfOrigin(k)
	}
	if k.stores != "" {
		c.find(k.storageConflict())
	}
}
