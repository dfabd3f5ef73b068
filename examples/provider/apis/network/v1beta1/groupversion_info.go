// Package v1beta1 holds version v1beta1 of the network API group.
// +kubebuilder:object:generate=true
// +groupName=network.example.convgen.dev
// +versionName=v1beta1
package v1beta1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

// The group and version of this package's kinds.
const (
	CRDGroup   = "network.example.convgen.dev"
	CRDVersion = "v1beta1"
)

var (
	// CRDGroupVersion joins CRDGroup and CRDVersion.
	CRDGroupVersion = schema.GroupVersion{Group: CRDGroup, Version: CRDVersion}

	// SchemeBuilder collects this package's kinds.
	SchemeBuilder = &scheme.Builder{GroupVersion: CRDGroupVersion}
)
