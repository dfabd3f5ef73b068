package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
)

// Write saves the files that change. None is touched before all are ready, and
// each keeps its mode. The lines of their notes are then those of the new text.
func (r *Result) Write() error {
	files := fileset.Set{}
	for _, f := range r.Files {
		if f.hasNewText() {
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
	if !f.hasNewText() || len(f.found) == 0 {
		return
	}
	before, line, counted, shift := string(f.Before), 1, 0, 0
	edits := rewrite.LineEdits(f.Before, f.After, f.cuts)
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
		inputs[document.RealPath(f.Path)] = true
	}
	for _, f := range r.Files {
		for _, path := range f.copyPaths {
			path = filepath.Join(folder, path)
			switch {
			case f.After == nil: // it could not be read, or was not kept
				continue
			case inputs[document.RealPath(path)]:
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
