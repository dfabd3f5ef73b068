package upjet

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// gated keeps a provider's conversions from running where the adapter does the
// job, as those for all versions would. upjet picks a conversion's stage by its
// interfaces, so each has a gate of its own.
func (a *adapter) gated(conversions []ujconfig.Conversion) (gates []ujconfig.Conversion) {
	for _, c := range conversions {
		g := gate{a, c}
		if paved, ok := c.(ujconfig.PavedConversion); ok {
			gates = append(gates, pavedGate{g, paved})
		}
		switch c := c.(type) {
		case ujconfig.PrioritizedManagedConversion:
			gates = append(gates, prioritizedGate{managedGate{g, c}})
		case ujconfig.ManagedConversion:
			gates = append(gates, managedGate{g, c})
		}
	}
	return gates
}

// isUngated is true for a conversion that the provider added after the adapter.
func isUngated(c ujconfig.Conversion) bool {
	switch c.(type) {
	case pavedGate, managedGate, prioritizedGate:
		return false
	}
	return true
}

type gate struct {
	adapter    *adapter
	conversion ujconfig.Conversion
}

func (g gate) Applicable(src, dst runtime.Object) bool {
	return !g.adapter.Applicable(src, dst) && g.conversion.Applicable(src, dst)
}

type pavedGate struct {
	gate
	inner ujconfig.PavedConversion
}

func (g pavedGate) ConvertPaved(src, dst *fieldpath.Paved) (bool, error) {
	from, to := src.UnstructuredContent(), dst.UnstructuredContent()
	if g.adapter.Applicable(&unstructured.Unstructured{Object: from}, &unstructured.Unstructured{Object: to}) {
		return false, nil
	}
	return g.inner.ConvertPaved(src, dst)
}

type managedGate struct {
	gate
	inner ujconfig.ManagedConversion
}

func (g managedGate) ConvertManaged(src, dst xpresource.Managed) (bool, error) {
	if g.adapter.Applicable(src, dst) {
		return false, nil
	}
	return g.inner.ConvertManaged(src, dst)
}

type prioritizedGate struct{ managedGate }

func (prioritizedGate) Prioritized() {}
