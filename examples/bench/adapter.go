package main

import (
	"maps"

	"github.com/crossplane/upjet/v2/pkg/config"
	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"

	"github.com/convgen/convgen/examples/bench/internal/conversions"
	"github.com/convgen/convgen/examples/bench/internal/conversions/bench"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/typed"
	"github.com/convgen/convgen/pkg/upjet"
	"github.com/convgen/convgen/pkg/upjet/spoke"
)

// adaptedType is the Cluster under another name, since a process has one registry of upjet's.
const adaptedType = "bench_adapted_cluster"

// typedSpoke and typedHub are as generate --apis leaves a provider's types.
type (
	typedSpoke upjetSpoke
	typedHub   upjetHub
)

func (*typedHub) Hub()                               {}
func (*typedHub) GetTerraformResourceType() string   { return adaptedType }
func (*typedSpoke) GetTerraformResourceType() string { return adaptedType }

func (s *typedSpoke) ConvertTo(hub crconversion.Hub) error {
	return spoke.RoundTrip(hub.(resource.Terraformed), s)
}

func (s *typedSpoke) ConvertFrom(hub crconversion.Hub) error {
	return spoke.RoundTrip(s, hub.(resource.Terraformed))
}

// jsonSpoke and jsonHub have the adapter too, but no typed functions, and upjet's own RoundTrip.
type (
	jsonSpoke upjetSpoke
	jsonHub   upjetHub
)

func (*jsonHub) Hub()                               {}
func (*jsonHub) GetTerraformResourceType() string   { return adaptedType }
func (*jsonSpoke) GetTerraformResourceType() string { return adaptedType }

func (s *jsonSpoke) ConvertTo(hub crconversion.Hub) error {
	return ujconversion.RoundTrip(hub.(resource.Terraformed), s)
}

func (s *jsonSpoke) ConvertFrom(hub crconversion.Hub) error {
	return ujconversion.RoundTrip(s, hub.(resource.Terraformed))
}

// addAdaptedResources adds a resource that convgen's adapter converts.
func addAdaptedResources(provider *config.Provider) error {
	up := func(s *typedSpoke, hub *typedHub, options ...conversion.Option) error {
		return bench.ConvertClusterV1beta1ToV1beta2(&s.Cluster, &hub.Cluster, options...)
	}
	down := func(hub *typedHub, s *typedSpoke, options ...conversion.Option) error {
		return bench.ConvertClusterV1beta2ToV1beta1(&hub.Cluster, &s.Cluster, options...)
	}
	converter := typed.Link(conversions.Converter(), []typed.Function{
		typed.NewFunction(group, "Cluster", "v1beta1", "v1beta2", up),
		typed.NewFunction(group, "Cluster", "v1beta2", "v1beta1", down),
	})
	adapted := &config.Provider{RootGroup: group, Resources: map[string]*config.Resource{adaptedType: {Kind: "Cluster"}}}
	maps.Copy(provider.Resources, adapted.Resources)
	return upjet.Adapt(runtime.NewScheme(), upjet.Provider{Converter: converter, Cluster: adapted})
}

// addAdapted gives each result its kind, as controller-runtime's handler does.
func (s *subjects) addAdapted(add func(name string, run func() error)) {
	older, newer := s.typical.TypeMeta, s.converted.TypeMeta
	typedSource, typedConverted := &typedSpoke{Cluster: *s.typical}, &typedHub{Cluster: *s.converted}
	add("ConvertTo, typical", func() error {
		hub := new(typedHub)
		hub.TypeMeta = newer
		return typedSource.ConvertTo(hub)
	})
	add("ConvertFrom, typical", func() error {
		result := new(typedSpoke)
		result.TypeMeta = older
		return result.ConvertFrom(typedConverted)
	})
	jsonSource, jsonConverted := &jsonSpoke{Cluster: *s.typical}, &jsonHub{Cluster: *s.converted}
	add("ConvertTo by JSON, typical", func() error {
		hub := new(jsonHub)
		hub.TypeMeta = newer
		return jsonSource.ConvertTo(hub)
	})
	add("ConvertFrom by JSON, typical", func() error {
		result := new(jsonSpoke)
		result.TypeMeta = older
		return result.ConvertFrom(jsonConverted)
	})
}
