package upjet

import (
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

// Kubernetes' priority has v2beta1 between the other two, where the provider's own converters would get it.
func TestOwnConvertersKeepOnlyThePlansEarlierVersions(t *testing.T) {
	kind := schema.GroupKind{Group: testkit.Group, Kind: "Thing"}
	plan := &conversion.Plan{
		Format: conversion.PlanFormat, Group: kind.Group, Kind: kind.Kind,
		Hops: []conversion.Hop{{From: "v1beta1", To: "v1"}, {From: "v1", To: "v2beta1"}},
	}
	for _, name := range []string{"v1beta1", "v1", "v2beta1"} {
		plan.Versions = append(plan.Versions, conversion.Version{Name: name, Types: []byte("{}")})
	}
	own := ujconfig.NewFieldRenameConversion("v1beta1", "spec.a", "v1", "spec.b")
	resource := &config.Resource{Version: "v2beta1", Conversions: []ujconfig.Conversion{own}}
	a := &adapter{converter: conversion.New(plan)}
	found, err := a.routeOf(kind, resource, []lock.Entry{{From: "v1", To: "v2beta1"}})
	testkit.Must(t, err)
	a.routes = map[schema.GroupKind]route{kind: found}
	at := func(version string) *unstructured.Unstructured {
		object := new(unstructured.Unstructured)
		object.SetGroupVersionKind(kind.WithVersion(version))
		return object
	}
	for to, want := range map[string]bool{"v1beta1": false, "v2beta1": true} {
		if got := a.Applicable(at("v1"), at(to)); got != want {
			t.Errorf("convgen converts from v1 to %s: %t, want %t", to, got, want)
		}
	}
}
