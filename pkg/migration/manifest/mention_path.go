package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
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
}

// patchFile notes what the patch in a file sets.
func (f *search) patchFile(text *rewrite.Text) {
	uses := f.overlays.PatchesIn(f.source.realPath)
	hasTarget := !slices.ContainsFunc(uses, func(p *kustomize.Patch) bool { return p.ByName })
	f.patch(text, 0, xslices.Unique(xslices.Map(uses, (*kustomize.Patch).Kind)), hasTarget)
}

// inlinePatches notes what the patches in a document set: those in a field named patch, and kustomize's older ones.
func (f *search) inlinePatches(d *rewrite.Document) {
	if !f.Contains("patch") {
		return
	}
	fieldpath.Path{}.Walk(d.Value, func(path fieldpath.Path, value *jsontree.Node) bool {
		last := len(path) - 1
		if path[last].Name != "patch" && (path[0].Name != "patchesStrategicMerge" || last != 1) || value.Text() == "" {
			return true
		}
		if text, err := rewrite.Decode("", []byte(value.Text())); err == nil {
			target := path[:last].In(d.Value).Get("target")
			above := d.Line(path) - 1 + min(strings.Count(text.Content, "\n"), 1)
			f.patch(text, above, []string{strings.Clone(target.Get("kind").Text())}, target != nil)
		}
		return true
	})
}

// patch takes the text of one that starts after some lines of the file.
func (f *search) patch(text *rewrite.Text, above int, selects []string, hasTarget bool) {
	documents, _ := text.Documents() // one that does not parse is still searched line by line
	for _, d := range documents {
		kinds := selects
		if own := d.Value.Get("kind").Text(); own != "" && !hasTarget {
			kinds = []string{strings.Clone(own)}
		}
		note := func(at, path fieldpath.Path) {
			path, _ = fieldpath.Parse(path.String()) // a copy, which keeps no document in memory
			if isContent(path) && slices.ContainsFunc(kinds, f.mayBeKnown) {
				f.paths = append(f.paths, pathMention{line: above + d.Line(at), path: path, selects: kinds})
			}
		}
		walk := func(value, target fieldpath.Path) {
			value.Walk(value.In(d.Value), func(path fieldpath.Path, _ *jsontree.Node) bool {
				note(path, target.With(path[len(value):]...))
				return len(path) < mostDepth
			})
		}
		if d.Value.Kind() == jsontree.Object {
			walk(nil, nil)
		}
		for i, operation := range d.Value.Items() {
			at := fieldpath.Path{}.Item(i)
			target := mention.Extended(nil, strings.ReplaceAll(operation.Get("path").Text(), "/-", "/0"))
			note(at.Child("path"), target)
			walk(at.Child("value"), target)
		}
		// With a target, kustomize pays no heed to a patch's own apiVersion.
		line := above + d.Line(fieldpath.Of("apiVersion")) - f.firstLine
		if hasTarget && d.Value.Get("apiVersion") != nil && line < len(f.Lines) {
			f.Lines[line] = strings.Replace(f.Lines[line], d.Value.Get("apiVersion").Text(), "v0", 1)
		}
	}
}

func (r *run) mayBeKnown(pattern string) bool {
	return strings.ContainsAny(pattern, `.*+?[(|$`) || pattern == "" || r.mentions.HasKind(pattern)
}

// notePaths adds those that the lines name to those of the patches, and keeps them for the end.
func (f *search) notePaths() {
	inPatch := map[string]bool{}
	for _, p := range f.paths {
		inPatch[fmt.Sprint(p.line, p.path)] = true
	}
	for _, p := range f.Paths() {
		line := f.firstLine + p.Line
		if (len(p.Path) > 2 || slices.Equal(p.Path, singlePath)) && !inPatch[fmt.Sprint(line, p.Path)] {
			f.paths = append(f.paths, pathMention{line: line, path: p.Path})
		}
	}
	around := &surroundings{f.what, f.Kinds, xslices.Unique(f.named)}
	for _, p := range f.paths {
		if at := p.line - f.firstLine; at < len(f.Lines) && strings.TrimSpace(f.Lines[at]) != "" {
			p.surroundings = around
			f.source.paths = append(f.source.paths, p)
		}
	}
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
	kinds = slices.DeleteFunc(kinds, func(k *kind) bool {
		selects := func(pattern string) bool { return kustomize.Matches(pattern, k.ShortName) }
		return p.selects != nil && !slices.ContainsFunc(p.selects, selects) || p.selects == nil && isPolicy && !isNamed(k)
	})
	suspects := xslices.Filter(kinds, func(k *kind) bool {
		return k.hadOnlyBefore(p.path) || isPolicy && p.selects != nil && k.target != "" && k.lacksSinglePolicy()
	})
	if len(suspects) == 0 {
		return found, false
	}
	k := suspects[max(slices.IndexFunc(suspects, isNamed), 0)]
	at := finding.Place{File: file, Line: p.line, Kind: k.Name(), Path: p.path.String()}
	problem := fmt.Sprintf("names %s, which %s of %s lacks", p.path, k.target, k.Name())
	fitsAnother := slices.ContainsFunc(kinds, func(other *kind) bool {
		return (isNamed(other) || !isNamed(k)) && other.schemaAt(other.target, p.path) != nil
	})
	if !fitsAnother && (isNamed(k) || p.selects != nil) {
		return oldMention(at, problem, p.what, "change it by hand"), true
	}
	return finding.PossibleMention.At(at, problem, "change it by hand if that kind is meant").AsWarning(), true
}
