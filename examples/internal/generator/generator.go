// Package generator runs upjet's pipeline for the example providers.
package generator

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/pipeline"
)

// Run generates a provider in the current folder.
func Run(ctx context.Context, providers func(context.Context) (cluster, namespaced *config.Provider, err error)) error {
	cluster, namespaced, err := providers(ctx)
	if err != nil {
		return err
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	tools, err := os.MkdirTemp("", "convgen-tools-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tools)
	if err := provideGoimports(ctx, tools); err != nil {
		return err
	}
	pipeline.Run(cluster, namespaced, root)
	return nil
}

// provideGoimports puts the release that go.mod pins on PATH, where upjet looks for it.
func provideGoimports(ctx context.Context, dir string) error {
	output, err := exec.CommandContext(ctx, "go", "build", "-o", dir, "golang.org/x/tools/cmd/goimports").CombinedOutput()
	if err != nil {
		return fmt.Errorf("build goimports: %w\n%s", err, output)
	}
	return os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}
