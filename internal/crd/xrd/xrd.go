// Package xrd derives the CRDs of a CompositeResourceDefinition, with Crossplane's own code. Importing
// it makes package crd read XRDs; it is apart so that a project without any links no Crossplane.
package xrd

import (
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xrdv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd"
)

func init() { crd.FromXRD = derive }

func derive(text string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	// Crossplane reads every XRD as v1, and the API server changes only the apiVersion for that.
	xrd := new(xrdv1.CompositeResourceDefinition)
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), xrd); err != nil {
		return nil, fmt.Errorf("this is not a valid XRD: %w; fix that field", err)
	}
	if err := setDefaults(xrd); err != nil {
		return nil, err
	}
	if err := errors.Join(checkScope(xrd.Spec), checkVersions(xrd.Spec)); err != nil {
		return nil, err
	}
	composite, err := xcrd.ForCompositeResource(xrd)
	if err != nil {
		return nil, fmt.Errorf("%w; fix that field", err)
	}
	if !xrd.OffersClaim() {
		return []*apiextensionsv1.CustomResourceDefinition{composite}, nil
	}
	claim, err := xcrd.ForCompositeResourceClaim(xrd)
	if err != nil {
		return nil, fmt.Errorf("%w; fix spec.claimNames", err)
	}
	return []*apiextensionsv1.CustomResourceDefinition{composite, claim}, nil
}

// setDefaults has those of the XRD's own CRD that reach a derived one.
func setDefaults(xrd *xrdv1.CompositeResourceDefinition) error {
	scopes := map[string]xrdv1.CompositeResourceScope{
		xrdv1.Group + "/v1": xrdv1.CompositeResourceScopeLegacyCluster,
		xrdv1.Group + "/v2": xrdv1.CompositeResourceScopeNamespaced,
	}
	scope, known := scopes[xrd.APIVersion]
	if !known {
		return fmt.Errorf("the XRD's apiVersion is %q; use %s/v2 or v1", xrd.APIVersion, xrdv1.Group)
	}
	setDefault(&xrd.Spec.Scope, scope)
	setDefault(&xrd.Spec.DefaultCompositeDeletePolicy, xpv2.CompositeDeleteBackground)
	setDefault(&xrd.Spec.DefaultCompositionUpdatePolicy, xpv2.UpdateAutomatic)
	return nil
}

func setDefault[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

// checkScope allows LegacyCluster in v2, since kubectl get shows every XRD as v2.
func checkScope(spec xrdv1.CompositeResourceDefinitionSpec) error {
	switch *spec.Scope {
	case xrdv1.CompositeResourceScopeLegacyCluster:
		return nil
	case xrdv1.CompositeResourceScopeNamespaced, xrdv1.CompositeResourceScopeCluster:
		if spec.ClaimNames == nil {
			return nil
		}
		return fmt.Errorf("an XRD with the scope %s offers no claim; remove spec.claimNames, "+
			"or use %s/v1 with the scope LegacyCluster", *spec.Scope, xrdv1.Group)
	}
	return fmt.Errorf("spec.scope is %q; use Namespaced, Cluster or LegacyCluster", *spec.Scope)
}

func checkVersions(spec xrdv1.CompositeResourceDefinitionSpec) error {
	referenceable := 0
	for _, version := range spec.Versions {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema.Raw == nil {
			return fmt.Errorf("version %s has no schema.openAPIV3Schema; add it", version.Name)
		}
		if version.Referenceable {
			referenceable++
		}
	}
	if referenceable != 1 {
		return fmt.Errorf("%d of the XRD's versions are referenceable; set referenceable: true on exactly one, "+
			"which is stored and which Compositions name", referenceable)
	}
	return nil
}
