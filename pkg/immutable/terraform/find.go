package terraform

import (
	"context"
	"errors"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/crossplane/tfsource"
)

// Find is [Read] with the Terraform provider that the configs link. A nil config stands for a
// scope that the provider lacks.
//
// For resources that run Terraform's CLI, it starts the provider's binary and has it plan changes to each
// field, without configuring it. The binary is the one that the environment variable CONVGEN_TERRAFORM_PROVIDER
// names, or else the one that the Makefile of the current Go module downloads.
func Find(ctx context.Context, configs ...*config.Provider) (Result, error) {
	result, code, scopes := newResult(), new(tfsource.Reader), 0
	unlinked := map[string][]kindOf{}
	for _, scope := range configs {
		if scope == nil {
			continue
		}
		scopes++
		linked := Provider{SDK: scope.TerraformProvider, Framework: scope.TerraformPluginFrameworkProvider}
		others, err := result.addLinked(ctx, code, linked, scope)
		if err != nil {
			return Result{}, err
		}
		for _, configured := range others {
			kind := kindOf{kindName(scope, configured), configured}
			unlinked[configured.Name] = append(unlinked[configured.Name], kind)
		}
	}
	if scopes == 0 {
		return Result{}, errors.New("an upjet config is missing: pass one for each scope that the provider has")
	}
	if len(unlinked) > 0 {
		if err := result.addFromBinary(ctx, unlinked); err != nil {
			return Result{}, err
		}
	}
	return result, ctx.Err()
}
