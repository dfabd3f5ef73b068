package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/crossplane/tfsource"
)

// Find is [Read] with the Terraform provider that the configs link. A nil config stands for a
// scope that the provider lacks.
func Find(ctx context.Context, configs ...*config.Provider) (Result, error) {
	result, code, scopes := newResult(), new(tfsource.Reader), 0
	for _, scope := range configs {
		if scope == nil {
			continue
		}
		scopes++
		linked := Provider{SDK: scope.TerraformProvider, Framework: scope.TerraformPluginFrameworkProvider}
		unlinked, err := result.addLinked(ctx, code, linked, scope)
		if err != nil {
			return Result{}, err
		}
		if len(unlinked) > 0 {
			return Result{}, fmt.Errorf("%s: upjet's config does not link its Go code", unlinked[0].Name)
		}
	}
	if scopes == 0 {
		return Result{}, errors.New("an upjet config is missing: pass one for each scope that the provider has")
	}
	return result, ctx.Err()
}
