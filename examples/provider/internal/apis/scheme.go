// Package apis lets reference resolvers name their targets by strings. The database and
// network groups refer to each other, so importing the targets' types would be a cycle.
package apis

import (
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Scheme must be given the provider's kinds before any reference is resolved.
var Scheme = runtime.NewScheme()

// GetManagedResource returns an empty object and list. Upjet's resolver tool writes the calls.
func GetManagedResource(group, version, kind, listKind string) (resource.Managed, resource.ManagedList, error) {
	groupVersion := schema.GroupVersion{Group: group, Version: version}
	object, err := create[resource.Managed](groupVersion.WithKind(kind))
	if err != nil {
		return nil, nil, err
	}
	list, err := create[resource.ManagedList](groupVersion.WithKind(listKind))
	return object, list, err
}

func create[T runtime.Object](kind schema.GroupVersionKind) (T, error) {
	object, err := Scheme.New(kind)
	typed, ok := object.(T)
	if err == nil && !ok {
		err = fmt.Errorf("%s cannot be the target of a reference", kind)
	}
	return typed, err
}
