// Command generator runs upjet's pipeline in the current folder.
package main

import (
	"context"
	"log"

	"github.com/convgen/convgen/examples/internal/generator"
	"github.com/convgen/convgen/examples/upjet/config"
)

func main() {
	if err := generator.Run(context.Background(), config.Providers); err != nil {
		log.Fatal(err)
	}
}
