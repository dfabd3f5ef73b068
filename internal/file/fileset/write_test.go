package fileset

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const journal = "config/undo"

var (
	oldFiles = map[string]string{"a": "1", "config/b": "", "gone": "3", "same": "4"}
	newFiles = map[string]string{"a": "5", "config/b": "6", "new/deep/c": "7", "same": "4"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkout goes to a folder with the old files, and returns the set that makes the new ones.
func checkout(t *testing.T) Set {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("config", 0o755))
	for path, content := range oldFiles {
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	s := Set{"gone": nil}
	for path, content := range newFiles {
		s[path] = []byte(content)
	}
	return s
}

func holds(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			got[filepath.ToSlash(path)] = string(content)
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// killAfter leaves the files as a run does that is killed after so many renames.
func killAfter(t *testing.T, s Set, journal string, renames int) {
	t.Helper()
	stale, err := s.Stale()
	must(t, err)
	var area staging
	must(t, s.stageAll(t.Context(), &area, stale, journal))
	for _, file := range area.files[:renames] {
		must(t, file.commit())
	}
}

func TestTheNextRunClearsUpAfterAKilledOne(t *testing.T) {
	for renames := range 4 {
		s := checkout(t)
		killAfter(t, s, "", renames)
		_, err := s.Write()
		must(t, err)
		holds(t, newFiles)
	}
}

func TestARunForOtherFilesIsLeftAlone(t *testing.T) {
	checkout(t)
	var other staging
	must(t, other.add("same", []byte("8")))
	_, err := Set{"a": []byte("9")}.Write()
	must(t, errors.Join(err, other.files[0].commit()))
	holds(t, map[string]string{"a": "9", "config/b": "", "gone": "3", "same": "8"})
}

func TestAKilledRunIsUndoneWhereverItStopped(t *testing.T) {
	for renames := range 5 {
		s := checkout(t)
		killAfter(t, s, journal, renames)
		here, moved := resolved("."), filepath.Join(t.TempDir(), "moved")
		t.Chdir(filepath.Dir(moved))
		must(t, os.Rename(here, moved))
		must(t, Undo(filepath.Join("moved", journal)))
		t.Chdir(moved)
		if renames > 0 {
			holds(t, oldFiles)
		}
		_, err := s.WriteUndoable(journal)
		must(t, err)
		holds(t, newFiles)
	}
}

func TestUndoKeepsWhatWasDoneSince(t *testing.T) {
	killAfter(t, checkout(t), journal, 4)
	must(t, os.Remove("gone"))
	must(t, Undo(journal))
	holds(t, newFiles)

	killAfter(t, checkout(t), journal, 3)
	must(t, os.WriteFile("a", []byte("edited"), 0o644))
	if err := Undo(journal); err == nil || !strings.Contains(err.Error(), "a has changed since") {
		t.Errorf("got %v", err)
	}
	must(t, os.WriteFile("config/b", nil, 0o644))
	must(t, Undo(journal))
	holds(t, map[string]string{"a": "edited", "config/b": "", "gone": "3", "same": "4"})
}

func TestStoppingWhileStagingLeavesNothing(t *testing.T) {
	s := checkout(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	var area staging
	if err := s.stageAll(stopped, &area, []string{"new/deep/c", "a"}, journal); err == nil {
		t.Error("it went on")
	}
	area.clear()
	holds(t, oldFiles)
	if _, err := os.Stat("new"); err == nil {
		t.Error("an empty folder is left")
	}
}

func TestAFailedRenameIsUndone(t *testing.T) {
	s := checkout(t)
	s["z"], s["z/inside"] = []byte("a file"), []byte("makes z a folder")
	if _, err := s.WriteUndoable(journal); err == nil {
		t.Fatal("wrote", slices.Collect(maps.Keys(s)))
	}
	holds(t, oldFiles)
}
