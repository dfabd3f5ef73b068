// Package parallel spreads work over all cores and keeps its results in order.
package parallel

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map calls work for every input, also after a failure, and joins the errors.
func Map[In, Out any](inputs []In, work func(In) (Out, error)) ([]Out, error) {
	outputs, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(inputs)) {
		workers.Go(func() { // a goroutine for each input would grow its stack each time
			for i := taken.Add(1) - 1; i < int64(len(inputs)); i = taken.Add(1) - 1 {
				outputs[i], errs[i] = work(inputs[i])
			}
		})
	}
	workers.Wait()
	return outputs, errors.Join(errs...)
}
