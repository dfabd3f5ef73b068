package migration

import _ "github.com/convgen/convgen/internal/crd/xrd" // so that XRDs are read

// XRD returns the name of the CompositeResourceDefinition that the kind was read from,
// or "" if it was read from a CRD. A composite's CRD has that name too, and a claim's has another.
func (k *Kind) XRD() string {
	if !k.crd.InXRD {
		return ""
	}
	return k.crd.XRD
}
