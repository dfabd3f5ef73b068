package resource

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/lru"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Version is one of a kind's versions, as the API server treats a write to an object of it.
type Version struct {
	*validator.Validator
	Name   string
	Schema *schema.Node
	// StatusSubresource says that a write to the object leaves its status alone.
	StatusSubresource bool
	// HasDefaults is false if Read can add nothing.
	HasDefaults bool
}

// recent has the versions that were used last. A provider's validators are too large to keep them all.
var recent = lru.New(64)

// Version builds a version's validator, unless it is at hand.
func (api *API) Version(name string) (*Version, error) {
	definition := crd.Version(api.definition, name)
	if definition == nil {
		return nil, fmt.Errorf("%s has no version %q", api.Name(), name)
	}
	if known, ok := recent.Get(definition); ok {
		return known.(*Version), nil
	}
	version, err := newVersion(definition, api.Schemas[name])
	if err == nil {
		recent.Add(definition, version)
	}
	return version, err
}

func newVersion(version *apiextensionsv1.CustomResourceDefinitionVersion, root *schema.Node) (*Version, error) {
	props := *version.Schema.OpenAPIV3Schema
	hasSubresource := version.Subresources != nil && version.Subresources.Status != nil
	if status, declared := props.Properties["status"]; declared && hasSubresource {
		// A write has no status, not even a default one. Only a rule at the root needs its types, which are many.
		status.Default, props.Properties = nil, maps.Clone(props.Properties)
		if props.XValidations == nil {
			status = apiextensionsv1.JSONSchemaProps{Type: "object"}
		}
		props.Properties["status"] = status
	}
	v, err := validator.New(&props)
	if err != nil {
		return nil, fmt.Errorf("version %s: %w", version.Name, err)
	}
	return &Version{v, version.Name, root, hasSubresource, hasDefaults(root)}, nil
}

func hasDefaults(n *schema.Node) bool {
	return n != nil && (n.Props.Default != nil || hasDefaults(n.Items) || hasDefaults(n.Others) ||
		slices.ContainsFunc(slices.Collect(maps.Values(n.Fields)), hasDefaults))
}

// Trip follows a path to another version, on the route on which every value that can move does.
func (k *Kind) Trip(path fieldpath.Path, from, to string) step.Trip {
	hops := k.Hops(from, to)
	if len(hops) > 0 && hops[0].From != from {
		return route.New(hops...).Down(path)
	}
	return route.New(hops...).Up(path)
}

// Follow returns the paths that a value can have in another version: it may move on each hop, or stay.
func (k *Kind) Follow(path fieldpath.Path, from, to string) []fieldpath.Path {
	hops, paths := slices.Clone(k.Hops(from, to)), []fieldpath.Path{path}
	down := len(hops) > 0 && hops[0].From != from
	if down {
		slices.Reverse(hops)
	}
	for _, hop := range hops {
		var next []fieldpath.Path
		for _, r := range []*route.Route{route.New(hop), route.Recorded(hop, "")} {
			follow := r.Up
			if down {
				follow = r.Down
			}
			for _, p := range paths {
				trip := follow(p)
				next = append(next, trip.Places()...)
				if !down {
					next = append(next, r.Counterpart(p))
				}
			}
		}
		slices.SortFunc(next, func(a, b fieldpath.Path) int { return slices.Compare(a.Append(nil), b.Append(nil)) })
		paths = slices.CompactFunc(next, slices.Equal)
	}
	return paths
}
