// Command immutable writes config/immutable.yaml, the file for convgen's --immutable.
package main

import (
	"context"
	"log"

	"github.com/convgen/convgen/examples/upjet/config"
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
	found, err := terraform.Find(ctx, cluster, namespaced)
	if err != nil {
		return err
	}
	return found.Write("config/immutable.yaml")
}
