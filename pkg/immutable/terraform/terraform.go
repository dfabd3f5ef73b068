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

	"github.com/convgen/convgen/internal/crossplane/tfsource"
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
	// Immutable are the leaves where every change that Terraform sees replaces the resource.
	Immutable immutable.Fields
	// Conditional are those where only some changes do, as a plan modifier, CustomizeDiff or
	// ModifyPlan decides. A path that ends in .# is the number of a block's items. They stay
	// in initProvider, and Replace leaves them alone unless a maintainer adds them in convgen.yaml.
	Conditional immutable.Fields
	// Normalized are the immutable leaves where Terraform may take two values for the
	// same, as with a StateFunc, a DiffSuppressFunc or semantic equality.
	Normalized immutable.Fields
	// Undetermined says, for each kind where any other field may be conditional too, why.
	Undetermined map[string]string
}

// Read examines every resource of the configs. Give it those that the generator
// uses, after ConfigureResources: they decide which fields exist, and their names.
//
// It reads CustomizeDiff and ModifyPlan in their source, which the go command must find
// from the current folder, and never calls them. Without the source, a kind is undetermined.
func Read(ctx context.Context, source Provider, configs ...*config.Provider) (Result, error) {
	if len(configs) == 0 || slices.Contains(configs, nil) {
		return Result{}, errors.New("an upjet config is missing: pass one for each scope that the provider has")
	}
	result, code := newResult(), new(tfsource.Reader)
	for _, scope := range configs {
		unlinked, err := result.addLinked(ctx, code, source, scope)
		if err != nil {
			return Result{}, err
		}
		if len(unlinked) > 0 {
			return Result{}, fmt.Errorf("%s: %s", unlinked[0].Name, source.whyUnlinked(unlinked[0].Name))
		}
	}
	return result, ctx.Err() // it would have left kinds undetermined
}

func newResult() Result {
	return Result{
		Immutable: immutable.Fields{}, Conditional: immutable.Fields{}, Normalized: immutable.Fields{},
		Undetermined: map[string]string{},
	}
}

// addLinked adds the resources whose Go code is at hand, and returns the others.
func (r Result) addLinked(
	ctx context.Context, code *tfsource.Reader, source Provider, scope *config.Provider,
) (unlinked []*config.Resource, err error) {
	framework := frameworkResources(ctx, source.Framework)
	for _, name := range slices.Sorted(maps.Keys(scope.Resources)) {
		configured := scope.Resources[name]
		if configured == nil || configured.TerraformResource == nil {
			return nil, fmt.Errorf("%s: upjet's config has no schema for it: "+
				"make the config with config.NewProvider", name)
		}
		found, err := source.effectsOf(ctx, code, configured, framework[name])
		if found != nil {
			err = r.add(kindName(scope, configured), configured, found)
		} else {
			unlinked = append(unlinked, configured)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return unlinked, nil
}

// effectsOf returns nil for a resource whose Go code is not linked.
func (p Provider) effectsOf(
	ctx context.Context, code *tfsource.Reader, configured *config.Resource, framework resource.Resource,
) (*effects, error) {
	var given *sdk.Resource
	if p.SDK != nil {
		given = p.SDK.ResourcesMap[configured.Name]
	}
	switch {
	case framework != nil:
		return frameworkEffects(ctx, code, framework)
	case isImplemented(given):
		return sdkEffects(ctx, code, given, configured), nil
	case configured.TerraformPluginFrameworkResource != nil:
		return frameworkEffects(ctx, code, configured.TerraformPluginFrameworkResource)
	case isImplemented(configured.TerraformResource):
		return sdkEffects(ctx, code, configured.TerraformResource, configured), nil
	default:
		return nil, nil
	}
}

func (p Provider) whyUnlinked(name string) string {
	if p.SDK != nil && p.SDK.ResourcesMap[name] == nil || p.SDK == nil && p.Framework != nil {
		return "the Terraform provider has no such resource: " +
			"set both SDK and Framework if it has both, and link the release that upjet's schema was made from"
	}
	return "its schema came from JSON, where no field forces a replacement: " +
		"set SDK or Framework to the provider that the Terraform provider's Go package returns, or call Find"
}

func (r Result) add(kind string, configured *config.Resource, found *effects) error {
	leaves, err := leavesIn(configured, configured.TerraformResource, leaf{})
	for _, leaf := range leaves {
		switch effect := found.at(leaf.terraformPath); {
		case effect == updates:
		case effect == mayReplace || strings.HasSuffix(leaf.terraformPath, count):
			r.Conditional[kind] = append(r.Conditional[kind], leaf.crdPath)
		default:
			r.Immutable[kind] = append(r.Immutable[kind], leaf.crdPath)
			if found.isNormalized(leaf.terraformPath) {
				r.Normalized[kind] = append(r.Normalized[kind], leaf.crdPath)
			}
		}
	}
	if found.undetermined != "" {
		r.Undetermined[kind] = found.undetermined
	}
	return err
}

func kindName(scope *config.Provider, configured *config.Resource) string {
	if configured.ShortGroup == "" {
		return configured.Kind + "." + scope.RootGroup
	}
	return configured.Kind + "." + strings.ToLower(configured.ShortGroup) + "." + scope.RootGroup
}
