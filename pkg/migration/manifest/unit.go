package manifest

import (
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
)

// unit is templates or programs in files that are rewritten together, when the run reaches the first of them.
type unit struct {
	sync.Mutex
	// work returns the outcomes by the files' real paths. A file without one is migrated like any other.
	work     func() (map[string]*outcome, error)
	outcomes map[string]*outcome
}

// outcome is what becomes of one file of a unit.
type outcome struct {
	// what is the file's language in messages, and text its new content, which may be the old one.
	what, text string
	// found have the lines of the old content.
	found finding.List
	// settled are the lines of apiVersions that change elsewhere, which the search does not see.
	settled []int
	// judged are the lines whose paths need no search, and kinds those that it declares.
	judged []int
	kinds  []*kind
	// isFinal says that the text is meant to name old kinds, and is not searched.
	isFinal bool
	tally
}

// joinUnits gives each file the unit that it belongs to, if any.
func (r *run) joinUnits(sources []*source) {
	for _, join := range []func([]*source){r.joinCharts, r.joinGoTemplates, r.joinKCL} {
		join(sources)
	}
}

// take keeps no text in memory for longer than the run needs it.
func (u *unit) take(path string) (o *outcome, err error) {
	if u == nil {
		return nil, nil
	}
	u.Lock()
	defer u.Unlock()
	if work := u.work; work != nil {
		u.work = nil
		u.outcomes, err = work()
	}
	o = u.outcomes[path]
	delete(u.outcomes, path)
	return o, err
}

// accept gives a file its outcome. The new text is searched, so that nothing which the rewrite has missed passes.
func (r *run) accept(s *source, text *rewrite.Text, o *outcome) error {
	s.readOnly, s.counts, s.changedObjects = o.what, o.tally, o.proven+o.unproven
	if o.text != text.Content {
		if s.After, s.err = text.Encode(o.text); s.err != nil {
			s.After = s.Before
			return nil //nolint:nilerr // it is this file's, and does not end the run
		}
	}
	for _, f := range o.found {
		f.File = s.Path
		s.found = append(s.found, f)
	}
	if o.isFinal {
		return nil
	}
	err := r.searchRewritten(s, text.Content, o.text, 1)
	s.kinds = append(s.kinds, o.kinds...)
	s.dropPaths(o.judged)
	s.found = slices.DeleteFunc(s.found, func(f finding.Finding) bool {
		return f.Code == finding.OldMention && f.Path == "" && slices.Contains(o.settled, f.Line)
	})
	return err
}

// dropPaths forgets the paths on some lines.
func (s *source) dropPaths(lines []int) {
	slices.Sort(lines)
	s.paths = slices.DeleteFunc(s.paths, func(p pathMention) bool {
		_, isOnOne := slices.BinarySearch(lines, p.line)
		return isOnOne
	})
}

// searchRewritten is searchPart for a text's new form. What it finds has the lines of the old one.
func (r *run) searchRewritten(s *source, old, next string, firstLine int) error {
	found, paths := len(s.found), len(s.paths)
	err := r.searchPart(s, next, firstLine)
	if old != next {
		s.renumberFrom(old, next, firstLine, found, paths)
	}
	return err
}

// renumberFrom gives the lines of an old text to all but so many findings and paths, which have those of its new form.
func (s *source) renumberFrom(old, next string, firstLine, found, paths int) {
	if found == len(s.found) && paths == len(s.paths) {
		return
	}
	// From each of the lines on, the old text is further by the shift of the same index.
	lines, shifts, at := []int{firstLine}, []int{0}, 0
	for i, edit := range rewrite.LineEdits([]byte(next), []byte(old), nil) {
		more := strings.Count(edit.New, "\n") - strings.Count(next[edit.Start:edit.End], "\n")
		lines, shifts = append(lines, lines[i]+strings.Count(next[at:edit.End], "\n")), append(shifts, shifts[i]+more)
		at = edit.End
	}
	oldLine := func(line int) int {
		after, _ := slices.BinarySearch(lines, line+1)
		return line + shifts[max(after-1, 0)]
	}
	for i := found; i < len(s.found); i++ {
		s.found[i].Line = oldLine(s.found[i].Line)
	}
	for i := paths; i < len(s.paths); i++ {
		s.paths[i].line = oldLine(s.paths[i].line)
	}
}
