// Package bounded runs a user's program within limits.
package bounded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// ErrTooSlow is in the error of a program that was stopped for its time.
var ErrTooSlow = errors.New("it takes more than")

// Command is a program with its arguments, and what it gets beyond this one's environment.
type Command struct {
	Args, Env []string
	Dir       string
	Time      time.Duration
	// Output bounds each of its two streams, in bytes.
	Output int
}

// Run returns what the program prints on each stream.
func (c Command) Run() (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.Time)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	out, said := &buffer{most: c.Output}, &buffer{most: c.Output}
	cmd.Env, cmd.Dir = append(os.Environ(), c.Env...), c.Dir
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, said, time.Second
	if err = cmd.Run(); ctx.Err() != nil {
		err = fmt.Errorf("%w %s", ErrTooSlow, c.Time)
	}
	return out.text.String(), said.text.String(), err
}

type buffer struct {
	text bytes.Buffer
	most int
}

func (b *buffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > b.most {
		return 0, fmt.Errorf("it prints more than %d MiB", b.most>>20)
	}
	return b.text.Write(data)
}
