// Package config tells upjet which resources to generate, and how.
package config

import (
	"context"
	_ "embed" // for the lock

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/examples/internal/schemajson"
	"github.com/convgen/convgen/pkg/upjet"
)

const (
	prefix     = "openstack"
	modulePath = "github.com/convgen/convgen/examples/openstack"

	network  = "openstack_networking_network_v2"
	subnet   = "openstack_networking_subnet_v2"
	instance = "openstack_db_instance_v1"
	user     = "openstack_db_user_v1"
)

// Lock is what `convgen bump` decided.
//
//go:embed convgen.lock
var Lock []byte

// Providers returns upjet's config for both scopes.
func Providers(ctx context.Context) (cluster, namespaced *config.Provider, err error) {
	schema, err := schemajson.Marshal(ctx, prefix, Terraform().GRPCProvider())
	if err != nil {
		return nil, nil, err
	}
	controllers, err := upjet.ControllerTemplate("", modulePath+"/internal/conversions")
	if err != nil {
		return nil, nil, err
	}
	cluster, namespaced = newProvider(schema, "openstack.convgen.dev", controllers), newProvider(schema, "openstack.m.convgen.dev", controllers)
	return cluster, namespaced, upjet.ApplyLock(Lock, cluster, namespaced)
}

func newProvider(schema []byte, rootGroup, controllers string) *config.Provider {
	provider := config.NewProvider(schema, prefix, modulePath, nil,
		config.WithRootGroup(rootGroup),
		config.WithFeaturesPackage("internal/features"),
		config.WithControllerTemplate(controllers),
		config.WithBasePackages(config.BasePackages{}),
		config.WithIncludeList(nil),
		config.WithTerraformPluginSDKIncludeList([]string{network + "$", subnet + "$", instance + "$", user + "$"}),
		config.WithTerraformProvider(Terraform()),
		config.WithSchemaTraversers(&config.SingletonListEmbedder{}),
		config.WithDefaultResourceOptions(func(r *config.Resource) {
			r.Version = "v1beta1"
			r.ExternalName = config.IdentifierFromProvider
			r.TerraformConversions = []config.TerraformConversion{config.NewTFSingletonConversion()}
		}),
	)
	provider.AddResourceConfigurator(subnet, reference("network_id", network))
	provider.AddResourceConfigurator(instance, reference("network.uuid", network))
	provider.AddResourceConfigurator(user, reference("instance_id", instance))
	provider.ConfigureResources()
	return provider
}

func reference(field, target string) config.ResourceConfiguratorFn {
	return func(r *config.Resource) {
		r.References[field] = config.Reference{TerraformName: target}
	}
}
