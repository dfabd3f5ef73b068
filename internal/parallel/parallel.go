// Package parallel spreads work over all cores and keeps its results in order.
package parallel

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map calls work for every input, also after a failure, and joins the errors.
func Map[In, Out any](inputs []In, work func(In) (Out, error)) ([]Out, error) {
	outputs, faults := make([]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, input := range inputs {
		group.Go(func() error {
			outputs[i], faults[i] = work(input)
			return nil
		})
	}
	_ = group.Wait() // the errors are in faults
	return outputs, errors.Join(faults...)
}
