package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/convgen/convgen/internal/testkit"
)

// process is a program that runs until it is stopped.
type process struct {
	command *exec.Cmd
	exited  chan struct{}
}

func (s *Stack) environment() []string {
	return slices.Concat(os.Environ(), s.services.environment(), []string{"KUBECONFIG=" + s.Kubeconfig})
}

func (s *Stack) run(ctx context.Context, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = s.environment()
	output, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (s *Stack) start(name string, command *exec.Cmd) (*process, error) {
	log, err := os.OpenFile(filepath.Join(s.logs, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr, command.Env = log, log, append(s.environment(), command.Env...)
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command, make(chan struct{})}
	go func() {
		_ = command.Wait() // the log says why
		close(p.exited)
	}()
	return p, nil
}

func (p *process) isRunning() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop gives a grace period, as a kubelet does. A provider that is killed takes its webhook
// away from its own writes, and the API server then drops those objects' managedFields.
func (p *process) stop() {
	const gracePeriod = 5 * time.Second
	_ = p.command.Process.Signal(syscall.SIGTERM) // it may have exited
	kill := time.AfterFunc(gracePeriod, func() { _ = p.command.Process.Kill() })
	defer kill.Stop()
	<-p.exited
}

// showLogs prints the end of each log if the test has failed.
func (s *Stack) showLogs(t *testing.T) {
	if !t.Failed() {
		return
	}
	for name, text := range testkit.Snapshot(t, s.logs) {
		lines := strings.SplitAfter(text, "\n")
		t.Logf("the log of %s ends:\n%s", name, strings.Join(lines[max(0, len(lines)-20):], ""))
	}
}

// Shell runs commands as a cluster's administrator.
type Shell struct {
	// Dir is the working folder.
	Dir         string
	environment []string
}

// NewShell has kubectl and convgen on its PATH, and a home of its own for kubectl's cache.
func (s *Stack) NewShell(t *testing.T, variables ...string) Shell {
	path := strings.Join([]string{Built(""), os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("PATH")}, string(os.PathListSeparator))
	return Shell{t.TempDir(), slices.Concat(s.environment(), []string{"PATH=" + path, "HOME=" + t.TempDir()}, variables)}
}

// Try returns what a script printed, and with an error its exit code too.
func (s Shell) Try(ctx context.Context, script string) (string, error) {
	command := exec.CommandContext(ctx, "sh", "-ec", script)
	command.Dir, command.Env = s.Dir, s.environment
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return string(output), err
}

// Run fails the test unless the script exits 0.
func (s Shell) Run(t *testing.T, script string) string {
	t.Helper()
	output, err := s.Try(t.Context(), script)
	testkit.Must(t, err)
	return output
}
