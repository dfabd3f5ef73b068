package crd

import (
	"encoding/json"
	"maps"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// XRDKind is in [ManagedGroup] too. Crossplane makes a CRD for its composite, with its name, and
// one for its claim if it offers one. They get the annotations of its spec.metadata, but not its own.
const XRDKind = "CompositeResourceDefinition"

// FromXRD returns the composite's CRD, and then any claim's. Package xrd sets it; without that, XRDs are skipped.
var FromXRD func(text string) ([]*apiextensionsv1.CustomResourceDefinition, error)

// isXRD takes an object, or an owner reference.
func isXRD(object *jsontree.Node) bool {
	return object.Get("kind").Text() == XRDKind && strings.HasPrefix(object.Get("apiVersion").Text(), ManagedGroup+"/")
}

// IsClaim reports whether this is the claim's CRD of an XRD.
func (c *CRD) IsClaim() bool { return c.XRD != "" && c.XRD != c.Name }

// readXRD returns the CRDs that Crossplane would make, with the XRD's position and stamps.
func readXRD(xrd document.Document) (crds []*CRD, err error) {
	if FromXRD == nil {
		return nil, nil
	}
	definitions, err := FromXRD(xrd.JSON)
	if err != nil {
		return nil, err
	}
	for _, definition := range definitions {
		InheritStamps(definition, xrd.Value())
		derived, err := AsDocument(definition, xrd.Position)
		if err != nil {
			return nil, err
		}
		c, err := readHead(derived, derived.Value())
		if err != nil {
			return nil, err
		}
		c.InXRD, c.Derived = true, false
		crds = append(crds, c)
	}
	return crds, nil
}

// AsDocument returns a definition as a file would hold it.
func AsDocument(d *apiextensionsv1.CustomResourceDefinition, at document.Position) (document.Document, error) {
	typed := *d // a client strips the type from what it lists
	typed.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	text, err := json.Marshal(&typed)
	return document.Document{Position: at, JSON: string(text)}, err
}

// InheritStamps gives the CRD of a composite or a claim the stamps of its XRD.
func InheritStamps(definition *apiextensionsv1.CustomResourceDefinition, xrd *jsontree.Node) {
	annotations := map[string]string{}
	maps.Copy(annotations, definition.Annotations) // the two CRDs may share theirs
	maps.Copy(annotations, stampsOf(xrd.Get("metadata")))
	spec := xrd.Get("spec")
	kindOf := func(names string) string { return spec.Get(names).Get("kind").Text() + "." + definition.Spec.Group }
	if text := annotations[config.StampKey]; text != "" && spec.Get("claimNames") != nil {
		own := definition.Spec.Names.Kind + "." + definition.Spec.Group
		annotations[config.StampKey] = offer{kindOf("names"), kindOf("claimNames")}.stampFor(own, text)
	}
	definition.Annotations = annotations
}
