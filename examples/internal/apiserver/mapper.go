package apiserver

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// RESTMapper stands in for discovery. It knows every served version of the given
// CRDs, preferring the newest, and CustomResourceDefinition itself.
func RESTMapper(crds ...*CRD) meta.RESTMapper {
	preferred := []schema.GroupVersion{apiextensionsv1.SchemeGroupVersion}
	for _, crd := range crds {
		preferred = append(preferred, servedVersions(crd)...)
	}
	slices.SortStableFunc(preferred, func(a, b schema.GroupVersion) int {
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	})

	mapper := meta.NewDefaultRESTMapper(preferred)
	mapper.Add(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), meta.RESTScopeRoot)
	for _, crd := range crds {
		scope := meta.RESTScopeRoot
		if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
			scope = meta.RESTScopeNamespace
		}
		names := crd.Spec.Names
		for _, served := range servedVersions(crd) {
			mapper.AddSpecific(served.WithKind(names.Kind), served.WithResource(names.Plural), served.WithResource(names.Singular), scope)
		}
	}
	return mapper
}

func servedVersions(crd *CRD) []schema.GroupVersion {
	var served []schema.GroupVersion
	for _, v := range crd.Spec.Versions {
		if v.Served {
			served = append(served, schema.GroupVersion{Group: crd.Spec.Group, Version: v.Name})
		}
	}
	return served
}
