package fileset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

// Write brings the stale files up to date and returns their paths. It stages
// every file beside its place before it renames any. Files keep their owners,
// groups and modes, and links stay links.
//
// Ctrl-C, SIGTERM and SIGHUP make it fail, with either no file changed or all.
// It removes what a killed run has staged for the same files.
func (s Set) Write() ([]string, error) { return s.WriteUndoable("") }

// WriteUndoable is Write for a command that would misread a mix of old and new files. While it
// replaces them, the file journal has their old contents. Call [Undo] before reading them.
func (s Set) WriteUndoable(journal string) ([]string, error) {
	stale, err := s.Stale()
	if err != nil {
		return nil, err
	}
	removeLeftovers(slices.Collect(maps.Keys(s)))
	stopped, release := holdSignals()
	defer release()
	var area staging
	defer area.clear()
	if len(stale) < 2 {
		journal = "" // one rename cannot be done in part
	}
	if err := s.stageAll(stopped, &area, stale, journal); err != nil {
		return nil, fmt.Errorf("%w, so no file was changed", err)
	}
	err = s.commit(&area, stale)
	switch {
	case journal != "" && err != nil:
		area.clear() // on a full disk, undoing needs the room
		err = errors.Join(err, Undo(journal))
	case journal != "":
		err = os.Remove(journal)
	}
	if err == nil && stopped.Err() != nil {
		err = fmt.Errorf("%w, after all files were written", context.Cause(stopped))
	}
	if err != nil {
		return nil, err
	}
	return stale, nil
}

func (s Set) stageAll(stopped context.Context, area *staging, stale []string, journal string) error {
	if journal != "" {
		content, err := s.journal(journal, stale)
		if err == nil {
			err = area.add(journal, content)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", journal, err)
		}
	}
	for _, path := range stale {
		if s[path] != nil {
			if err := area.add(path, s[path]); err != nil {
				return fmt.Errorf("cannot write %s: %w", path, err)
			}
		}
		if stopped.Err() != nil {
			return context.Cause(stopped)
		}
	}
	return nil
}

// commit removes files last, since what they hold may have moved to the others.
func (s Set) commit(area *staging, stale []string) error {
	for i := range area.files {
		if err := area.files[i].commit(); err != nil {
			return err
		}
	}
	for _, path := range stale {
		if s[path] != nil {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(path)) // only an empty folder goes
	}
	return nil
}

// holdSignals keeps signals from ending the process. One that is ignored, as under nohup, stays so.
func holdSignals() (stopped context.Context, release func()) {
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	return signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
}
