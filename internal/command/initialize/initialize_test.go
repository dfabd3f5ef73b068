package initialize

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
)

var update = flag.Bool("update", false, "write what init prints into each layout, to review")

const (
	version  = "v1.2.3"
	wantFile = "want"
)

// layout is a provider: the files of usual.txtar, under those of its own archive. An empty one takes a file away.
type layout map[string]string

func (l layout) with(archive *txtar.Archive) layout {
	files := layout{}
	maps.Copy(files, l)
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	maps.DeleteFunc(files, func(name, text string) bool { return text == "" || name == wantFile })
	return files
}

func (l layout) savedAs(save func(name, text string) string) layout {
	files := layout{}
	for name, text := range l {
		files[name] = save(name, text)
	}
	return files
}

// adopt runs init in a new folder, and returns what it would print. It leaves out the files that are as in usual.
func (l layout) adopt(t *testing.T, usual fileset.Set) (files fileset.Set, printed string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range l {
		testkit.Write(t, "", name, text)
	}
	before := testkit.Snapshot(t, ".")
	adoption, err := Plan(version)
	testkit.Must(t, err)
	if diff := cmp.Diff(before, testkit.Snapshot(t, ".")); diff != "" {
		t.Errorf("planning wrote:\n%s", diff)
	}
	for _, f := range adoption.Findings {
		printed += fmt.Sprintf("%s: %s\n", f.Severity, f)
	}
	if slices.ContainsFunc(adoption.Findings, finding.Finding.IsError) {
		if len(adoption.Files) > 0 {
			t.Errorf("there are steps to take by hand, and also edits:\n%s", adoption.Diff())
		}
		return nil, printed
	}
	shown := Adoption{Files: maps.Clone(adoption.Files)}
	for name, content := range usual {
		if bytes.Equal(content, shown.Files[name]) {
			delete(shown.Files, name)
		} else if shown.Files[name] == nil && len(adoption.Files) > 0 {
			printed += "no edit of " + name + "\n"
		}
	}
	lines := slices.Collect(strings.Lines(printed))
	slices.Sort(lines)
	printed = strings.Join(lines, "") + shown.Diff()

	_, err = adoption.Files.Write()
	testkit.Must(t, err)
	again, err := Plan(version)
	testkit.Must(t, err)
	if len(again.Files) > 0 || slices.ContainsFunc(again.Findings, finding.Finding.IsError) {
		t.Errorf("a second run has more to do: %v\n%s", again.Findings, again.Diff())
	}
	return adoption.Files, printed
}

func readArchive(t *testing.T, name string) *txtar.Archive {
	archive, err := txtar.ParseFile(name)
	testkit.Must(t, err)
	return archive
}

func testdata(name string) string { return testkit.Path("internal/command/initialize/testdata", name) }

func TestLayouts(t *testing.T) {
	usual := layout{}.with(readArchive(t, testdata("usual.txtar")))
	usualFiles, _ := usual.adopt(t, nil)
	names, err := filepath.Glob(testdata("*.txtar"))
	testkit.Must(t, err)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, hidden := readArchive(t, name), usualFiles
			if name == testdata("usual.txtar") {
				hidden = nil
			}
			provider := usual.with(archive)
			files, printed := provider.adopt(t, hidden)
			want := &archive.Files[len(archive.Files)-1]
			if *update && want.Name == wantFile {
				want.Data = []byte(printed)
				testkit.Must(t, os.WriteFile(name, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(want.Data), printed); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			for name, content := range files {
				if path.Ext(name) == ".go" && isFormatted(provider[name]) && !isFormatted(string(content)) {
					t.Errorf("%s is not as gofmt has it:\n%s", name, content)
				}
			}
			provider.checkSavedOnWindows(t, files)
		})
	}
}

func isFormatted(text string) bool {
	out, err := format.Source([]byte(text))
	return text == "" || err == nil && string(out) == text
}

func (l layout) checkSavedOnWindows(t *testing.T, want fileset.Set) {
	const mark = "\uFEFF"
	for form, save := range map[string]func(name, text string) string{
		"CRLF": func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a byte order mark": func(name, text string) string {
			if _, isOwn := l[name]; isOwn && path.Ext(name) == ".go" {
				return mark + text
			}
			return text
		},
	} {
		got, _ := l.savedAs(save).adopt(t, nil)
		if len(got) != len(want) {
			t.Errorf("with %s, init changes %d files, and otherwise %d", form, len(got), len(want))
		}
		for name, content := range want {
			if diff := cmp.Diff(save(name, string(content)), string(got[name])); diff != "" {
				t.Errorf("%s with %s: -want +got:\n%s", name, form, diff)
			}
		}
	}
}

func TestTheExampleThatHasConvgenNeedsNothing(t *testing.T) {
	t.Chdir(testkit.Path("examples", "upjet"))
	adoption, err := Plan(version)
	testkit.Must(t, err)
	if len(adoption.Findings) > 0 || adoption.Commands() != nil {
		t.Errorf("%v, %v\n%s", adoption.Findings, adoption.Commands(), adoption.Diff())
	}
}
