package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/term"
)

// outputs remember a write that failed, so that no printer has to check its own.
type outputs struct{ failure atomic.Pointer[error] }

// watch leaves a terminal as it is: it cannot fill up, and a progress bar must recognize it.
func (o *outputs) watch(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return w
	}
	return watched{w, o}
}

func (o *outputs) err() error {
	if failure := o.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

type watched struct {
	out     io.Writer
	outputs *outputs
}

func (w watched) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil // a full device refuses even this
	}
	count, err := w.out.Write(text)
	if err != nil {
		w.outputs.failure.CompareAndSwap(nil, new(fmt.Errorf("the output is incomplete: %w", err)))
	}
	return count, err
}
