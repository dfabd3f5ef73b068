// Command immutable writes config/immutable.yaml, the file for convgen's --immutable.
package main

import (
	"context"
	"log"

	"github.com/convgen/convgen/examples/upjet/config"
	loopback "github.com/convgen/convgen/examples/upjet/terraform"
	"github.com/convgen/convgen/pkg/immutable/terraform"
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
	found, err := terraform.Read(ctx, terraform.Provider{SDK: loopback.SDK(), Framework: loopback.Framework("")}, cluster, namespaced)
	if err != nil {
		return err
	}
	for kind, paths := range found.Conditional {
		log.Printf("%s: left out, since only some changes replace it: %v", kind, paths)
	}
	return found.Immutable.Write("config/immutable.yaml")
}
