// Package features names the flags that upjet's controllers ask about.
package features

import "github.com/crossplane/crossplane-runtime/v2/pkg/feature"

// EnableBetaManagementPolicies turns on managementPolicies, and with them Replace.
const EnableBetaManagementPolicies = feature.EnableBetaManagementPolicies
