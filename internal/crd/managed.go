package crd

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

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

// IsDefinition reports whether an object is a CRD or a ManagedResourceDefinition.
// A manifest that only sets the state of one is not.
func IsDefinition(object *jsontree.Node) bool {
	return object.Get("kind").Text() == "CustomResourceDefinition" ||
		isManaged(object) && object.Get("spec").Get("versions") != nil
}

// isManaged takes an object, or an owner reference.
func isManaged(object *jsontree.Node) bool {
	return object.Get("kind").Text() == ManagedKind &&
		strings.HasPrefix(object.Get("apiVersion").Text(), ManagedGroup+"/")
}

func (c *CRD) readMetadata(metadata *jsontree.Node) {
	c.Stamps = map[string]string{}
	for key, value := range metadata.Get("annotations").Members() {
		if strings.HasPrefix(key, StampPrefix) {
			c.Stamps[strings.Clone(key)] = strings.Clone(value.Text())
		}
	}
	c.Derived = slices.ContainsFunc(metadata.Get("ownerReferences").Slice(), isManaged)
}

// standsFor reports whether a ManagedResourceDefinition says all that a CRD of its kind does.
func (c *CRD) standsFor(other *CRD) bool {
	if !c.managed || other.managed || c.Name != other.Name || !slices.Equal(c.Versions, other.Versions) {
		return false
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
