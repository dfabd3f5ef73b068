package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// patchFile notes what the patch in a file sets.
func (f *search) patchFile(text *rewrite.Text) {
	uses := f.overlays.PatchesIn(f.source.realPath)
	hasTarget := !slices.ContainsFunc(uses, func(p *kustomize.Patch) bool { return p.ByName }) &&
		!f.overlays.IsResource(f.source.realPath) // then its apiVersion counts too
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
		f.selected = append(f.selected, kinds...)
		note := func(at, path fieldpath.Path) {
			path, _ = fieldpath.Parse(path.String()) // a copy, which keeps no document in memory
			f.inPatch[fmt.Sprint(above+d.Line(at), path)] = true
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
	return strings.ContainsAny(pattern, `.*+?[(|$`) || pattern == "" || r.mentions.InAnyGroup([]string{pattern}) != nil
}
