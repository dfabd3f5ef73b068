package main

import (
	"net/http"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/config/conversion"
	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/examples/bench/apis/v1beta1"
	"github.com/convgen/convgen/examples/bench/apis/v1beta2"
)

const (
	group        = "bench.example.convgen.dev"
	resourceType = "bench_cluster"
)

// Terraformed supplies the methods that upjet's types have and its conversions never call.
// They are embedded deeper than the Cluster's, so that those win.
type Terraformed struct{ uncalled }

type uncalled struct{ resource.Terraformed }

// upjetSpoke and upjetHub are the same Go types, with the methods that upjet generates for them.
type upjetSpoke struct {
	v1beta1.Cluster `json:",inline"`
	Terraformed     `json:"-"`
}

type upjetHub struct {
	v1beta2.Cluster `json:",inline"`
	Terraformed     `json:"-"`
}

func (*upjetHub) Hub()                             {}
func (*upjetHub) GetTerraformResourceType() string { return resourceType }

func (*upjetSpoke) GetTerraformResourceType() string { return resourceType }

func (s *upjetSpoke) ConvertTo(hub crconversion.Hub) error {
	return ujconversion.RoundTrip(hub.(resource.Terraformed), s)
}

func (s *upjetSpoke) ConvertFrom(hub crconversion.Hub) error {
	return ujconversion.RoundTrip(s, hub.(resource.Terraformed))
}

// upjetHandler registers the conversions that providers give a kind whose
// singleton lists became objects, and a field copy for the moved value.
func upjetHandler() (http.Handler, error) {
	singletons := []string{
		"accessConfig", "addons[*].options", "computeConfig", "encryptionConfig", "encryptionConfig[*].provider",
		"networkConfig", "networkConfig[*].loadBalancing", "upgradePolicy", "vpcConfig",
	}
	blocks := conversion.DefaultPathPrefixes()
	provider := &config.Provider{Resources: map[string]*config.Resource{resourceType: {Conversions: []conversion.Conversion{
		conversion.NewIdentityConversionExpandPaths(conversion.AllVersions, conversion.AllVersions, blocks, singletons...),
		conversion.NewSingletonListConversion("v1beta1", "v1beta2", blocks, singletons, conversion.ToEmbeddedObject),
		conversion.NewSingletonListConversion("v1beta2", "v1beta1", blocks, singletons, conversion.ToSingletonList),
		conversion.NewFieldRenameConversion("v1beta1", "spec.initProvider.roleArn", "v1beta2", "spec.forProvider.roleArn"),
	}}}}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: group, Version: "v1beta1", Kind: "Cluster"}, &upjetSpoke{})
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: group, Version: "v1beta2", Kind: "Cluster"}, &upjetHub{})
	if err := addAdaptedResources(provider); err != nil {
		return nil, err
	}
	return crwebhook.NewWebhookHandler(scheme, crwebhook.NewRegistry()), ujconversion.RegisterConversions(provider, nil, scheme)
}
