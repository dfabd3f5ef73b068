// Command generator runs upjet's pipeline in the current folder.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/crossplane/upjet/v2/pkg/pipeline"

	"github.com/convgen/convgen/examples/openstack/config"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	cluster, namespaced, err := config.Providers(ctx)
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
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", dir, "golang.org/x/tools/cmd/goimports").CombinedOutput(); err != nil {
		return fmt.Errorf("build goimports: %w\n%s", err, output)
	}
	return os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}
