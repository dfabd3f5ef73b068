package bump

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// withBump returns the lock's text with one more bump. A lock that is laid out as bump writes it keeps its comments.
func withBump(file string, locked *lock.Lock, next lock.Bump) ([]byte, error) {
	before, err := locked.Encode()
	locked.Bumps = append(locked.Bumps, next)
	after, afterErr := locked.Encode()
	if err := errors.Join(err, afterErr); err != nil {
		return nil, err
	}
	added, isLater := bytes.CutPrefix(after, before)
	own, _ := os.ReadFile(file) // the first bump may make it
	if bytes.Contains(own, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	appended := slices.Concat(lock.RenewHeader(own), added)
	if read, err := lock.Parse(file, appended); isLater && err == nil {
		if again, _ := read.Encode(); bytes.Equal(again, after) {
			return appended, nil
		}
	}
	return after, nil
}

// withPhase returns the lock's text, with each bump that was one release before a phase at that phase.
func withPhase(file string, next lock.Phase) ([]byte, error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, err := rewrite.Decode(file, lock.RenewHeader(content))
	if err != nil {
		return nil, err
	}
	documents, err := text.Documents()
	if err != nil {
		return nil, err
	}
	changed := map[*rewrite.Document][]string{}
	for _, d := range documents {
		want := d.Value.Clone()
		for _, bump := range want.Get("bumps").Items() {
			if next.Since(lock.Phase(bump.Get("phase").Text())) == 1 {
				bump.Set("phase", jsontree.NewString(string(next)))
			}
		}
		edited, err := d.Rewrite(want, nil)
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w; write it in plain block style", file, err)
		}
		changed[d] = []string{edited}
	}
	return text.Encode(text.Replace(documents, changed))
}
