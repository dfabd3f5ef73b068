package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// pathMention is a path in text that is not rewritten. A path alone does not say its
// kind, so it is judged in the end, against the kinds of all files.
type pathMention struct {
	line int
	path fieldpath.Path
	// selects has the patterns of the kinds that it patches, and is nil outside a patch.
	selects []string
	*surroundings
}

// surroundings are what the mentions of one text share.
type surroundings struct {
	what string
	// words are the kinds that it has as words, and named those whose versions it names.
	words []string
	named []*kind
	// selected are those that its patches name, in any group. They count if the base is not in the run.
	selected []*kind
}

// notePaths adds those that the lines name to those of the patches, and keeps them for the end.
func (f *search) notePaths() error {
	for _, p := range f.Paths() {
		line := f.firstLine + p.Line
		if (len(p.Path) > 2 || slices.Equal(p.Path, singlePath)) && !f.inPatch[fmt.Sprint(line, p.Path)] {
			f.paths = append(f.paths, pathMention{line: line, path: p.Path})
		}
	}
	around := &surroundings{what: f.what, words: f.Kinds, named: xslices.Unique(f.named)}
	for _, name := range f.mentions.InAnyGroup(xslices.Unique(f.selected)) {
		k, err := f.kinds.Find(name)
		if err != nil {
			return err
		}
		around.selected = append(around.selected, k)
	}
	for _, p := range f.paths {
		if at := p.line - f.firstLine; at < len(f.Lines) && strings.TrimSpace(f.Lines[at]) != "" {
			p.surroundings = around
			f.source.paths = append(f.source.paths, p)
		}
	}
	return nil
}

// listOldPaths reports those that only an old version has, at most one on a line and one in a block.
func (r *run) listOldPaths(sources []*source) {
	inUse := xslices.Unique(xslices.FlatMap(sources, func(s *source) []*kind { return s.kinds }))
	slices.SortFunc(inUse, func(a, b *kind) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, s := range sources {
		listed := map[int]bool{}
		var block fieldpath.Path
		for _, p := range s.paths {
			isInside := block != nil && p.selects != nil && len(p.path) > len(block) && p.path.StartsWith(block)
			if listed[p.line] || isInside {
				continue
			}
			found, isOld := p.judge(s.Path, slices.Concat(inUse, p.named))
			block = nil
			if isOld {
				s.found, listed[p.line], block = append(s.found, found), true, p.path
			}
		}
	}
}

// judge reports a path that some kind has lost. It is an error where that kind must be meant.
func (p pathMention) judge(file string, kinds []*kind) (found finding.Finding, isOld bool) {
	isNamed := func(k *kind) bool { return slices.Contains(p.words, k.ShortName) }
	isPolicy := slices.Equal(p.path, singlePath) // other providers have it for good
	mayBeMeant := func(k *kind) bool {
		selects := func(pattern string) bool { return kustomize.Matches(pattern, k.ShortName) }
		return slices.ContainsFunc(p.selects, selects) || p.selects == nil && (!isPolicy || isNamed(k))
	}
	kinds = xslices.Filter(kinds, mayBeMeant)
	if kinds == nil && p.selects != nil {
		kinds = xslices.Filter(p.selected, mayBeMeant)
	}
	suspects := xslices.Filter(kinds, func(k *kind) bool {
		return k.hadOnlyBefore(p.path) || isPolicy && p.selects != nil && k.target != "" && k.lacksSinglePolicy()
	})
	if len(suspects) == 0 {
		return found, false
	}
	k := suspects[max(slices.IndexFunc(suspects, isNamed), 0)]
	at := finding.Place{File: file, Line: p.line, Kind: k.Name(), Path: p.path.String()}
	fitsAnother := slices.ContainsFunc(kinds, func(other *kind) bool {
		return (isNamed(other) || !isNamed(k)) && other.schemaAt(other.target, p.path) != nil
	})
	return oldPath(at, p.path, k, p.what, !fitsAnother && (isNamed(k) || p.selects != nil)), true
}

// oldPath is a warning unless the kind is sure to be meant.
func oldPath(at finding.Place, path fieldpath.Path, k *kind, what string, isSure bool) finding.Finding {
	problem := fmt.Sprintf("names %s, which %s of %s lacks", at.Path, k.target, k.Name())
	if isSure {
		return oldMention(at, problem, what, k.newPath(path))
	}
	return finding.PossibleMention.At(at, problem, "if that kind is meant, "+k.newPath(path)).AsWarning()
}
