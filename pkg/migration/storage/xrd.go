package storage

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	xrdPlural = "compositeresourcedefinitions"
	// claimManager applies a claim's spec and annotations to its composite. So it owns convgen's
	// annotation there, and rightly: the composite gets the claim's saved values with its other ones.
	claimManager = crd.ManagedGroup + "/claim"
)

// readXRD gives the CRD of a composite or a claim the stamps of its XRD, which Crossplane does not pass on.
// One without a webhook was never stamped, and so needs no right to read XRDs.
func (c *cluster) readXRD(ctx context.Context, d *definition) origin {
	owner := metav1.GetControllerOf(d)
	if owner == nil || owner.Kind != crd.XRDKind || !crd.UsesWebhook(d) {
		return origin{}
	}
	group, version := apiversion.Split(owner.APIVersion)
	xrd, err := c.get(ctx, resourceID{Group: group, Version: version, Resource: xrdPlural},
		&metav1.ObjectMeta{Name: owner.Name})
	if err != nil {
		return origin{rulesUnknown: new(finding.RulesUnknown.At(at(d.Name, "", ""),
			"cannot tell its rules without the XRD "+owner.Name+": "+describe(err),
			"see that you can get "+xrdPlural+"."+group+", or give the XRD as --crds"))}
	}
	crd.InheritStamps(d, treeOf(xrd))
	return origin{}
}

// claimFindings finds a composite that Crossplane no longer takes for its claim's. It
// compares the whole claimRef with the claim, which it reads in the referenceable version.
func claimFindings(k *kind, o *object) finding.List {
	named, _, _ := unstructured.NestedString(o.Object, "spec", "claimRef", "apiVersion")
	if wanted := k.apiVersion(k.storage); named != "" && named != wanted && isComposite(k.installed) {
		return finding.List{finding.ClaimUnbound.At(k.in(o, "spec.claimRef.apiVersion"),
			fmt.Sprintf("it is %s and %s is referenceable, so Crossplane neither syncs the claim nor deletes it",
				named, k.storage),
			"patch it to "+wanted)}
	}
	return nil
}

// checkCompositeTypes warns of the Compositions that a composite kind cannot use, now or with the --crds.
func (c *cluster) checkCompositeTypes(ctx context.Context, k *kind) error {
	compositions := c.definition(compositionsCRD)
	if !isComposite(k.installed) || compositions == nil {
		return nil
	}
	listed, ok := readable(compositions)
	if !ok {
		return nil
	}
	referenceable := crd.StorageVersion(k.release)
	err := c.eachObject(ctx, listed, func(o *object) {
		if t := compositeTypeOf(treeOf(o)); t.Name() == kindName(k.installed) && t.Version != referenceable {
			c.warn(finding.CompositeType.At(at(compositionsCRD, o.GetName(), "spec.compositeTypeRef"),
				fmt.Sprintf("it names %s, and no %s can use it while %s is referenceable",
					t.Version, t.Kind, referenceable),
				"run convgen migrate on it, and replace it as the XRD changes"))
		}
	})
	return c.noteUnsearched(ctx, listed, "their composite type", err)
}

func compositeTypeOf(composition *jsontree.Node) resource.Type {
	return resource.TypeOf(composition.Get("spec").Get("compositeTypeRef"))
}
