// Package apis gathers the provider's API groups.
package apis

import (
	"k8s.io/apimachinery/pkg/runtime"

	databasev1beta1 "github.com/convgen/convgen/examples/provider/apis/database/v1beta1"
	databasev1beta2 "github.com/convgen/convgen/examples/provider/apis/database/v1beta2"
	networkv1beta1 "github.com/convgen/convgen/examples/provider/apis/network/v1beta1"
	networkv1beta2 "github.com/convgen/convgen/examples/provider/apis/network/v1beta2"
)

// AddToScheme adds every version of every kind to s.
func AddToScheme(s *runtime.Scheme) error {
	builder := runtime.NewSchemeBuilder(
		databasev1beta1.SchemeBuilder.AddToScheme,
		databasev1beta2.SchemeBuilder.AddToScheme,
		networkv1beta1.SchemeBuilder.AddToScheme,
		networkv1beta2.SchemeBuilder.AddToScheme,
	)
	return builder.AddToScheme(s)
}
