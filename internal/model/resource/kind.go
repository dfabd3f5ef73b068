// Package resource joins an object to its kind: the versions, schemas and plan that commands work from.
package resource

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// Kind is a planned kind that can convert its objects. It is safe for concurrent use.
type Kind struct {
	*migration.Kind
	// Converter knows no kind if this one has only one version.
	Converter *conversion.Converter
	// API decodes the CRD on first use. An error in a schema does not name the file.
	API func() (*API, error)
}

// API is a kind with what its CRD says of it.
type API struct {
	*Kind
	// ShortName is the name without the group.
	ShortName, Group string
	// Neither is true of a CRD that leaves its scope out.
	Namespaced, ClusterScoped bool
	// Served are the versions that are served, the oldest first.
	Served  []string
	Schemas map[string]*schema.Node

	definition *apiextensionsv1.CustomResourceDefinition
}

// New wraps a planned kind, and reads nothing yet.
func New(planned *migration.Kind) *Kind {
	k := &Kind{Kind: planned, Converter: conversion.New()}
	if k.Plan != nil {
		k.Converter = conversion.New(k.Plan)
	}
	k.API = sync.OnceValues(k.readAPI)
	return k
}

func (k *Kind) readAPI() (*API, error) {
	definition, err := k.Definition()
	if err != nil {
		return nil, err
	}
	api := &API{
		Kind: k, ShortName: definition.Spec.Names.Kind, Group: definition.Spec.Group,
		Namespaced:    definition.Spec.Scope == apiextensionsv1.NamespaceScoped,
		ClusterScoped: definition.Spec.Scope == apiextensionsv1.ClusterScoped,
		Schemas:       map[string]*schema.Node{},
		definition:    definition,
	}
	for _, name := range k.Versions() {
		version := crd.Version(definition, name)
		api.Schemas[name], err = schema.FromVersion(version)
		if err != nil {
			return nil, err
		}
		if version.Served {
			api.Served = append(api.Served, name)
		}
	}
	return api, nil
}

// Newest returns the last of the kind's versions, served or not.
func (k *Kind) Newest() string {
	versions := k.Versions()
	return versions[len(versions)-1]
}

// Hops returns the hops between two of the kind's versions, the oldest first whichever way they are given.
func (k *Kind) Hops(from, to string) []conversion.Hop {
	if from == to {
		return nil
	}
	versions := k.Versions()
	start, end := slices.Index(versions, from), slices.Index(versions, to)
	return k.Plan.Hops[min(start, end):max(start, end)]
}

// Convert returns a copy of an object as another version shows it. A kind with one version copies it as it is.
func (k *Kind) Convert(object *jsontree.Node, version string) (*jsontree.Node, error) {
	if k.Plan == nil {
		return object.Clone(), nil
	}
	converted, err := k.Converter.Convert(object.Append(nil), version)
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(string(converted))
}
