// Package config tells upjet which resources to generate, and how.
package config

import (
	"context"
	_ "embed" // for the lock

	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/upjet/v2/pkg/config"
	ujterraform "github.com/crossplane/upjet/v2/pkg/terraform"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/examples/internal/schemajson"
	"github.com/convgen/convgen/examples/upjet/terraform"
	"github.com/convgen/convgen/pkg/upjet"
)

const (
	prefix     = "loopback"
	modulePath = "github.com/convgen/convgen/examples/upjet"
)

// Lock is what `convgen bump` decided.
//
//go:embed convgen.lock
var Lock []byte

// Providers returns upjet's config for both scopes.
func Providers(ctx context.Context) (cluster, namespaced *config.Provider, err error) {
	framework := providerserver.NewProtocol5(terraform.Framework(""))()
	schema, err := schemajson.Marshal(ctx, prefix, terraform.SDK().GRPCProvider(), framework)
	if err != nil {
		return nil, nil, err
	}
	controllers, err := upjet.ControllerTemplate("", modulePath+"/internal/conversions")
	if err != nil {
		return nil, nil, err
	}
	cluster = newProvider(schema, "loopback.convgen.dev", controllers)
	namespaced = newProvider(schema, "loopback.m.convgen.dev", controllers)
	return cluster, namespaced, upjet.ApplyLock(Lock, cluster, namespaced)
}

func newProvider(schema []byte, rootGroup, controllers string) *config.Provider {
	provider := config.NewProvider(schema, prefix, modulePath, nil,
		config.WithRootGroup(rootGroup),
		config.WithFeaturesPackage("internal/features"),
		config.WithControllerTemplate(controllers),
		config.WithBasePackages(config.BasePackages{}),
		config.WithIncludeList(nil),
		config.WithTerraformProvider(terraform.SDK()),
		config.WithTerraformPluginSDKIncludeList([]string{terraform.Zone, terraform.Database}),
		config.WithTerraformPluginFrameworkProvider(terraform.Framework("")),
		config.WithTerraformPluginFrameworkIncludeList([]string{terraform.Bucket}),
		config.WithSchemaTraversers(&config.SingletonListEmbedder{}),
		config.WithDefaultResourceOptions(func(r *config.Resource) {
			r.ShortGroup, r.Version = "cloud", "v1beta1"
			r.ExternalName = config.IdentifierFromProvider
			r.TerraformConversions = []config.TerraformConversion{config.NewTFSingletonConversion()}
		}),
	)
	provider.ConfigureResources()
	return provider
}

// Setup points every resource at one cloud. It stands in for a ProviderConfig.
func Setup(url string) ujterraform.SetupFn {
	return func(context.Context, client.Client, xpresource.Managed) (ujterraform.Setup, error) {
		cloud := terraform.URL(url)
		return ujterraform.Setup{Meta: cloud, FrameworkProvider: terraform.Framework(cloud)}, nil
	}
}
