package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Result is a migration that is ready to write.
type Result struct {
	// Files are the manifests and templates, changed or not, and any other file or folder with a note.
	Files []File
	// Faults are the files that could not be read.
	Faults []error
	// Changed counts the objects that change. A Composition is one.
	Changed int

	tally
	hasLive bool
	// excluded counts the manifests and templates that are kept out.
	excluded int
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
	cuts      []rewrite.Cut
	// changed outlives a text that is not kept.
	changed, isFolder bool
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
	result := &Result{Files: make([]File, 0, len(sources)), hasLive: len(r.Objects) > 0}
	for _, s := range sources {
		slices.SortStableFunc(s.found, func(a, b finding.Finding) int { return cmp.Compare(a.Line, b.Line) })
		s.nameHiddenFolder()
		s.fillNotes()
		if s.role != searched || len(s.found) > 0 {
			result.Files = append(result.Files, s.File)
		}
		if s.err != nil {
			result.Faults = append(result.Faults, s.err)
			continue
		}
		result.Changed += s.changedObjects
		result.include(s.counts)
	}
	return result
}

// Changes reports whether the migration changes the file.
func (f *File) Changes() bool { return f.changed || f.hasNewText() }

func (f *File) hasNewText() bool { return !bytes.Equal(f.Before, f.After) }

// Findings counts those of all files.
func (r *Result) Findings() (count int) {
	for _, f := range r.Files {
		count += len(f.Findings)
	}
	return count
}

// Summary is a few lines for people: what changes, and what was not checked.
func (r *Result) Summary() string {
	files, changed, warnings := 0, 0, 0
	for _, f := range r.Files {
		warnings += len(f.Warnings)
		if f.Changes() {
			changed++
		}
		if !f.isFolder {
			files++
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s changed in %d of %s; %s, %s\n", plural.Count(r.Changed, "object"), changed,
		plural.Count(files, "file"), plural.Count(r.Findings(), "finding"), plural.Count(warnings, "warning"))
	if r.proven+r.unproven > 0 {
		fmt.Fprintf(&out, "in templates, programs and overlays: %s proven by rendering, %d unproven\n",
			plural.Count(r.proven, "resource"), r.unproven)
	}
	if slices.ContainsFunc(r.Files, func(f File) bool { return f.Changes() && mention.ChartOf(f.Path) != "" }) {
		fmt.Fprintln(&out, "helm: do not upgrade with Helm 4.0.0 to 4.1.0, which delete an object whose apiVersion changes")
	}
	if len(r.withoutCRD) > 0 {
		groups := xslices.SortedSet(r.withoutCRD)
		fmt.Fprintf(&out, "skipped: %s without a CRD in --crds, of %s\n",
			plural.Count(len(r.withoutCRD), "managed resource"), oneLine(strings.Join(groups, ", ")))
	}
	if r.excluded > 0 {
		fmt.Fprintf(&out, "skipped: %s, by --exclude or a .gitignore\n", plural.Count(r.excluded, "file"))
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
