package tfplugin

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/convgen/convgen/internal/testkit"
)

func TestAProviderEndsWithAParentThatIsKilled(t *testing.T) {
	const isParent = "CONVGEN_TEST_PARENT"
	if os.Getenv(isParent) != "" {
		fmt.Print(started(t, "protocol5").running.client.ID())
		testkit.Must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
	// t.TempDir is too long for the path of a socket.
	folder, err := os.MkdirTemp("", "")
	testkit.Must(t, err)
	defer os.RemoveAll(folder)
	parent := exec.Command(os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), isParent+"=1", "TMPDIR="+folder)
	output, _ := parent.Output()
	pid, err := strconv.Atoi(string(output))
	testkit.Must(t, err)
	for range 600 {
		state, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil || strings.Contains(string(state), ") Z") {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	testkit.Must(t, syscall.Kill(pid, syscall.SIGKILL))
	t.Error("the provider still ran")
}
