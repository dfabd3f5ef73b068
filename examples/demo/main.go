// Command demo follows one initProvider value through both versions of a kind, on a real
// API server with the example provider running. It fails if anything is not as it says.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/sandbox"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	crds, err := sandbox.CRDs()
	if err == nil {
		err = run(ctx, os.Stdout, crds)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, crds []*apiserver.CRD) error {
	fmt.Fprintln(out, "# Starting an API server and the example provider, which serves convgen's webhook.")
	box, err := sandbox.Start(ctx, crds)
	if err != nil {
		return err
	}
	return errors.Join(tour{box: box, out: out}.run(ctx), box.Stop())
}
