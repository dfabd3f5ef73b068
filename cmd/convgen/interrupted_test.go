package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
)

// resumes runs a command again from each state in which a kill can leave its files.
func resumes(t *testing.T, dir, journal string, args ...string) {
	t.Helper()
	before := testkit.Snapshot(t, dir)
	undisturbed := convgen(t, exitClean, "", args...)
	after := testkit.Snapshot(t, dir)
	paths := xslices.SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)))
	changed := xslices.Filter(paths, func(path string) bool { return before[path] != after[path] })
	if len(changed) < 2 {
		t.Fatalf("only %v changed, so the test shows nothing", changed)
	}
	for done := range changed {
		var entries []map[string]any
		for i, path := range changed {
			old, existed := before[path]
			relative, _ := filepath.Rel(filepath.Dir(journal), path)
			entry := map[string]any{"path": relative, "new": fmt.Sprintf("%x", sha256.Sum256([]byte(after[path])))}
			if _, stays := after[path]; !stays {
				entry["new"] = ""
			}
			if existed {
				entry["old"] = []byte(old)
			}
			entries = append(entries, entry)
			if i >= done && existed {
				testkit.Write(t, dir, path, old)
			} else if i >= done {
				testkit.Must(t, os.Remove(path))
			}
		}
		if journal != "" {
			testkit.Write(t, dir, journal, testkit.JSON(t, entries))
		}
		if args[0] == "bump" {
			testkit.Contains(t, convgen(t, exitFailure, "", append(args, "--dry-run")...).stderr, "was interrupted")
		}
		if again := convgen(t, exitClean, "", args...); journal != "" && again != undisturbed {
			t.Errorf("after %d files, it says %v, and not %v", done, again, undisturbed)
		}
		if diff := cmp.Diff(after, testkit.Snapshot(t, dir)); diff != "" {
			t.Errorf("after %d files: %s", done, diff)
		}
	}
}

func TestAKilledBumpOrGenerateCanBeRunAgain(t *testing.T) {
	dir := serverProvider(t)
	testkit.Write(t, dir, "immutable.yaml", serverImmutable+"Plain.demo.convgen.dev: [a]")
	resumes(t, dir, ".convgen-bump.undo", bumpServer...)
	resumes(t, dir, "", "generate", "--stamp", "--immutable", "immutable.yaml")
}

func TestAKilledPruneCanBeRunAgain(t *testing.T) {
	dir := freshTypes(t)
	// The kind gets a copy of this type, so each of the two files needs the other's edit.
	replaceIn(t, prunedFile, "type Disk struct", "type Unused struct")
	testkit.Write(t, dir, "apis/demo/v1beta2/zz_disk_types.go",
		"package v1beta2\n\ntype Disk struct {\n\tType *string `json:\"type\"`\n\tSize *int `json:\"size\"`\n}\n")
	resumes(t, dir, "apis/.convgen-prune.undo", "prune")
}
