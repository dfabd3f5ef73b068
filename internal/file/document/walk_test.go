package document

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// inTree makes files, and links where a name has " -> ".
func inTree(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		path, target, isLink := strings.Cut(name, " -> ")
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestFilesFollowsLinksToFoldersOnce(t *testing.T) {
	inTree(t, "a/z/own.yaml", "a/alias -> z", "a/base -> ../common", "a/twice -> ../common", "a/up -> ..", "a/self -> .",
		"a/one.yaml -> ../common/one.yaml", "a/.hidden/x.yaml", "a/gone.txt -> nowhere", "a/.gone -> nowhere",
		"a/bin/python3.13 -> /nowhere/python3.13",
		"common/one.yaml", "common/two.yaml", "common/back -> ../a", "other/x.yaml")
	for roots, want := range map[string]string{
		"a":        "a/one.yaml a/z/own.yaml a/base/two.yaml",
		"a/base":   "a/base/one.yaml a/base/two.yaml a/base/back/z/own.yaml",
		"a/z a/z/": "a/z/own.yaml",
	} {
		got, err := Files(strings.Fields(roots)...)
		if err != nil || !slices.Equal(got, strings.Fields(filepath.FromSlash(want))) {
			t.Errorf("%s: got %v, %v; want %s", roots, got, err, want)
		}
	}
}

func TestFilesPassesOverNoFolderInSilence(t *testing.T) {
	inTree(t, "a/base -> ../absent", "b/v1.2 -> v1.2", "c/locked/x.yaml")
	for root, want := range map[string]string{"a": "base: this link may be to a folder", "b": "v1.2: this link"} {
		if _, err := Files(root); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", root, err, want)
		}
	}
	// Modes do not stop root, so the folder goes between being listed and being read.
	_, skipped, _ := Walk([]string{"c"}, func(path string, _ bool) bool { return os.RemoveAll(path) == nil })
	if len(skipped) != 1 || !strings.HasPrefix(skipped[0].Problem, "this folder cannot be read") {
		t.Errorf("skipped %v", skipped)
	}
}

func TestRefusingALargeGzipFileCostsNoMemory(t *testing.T) {
	var member bytes.Buffer
	writer := gzip.NewWriter(&member)
	if _, err := writer.Write(bytes.Repeat([]byte("#"), 1<<20)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	if text, err := Text("two", bytes.Repeat(member.Bytes(), 2)); err != nil || len(text) != 2<<20 {
		t.Errorf("got %d bytes, %v", len(text), err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Text("large", bytes.Repeat(member.Bytes(), SizeLimit>>20+1))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), "512 MiB") || used > SizeLimit/10 {
		t.Errorf("got %v, with %d bytes", err, used)
	}
}
