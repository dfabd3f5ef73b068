package bounded

import (
	"errors"
	"os/exec"
	"testing"
	"time"
)

func TestAProgramKeepsToItsLimits(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("it needs sh")
	}
	run := func(script string, limit time.Duration) (string, string, error) {
		return Command{Args: []string{"sh", "-c", script}, Env: []string{"WORD=a"}, Time: limit, Output: 8}.Run()
	}
	if out, said, err := run("echo $WORD; echo b >&2", time.Minute); out != "a\n" || said != "b\n" || err != nil {
		t.Errorf("got %q, %q, %v", out, said, err)
	}
	if out, _, err := run("echo more than eight bytes", time.Minute); out != "" || err == nil {
		t.Errorf("too much output gives %q, %v", out, err)
	}
	if _, _, err := run("exec sleep 60", time.Millisecond); !errors.Is(err, ErrTooSlow) {
		t.Errorf("a slow program gives %v", err)
	}
}
