//go:build unix

package fileset

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func ownerOf(t *testing.T, path string) [3]uint32 {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	stat := info.Sys().(*syscall.Stat_t)
	return [3]uint32{stat.Uid, stat.Gid, uint32(info.Mode())}
}

func TestAFileKeepsItsOwnerGroupAndMode(t *testing.T) {
	s := checkout(t)
	if os.Geteuid() == 0 {
		must(t, os.Chown("a", 1000, 1001))
	}
	must(t, os.Chmod("a", 0o750|os.ModeSetuid))
	want := ownerOf(t, "a")
	_, err := s.Write()
	must(t, err)
	if got := ownerOf(t, "a"); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnotherUsersFileIsOverwrittenOrRefused(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as two users")
	}
	t.Chdir(t.TempDir())
	must(t, os.Chmod(".", 0o777))
	for name, mode := range map[string]os.FileMode{"shared": 0o666, "theirs": 0o644} {
		must(t, os.WriteFile(name, []byte("the old text"), mode))
		must(t, os.Chmod(name, mode))
	}
	want := ownerOf(t, "shared")
	must(t, syscall.Seteuid(1000))
	defer func() { must(t, syscall.Seteuid(0)) }()
	_, err := Set{"shared": []byte("new")}.Write()
	must(t, err)
	_, err = Set{"shared": []byte("newer"), "theirs": []byte("new")}.Write()
	if err == nil || !strings.Contains(err.Error(), "would change its owner") {
		t.Errorf("got %v", err)
	}
	holds(t, map[string]string{"shared": "new", "theirs": "the old text"})
	if got := ownerOf(t, "shared"); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Write waits for the pipe's reader, so the signal comes between two renames.
func TestASignalLetsTheRenamesFinish(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("1", 0o600))
	s, result := Set{}, make(chan error)
	for i := range 3 {
		s[strconv.Itoa(i)] = []byte("new")
	}
	go func() {
		_, err := s.Write()
		result <- err
	}()
	for first := []byte(nil); first == nil; time.Sleep(time.Millisecond) {
		first, _ = read("0")
	}
	arrived, release := holdSignals()
	must(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	<-arrived.Done()
	release()
	time.Sleep(100 * time.Millisecond) // for Write's own goroutine to see it
	if piped, _ := read("1"); string(piped) != "new" {
		t.Errorf("the pipe got %q", piped)
	}
	if err := <-result; err == nil || !strings.Contains(err.Error(), "after all files were written") {
		t.Errorf("got %v", err)
	}
	must(t, os.Remove("1"))
	holds(t, map[string]string{"0": "new", "2": "new"})
}
