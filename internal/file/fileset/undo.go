package fileset

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// change is a journal's entry for one file.
type change struct {
	// Path starts at the journal's folder, so that the checkout may move.
	Path string `json:"path"`
	// Old is nil if there was no such file. New is a digest.
	Old []byte `json:"old"`
	New string `json:"new"`
}

func digest(content []byte) string {
	if content == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func (s Set) journal(journal string, stale []string) ([]byte, error) {
	changes := make([]change, len(stale))
	folder := resolved(filepath.Dir(journal))
	for i, path := range stale {
		old, err := read(path)
		if err != nil {
			return nil, err
		}
		relative, err := filepath.Rel(folder, resolved(path))
		if err != nil {
			relative = resolved(path) // it is on another drive
		}
		changes[i] = change{relative, old, digest(s[path])}
	}
	return json.Marshal(changes)
}

// resolved returns an absolute path without links, also for a file that does not exist yet.
func resolved(path string) string {
	if path == "." {
		path, _ = os.Getwd() // without one, no relative path could be read
	}
	target, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil && path != filepath.Dir(path):
		return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
	case err == nil && !filepath.IsAbs(target):
		return filepath.Join(resolved("."), target)
	}
	return target
}

// Undo gives back the old files, if [Set.WriteUndoable] was killed when it had replaced only some.
func Undo(journal string) error {
	removeLeftovers([]string{journal})
	text, _ := os.ReadFile(journal) // if its folder is unreadable, the caller's own files say so
	if text == nil {
		return nil
	}
	remedy := fmt.Sprintf("restore what that run changed from version control, and delete %s", journal)
	var changes []change
	if err := json.Unmarshal(text, &changes); err != nil {
		return fmt.Errorf("the journal of an interrupted run is damaged: %w; %s", err, remedy)
	}
	old, replaced, edited, err := compare(changes, resolved(filepath.Dir(journal)))
	if err != nil {
		return err
	}
	removeLeftovers(slices.Collect(maps.Keys(old)))
	switch {
	case replaced == 0 || replaced == len(changes):
	case edited != "":
		return fmt.Errorf("%s has changed since a run was interrupted; %s", edited, remedy)
	default:
		_, err = old.Write()
	}
	if err != nil {
		return errors.Join(err, errors.New("an interrupted run is not yet undone; run the command again"))
	}
	return os.Remove(journal)
}

// compare returns the old files, how many of them are as the run wrote them, and one that is neither.
func compare(changes []change, folder string) (old Set, replaced int, edited string, err error) {
	old = Set{}
	for _, c := range changes {
		path := c.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		current, err := read(path)
		switch {
		case err != nil:
			return nil, 0, "", err
		case digest(current) == c.New:
			replaced++
		case !same(current, c.Old):
			edited = path
		}
		old[path] = c.Old
	}
	return old, replaced, edited, nil
}
