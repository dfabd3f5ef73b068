// Package terraform reads which fields force a replacement from a real Terraform
// provider, and names them as upjet does in the CRDs. It is for a provider's
// generator: nothing that runs in a cluster needs it.
package terraform

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/pkg/immutable"
)

// Provider is a Terraform provider's own Go code, in either or both of its forms.
// A resource that neither has is read from upjet's config, if that holds the real one.
type Provider struct {
	SDK       *sdk.Provider
	Framework provider.Provider
}

// Result holds paths under forProvider, by kind.
type Result struct {
	// Immutable are the leaves where every change replaces the resource.
	Immutable immutable.Fields
	// Conditional are those where a plan modifier decides case by case, such as
	// RequiresReplaceIf. They do not count, unless a maintainer adds them in convgen.yaml.
	Conditional immutable.Fields
}

// Read examines every resource of the configs. Give it those that the generator
// uses, after ConfigureResources: they decide which fields exist, and their names.
func Read(ctx context.Context, source Provider, configs ...*config.Provider) (Result, error) {
	if len(configs) == 0 || slices.Contains(configs, nil) {
		return Result{}, errors.New("an upjet config is missing: pass one for each scope that the provider has")
	}
	result := Result{Immutable: immutable.Fields{}, Conditional: immutable.Fields{}}
	framework := frameworkResources(ctx, source.Framework)
	for _, scope := range configs {
		for _, name := range slices.Sorted(maps.Keys(scope.Resources)) {
			configured := scope.Resources[name]
			if configured == nil || configured.TerraformResource == nil {
				return Result{}, fmt.Errorf("%s: upjet's config has no schema for it: make the config with config.NewProvider", name)
			}
			found, err := source.effectsOf(ctx, configured, framework[name])
			if err == nil {
				err = result.add(kindName(scope, configured), configured, found)
			}
			if err != nil {
				return Result{}, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return result, nil
}

// effect is what a change does. That of a block holds for all that is in it.
type effect int

const (
	updates effect = iota
	mayReplace
	replaces
)

// effects are keyed by Terraform's names without indexes, as in boot_disk.image.
type effects map[string]effect

func (p Provider) effectsOf(ctx context.Context, configured *config.Resource, framework resource.Resource) (effects, error) {
	var given *sdk.Resource
	if p.SDK != nil {
		given = p.SDK.ResourcesMap[configured.Name]
	}
	switch {
	case framework != nil:
		return frameworkEffects(ctx, framework)
	case isImplemented(given):
		return sdkEffects(given), nil
	case configured.TerraformPluginFrameworkResource != nil:
		return frameworkEffects(ctx, configured.TerraformPluginFrameworkResource)
	case isImplemented(configured.TerraformResource):
		return sdkEffects(configured.TerraformResource), nil
	case given == nil && (p.SDK != nil || p.Framework != nil):
		return nil, errors.New("the Terraform provider has no such resource: set both SDK and Framework if it has both, " +
			"and link the release that upjet's schema was made from")
	default:
		return nil, errors.New("its schema came from JSON, where no field forces a replacement: " +
			"set SDK or Framework to the provider that the Terraform provider's Go package returns")
	}
}

func (r Result) add(kind string, configured *config.Resource, found effects) error {
	leaves, err := leavesOf(configured)
	for _, leaf := range leaves {
		switch found.at(leaf.terraformPath) {
		case replaces:
			r.Immutable[kind] = append(r.Immutable[kind], leaf.crdPath)
		case mayReplace:
			r.Conditional[kind] = append(r.Conditional[kind], leaf.crdPath)
		}
	}
	return err
}

// at returns the strongest effect of a field and the blocks around it.
func (e effects) at(path string) effect {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return max(e[path], e.at(path[:dot]))
	}
	return e[path]
}

func kindName(scope *config.Provider, configured *config.Resource) string {
	if configured.ShortGroup == "" {
		return configured.Kind + "." + scope.RootGroup
	}
	return configured.Kind + "." + strings.ToLower(configured.ShortGroup) + "." + scope.RootGroup
}
