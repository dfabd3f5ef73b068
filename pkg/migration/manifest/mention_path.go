package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// pathText is a path as field paths, JSON pointers, KCL and Go templates' index spell it.
var pathText = regexp.MustCompile(`\b(forProvider|initProvider|atProvider)((?:\??[./]\w+|\??\[(?:\d+|\*|["']\w+["'])\]| \d+\))+)`)

// paths reports those that only an old version has, at most one on a line.
func (f *search) paths() {
	listed := map[int]bool{}
	check := func(line int, path fieldpath.Path, inPatch bool) bool {
		if line < len(f.lines) && strings.TrimSpace(f.lines[line]) != "" && !listed[line] {
			listed[line] = f.oldPath(line, path, inPatch)
		}
		return listed[line]
	}
	f.patches(check)
	blocks := map[string]fieldpath.Path{"forProvider": forProvider, "initProvider": initProvider, "atProvider": atProvider}
	for i, line := range f.lines {
		for _, match := range pathText.FindAllStringSubmatch(line, -1) {
			check(i, extended(blocks[match[1]], match[2]), f.source.untouchable == aPatch)
		}
	}
}

func extended(path fieldpath.Path, text string) fieldpath.Path {
	for _, name := range word.FindAllString(text, -1) {
		if index, err := strconv.Atoi(name); err == nil || name == "*" {
			path = path.Item(index)
		} else {
			path = path.Child(name)
		}
	}
	return path
}

type pathCheck func(line int, path fieldpath.Path, inPatch bool) (isOld bool)

// patches checks what kustomize patches set: in a file of their own, or in a field named patch.
func (f *search) patches(check pathCheck) {
	if f.source.untouchable == aPatch {
		walkPatch(f.source.text, 0, check)
	}
	for _, d := range f.source.documents {
		fieldpath.Path{}.Walk(d.Value, func(path fieldpath.Path, value *jsontree.Node) bool {
			if path[len(path)-1].Name == "patch" || path[0].Name == "patchesStrategicMerge" && len(path) == 2 {
				if text, err := rewrite.Decode("", []byte(value.Text())); err == nil {
					walkPatch(text, d.Line(path)-1+min(strings.Count(text.Content, "\n"), 1), check)
				}
			}
			return true
		})
	}
}

func walkPatch(text *rewrite.Text, firstLine int, check pathCheck) {
	documents, _ := text.Documents() // one that does not parse is still searched line by line
	for _, d := range documents {
		walk := func(value, target fieldpath.Path) {
			value.Walk(value.In(d.Value), func(path fieldpath.Path, _ *jsontree.Node) bool {
				return !check(firstLine+d.Line(path)-1, target.With(path[len(value):]...), true)
			})
		}
		if d.Value.Kind() == jsontree.Object {
			walk(nil, nil)
		}
		for i, operation := range d.Value.Items() {
			at, target := fieldpath.Path{}.Item(i), extended(nil, strings.ReplaceAll(operation.Get("path").Text(), "/-", "/0"))
			if !check(firstLine+d.Line(at.Child("path"))-1, target, true) {
				walk(at.Child("value"), target)
			}
		}
	}
}

// oldPath reports a path that some kind in use has lost. It is a finding where that kind must be meant.
func (f *search) oldPath(line int, path fieldpath.Path, inPatch bool) bool {
	suspects := slices.DeleteFunc(slices.Clone(f.inUse), func(k *kind) bool { return !k.hadOnlyBefore(path) })
	if len(suspects) == 0 {
		return false
	}
	isNamed := func(k *kind) bool { return f.words[k.ownName] }
	k := suspects[max(slices.IndexFunc(suspects, isNamed), 0)]
	what := fmt.Sprintf("names %s, which %s of %s lacks", path, k.target, k.Name())
	fitsAnother := slices.ContainsFunc(f.inUse, func(other *kind) bool {
		return (isNamed(other) || !isNamed(k)) && other.schemaAt(other.target, path) != nil
	})
	if !fitsAnother && (isNamed(k) || inPatch) {
		f.list(f.place(line, k, path), what, "change it by hand")
	} else {
		possible := finding.PossibleMention.At(f.place(line, k, path), what, "change it by hand if that kind is meant")
		f.source.found = append(f.source.found, possible.AsWarning())
	}
	return true
}

func (k *kind) hadOnlyBefore(path fieldpath.Path) bool {
	return k.schemaAt(k.target, path) == nil && slices.ContainsFunc(k.versions, func(v string) bool { return k.isBehind(v) && k.schemaAt(v, path) != nil })
}
