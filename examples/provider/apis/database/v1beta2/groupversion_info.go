// Package v1beta2 holds version v1beta2 of the database API group.
// +kubebuilder:object:generate=true
// +groupName=database.example.convgen.dev
// +versionName=v1beta2
package v1beta2

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

// The group and version of this package's kinds.
const (
	CRDGroup   = "database.example.convgen.dev"
	CRDVersion = "v1beta2"
)

var (
	// CRDGroupVersion joins CRDGroup and CRDVersion.
	CRDGroupVersion = schema.GroupVersion{Group: CRDGroup, Version: CRDVersion}

	// SchemeBuilder collects this package's kinds.
	SchemeBuilder = &scheme.Builder{GroupVersion: CRDGroupVersion}
)
