package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Result is a migration that is ready to write.
type Result struct {
	// Files are all that were read, changed or not.
	Files []File
	// Faults are the files that could not be read.
	Faults []error
	// Changed counts the objects that change. A Composition is one.
	Changed int

	unchecked, lateInitialized, newer int
	withoutCRD                        []string
	hasLive                           bool
}

// File is one file, or standard input.
type File struct {
	Path          string
	Before, After []byte
	// Findings need a person, and Warnings may. Both are in the order of their lines.
	Findings, Warnings []Note

	found
	// copyPaths are where its copies go: several, if links lead to it.
	copyPaths []string
}

// found is what Findings and Warnings are made from.
type found = finding.List

// Note is something about a place in a file.
type Note struct {
	File string
	Line int
	// Object is a kind and a name, and Path a field in it. Either can be empty.
	Object, Path string
	// Message says what is wrong, and how to fix it.
	Message string
}

func (n Note) String() string {
	return finding.Join(": ", fmt.Sprintf("%s:%d", n.File, n.Line), n.Object, n.Path, n.Message)
}

func (f *File) fillNotes() {
	f.Findings, f.Warnings = nil, nil
	for _, each := range f.found {
		note := Note{File: each.File, Line: each.Line, Message: each.Message()}
		if each.Subject != "" {
			note.Object, note.Path = each.Subject, each.Path
		}
		if each.IsError() {
			f.Findings = append(f.Findings, note)
		} else {
			f.Warnings = append(f.Warnings, note)
		}
	}
}

func (r *run) result(sources []*source) *Result {
	result := &Result{Files: make([]File, len(sources)), hasLive: len(r.Objects) > 0}
	for i, s := range sources {
		slices.SortStableFunc(s.found, func(a, b finding.Finding) int { return cmp.Compare(a.Line, b.Line) })
		s.fillNotes()
		result.Files[i] = s.File
		if s.err != nil {
			result.Faults = append(result.Faults, s.err)
			continue
		}
		for _, o := range s.objects {
			result.newer += o.newer
			result.lateInitialized += o.lateInitialized
			result.withoutCRD = append(result.withoutCRD, o.withoutCRD...)
			if o.changes {
				result.Changed++
				result.unchecked += o.unchecked
			}
		}
	}
	return result
}

// Changes reports whether the migration changes the file.
func (f *File) Changes() bool { return !bytes.Equal(f.Before, f.After) }

// Diff returns the change as a unified diff, or "".
func (f *File) Diff() string {
	if !f.Changes() {
		return ""
	}
	before, after, path := string(f.Before), string(f.After), f.Path
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
		path = fileset.Target(path) // patch does not follow links
	}
	path = filepath.ToSlash(path)
	if strings.Contains(path, " ") {
		path += "\t" // else patch ends the name at the space
	}
	from, to := "a/"+path, "b/"+path
	if filepath.IsAbs(path) {
		from, to = path, path
	}
	diff, _ := udiff.ToUnified(from, to, before, udiff.Lines(before, after), 3) // the edits fit the text
	return diff
}

// Write saves the files that change. None is touched before all are ready, and
// each keeps its mode. The lines of their notes are then those of the new text.
func (r *Result) Write() error {
	files := fileset.Set{}
	for _, f := range r.Files {
		if f.Changes() {
			files[f.Path] = f.After
		}
	}
	if _, err := files.Write(); err != nil {
		return err
	}
	for i := range r.Files {
		r.Files[i].renumber()
	}
	return nil
}

func (f *File) renumber() {
	if !f.Changes() || len(f.found) == 0 {
		return
	}
	before, line, counted, shift := string(f.Before), 1, 0, 0
	edits := udiff.Lines(before, string(f.After))
	for i := range f.found { // they are in the order of their lines
		for ; len(edits) > 0; edits = edits[1:] {
			edit := edits[0]
			line, counted = line+strings.Count(before[counted:edit.End], "\n"), edit.End
			if line > f.found[i].Line {
				break
			}
			shift += strings.Count(edit.New, "\n") - strings.Count(before[edit.Start:edit.End], "\n")
		}
		f.found[i].Line += shift
	}
	f.fillNotes()
}

// WriteCopies saves every file under a folder, changed or not, with its mode.
// A lone folder's content goes straight into it, and other paths keep their last name.
func (r *Result) WriteCopies(folder string) error {
	files, originals, inputs := fileset.Set{}, map[string]string{}, map[string]bool{}
	for _, f := range r.Files {
		inputs[identity(f.Path)] = true
	}
	for _, f := range r.Files {
		for _, path := range f.copyPaths {
			path = filepath.Join(folder, path)
			switch {
			case f.After == nil: // it could not be read
				continue
			case inputs[identity(path)]:
				return fmt.Errorf("%s is one of the files to migrate; name a folder outside them, or use --write", path)
			case originals[path] != "" && originals[path] != f.Path:
				return fmt.Errorf("both %s and %s would be copied to %s; migrate the folder that holds them",
					originals[path], f.Path, path)
			}
			files[path], originals[path] = f.After, f.Path
		}
	}
	if _, err := files.Write(); err != nil {
		return err
	}
	for path, original := range originals {
		info, err := os.Stat(original)
		if err == nil {
			err = os.Chmod(path, info.Mode().Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Findings counts those of all files.
func (r *Result) Findings() (count int) {
	for _, f := range r.Files {
		count += len(f.Findings)
	}
	return count
}

// Summary is a few lines for people: what changes, and what was not checked.
func (r *Result) Summary() string {
	changed, warnings := 0, 0
	for _, f := range r.Files {
		warnings += len(f.Warnings)
		if f.Changes() {
			changed++
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s changed in %d of %s; %s, %s\n", plural.Count(r.Changed, "object"), changed,
		plural.Count(len(r.Files), "file"), plural.Count(r.Findings(), "finding"), plural.Count(warnings, "warning"))
	if len(r.withoutCRD) > 0 {
		groups := xslices.SortedSet(r.withoutCRD)
		fmt.Fprintf(&out, "skipped: %s without a CRD in --crds, of %s\n",
			plural.Count(len(r.withoutCRD), "managed resource"), oneLine(strings.Join(groups, ", ")))
	}
	if r.newer > 0 {
		fmt.Fprintf(&out, "skipped: %s of a version after the target; migrate only goes forward\n",
			plural.Count(r.newer, "resource"))
	}
	if r.unchecked > 0 {
		why := "give the live objects with --objects"
		if r.hasLive {
			why = "--objects lacks them"
		}
		fmt.Fprintf(&out, "unchecked: whether the initProvider values of %s, which forProvider will enforce, match "+
			"the cloud; %s, or for composed ones run storage check\n", plural.Count(r.unchecked, "resource"), why)
	}
	if line := policycheck.LateInitializeSummary(r.lateInitialized); line != "" {
		fmt.Fprintln(&out, line)
	}
	return out.String()
}
