package provider

import "embed"

// Package holds the provider's CRDs at the paths that [CRDPattern] matches.
//
//go:embed package/crds/*.yaml
var Package embed.FS

// CRDPattern matches the CRD files in [Package].
const CRDPattern = "package/crds/*.yaml"
