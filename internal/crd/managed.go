package crd

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Crossplane v2 installs a package's CRD as a ManagedResourceDefinition, which has the
// same name, metadata and spec. The CRD that it makes from that has only the name and the spec.
const (
	ManagedGroup = "apiextensions.crossplane.io"
	ManagedKind  = "ManagedResourceDefinition"
)

// StampPrefix starts the key of every annotation that convgen stamps.
const StampPrefix = "convgen.dev/"

// IsDefinition reports whether an object is a CRD, a ManagedResourceDefinition or an XRD.
// A manifest that only sets the state of one, or another setting, is not.
func IsDefinition(object *jsontree.Node) bool {
	return object.Get("kind").Text() == "CustomResourceDefinition" ||
		(isManaged(object) || isXRD(object)) && object.Get("spec").Get("versions") != nil
}

// isManaged takes an object, or an owner reference.
func isManaged(object *jsontree.Node) bool {
	return object.Get("kind").Text() == ManagedKind &&
		strings.HasPrefix(object.Get("apiVersion").Text(), ManagedGroup+"/")
}

func stampsOf(metadata *jsontree.Node) map[string]string {
	stamps := map[string]string{}
	for key, value := range metadata.Get("annotations").Members() {
		if strings.HasPrefix(key, StampPrefix) {
			stamps[strings.Clone(key)] = strings.Clone(value.Text())
		}
	}
	return stamps
}

// ReplaceStamps gives a cluster's CRD the stamps of its ManagedResourceDefinition.
// It also removes those that the CRD has kept from before Crossplane v2.
func ReplaceStamps(derived *metav1.ObjectMeta, managed metav1.ObjectMeta) {
	maps.DeleteFunc(derived.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, StampPrefix) })
	for key, value := range managed.Annotations {
		if strings.HasPrefix(key, StampPrefix) {
			metav1.SetMetaDataAnnotation(derived, key, value)
		}
	}
}

func (c *CRD) readMetadata(metadata *jsontree.Node) {
	owners := metadata.Get("ownerReferences").Slice()
	c.Stamps, c.XRD = stampsOf(metadata), strings.Clone(xslices.Find(owners, isXRD).Get("name").Text())
	c.Derived = c.XRD != "" || slices.ContainsFunc(owners, isManaged)
}

// isSource reports whether it was read from what Crossplane makes a CRD of.
func (c *CRD) isSource() bool { return c.managed || c.InXRD }

// standsFor reports whether a ManagedResourceDefinition or an XRD says all that a CRD of its kind does.
func (c *CRD) standsFor(other *CRD) bool {
	if !c.isSource() || other.isSource() || c.Name != other.Name || !slices.Equal(c.Versions, other.Versions) {
		return false
	}
	if c.InXRD && c.XRD == other.XRD {
		return true // each release of Crossplane adds other fields to the schemas
	}
	if !other.Derived && len(other.Stamps) > 0 && !maps.Equal(c.Stamps, other.Stamps) {
		return false
	}
	own, err := c.Definition()
	made, otherErr := other.Definition()
	return err == nil && otherErr == nil && !slices.ContainsFunc(c.Versions, func(name string) bool {
		return !equality.Semantic.DeepEqual(Version(own, name).Schema, Version(made, name).Schema)
	})
}
