package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	versionPattern = `(v\d+(?:(?:alpha|beta)\d+)?)\b`
	// ignoreMark, in a comment, says that its line is as it should be.
	ignoreMark = "convgen:ignore"
)

var (
	apiVersionText = regexp.MustCompile(`([a-z0-9-]+(?:\.[a-z0-9-]+)+)/` + versionPattern)
	// importText is how KCL and CUE name a group's version: models.io.upbound.aws.rds.v1beta1.
	importText = regexp.MustCompile(`\bimport\b.*?([\w./-]+)[./]` + versionPattern)
	// versionField, groupField and kindField also match a kustomize patch's target.
	versionField = regexp.MustCompile(`\bversion["']?\s*[:=]\s*["']?` + versionPattern)
	groupField   = regexp.MustCompile(`\bgroup["']?\s*[:=]\s*["']?([a-z0-9.-]+)`)
	kindField    = regexp.MustCompile(`\bkind\\?["']?\s*[:=]\s*\\?["']?([A-Z]\w*)`)
	word         = regexp.MustCompile(`\w+|\*`)
)

// search looks through the text that the migration has not dealt with.
type search struct {
	*run
	source *source
	lines  []string
	words  sets.Set[string]
	// inUse are the kinds whose old paths count, since a path alone does not say its kind.
	inUse []*kind
}

func kindsInUse(sources []*source) []*kind {
	inUse := xslices.FlatMap(sources, func(s *source) []*kind { return s.kinds })
	slices.SortFunc(inUse, func(a, b *kind) int { return cmp.Compare(a.Name(), b.Name()) })
	return slices.Compact(inUse)
}

// listMentions reports old versions and paths in what cannot be rewritten.
func (r *run) listMentions(s *source, inUse []*kind) error {
	text := s.unhandledText()
	find := &search{r, s, strings.Split(text, "\n"), sets.New(word.FindAllString(text, -1)...), slices.Clip(inUse)}
	for i, line := range find.lines {
		line = strings.TrimSpace(line)
		isIgnored := strings.HasPrefix(line, "#") || strings.Contains(line, ignoreMark)
		if isIgnored && !strings.Contains(line, "\r") { // a CR may end the comment
			find.lines[i] = ""
		}
	}
	for i := range find.lines {
		if err := find.versions(i); err != nil {
			return err
		}
	}
	if r.Namespace == "" && strings.Contains(text, "Provider") {
		find.paths()
	}
	return nil
}

// unhandledText returns the file's text with the rest blanked out.
func (s *source) unhandledText() string {
	text := []byte(s.text.Content)
	for _, o := range s.objects {
		for _, path := range o.handled {
			start, end := o.document.Span(o.at.With(path...))
			for i := start; i < end; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
	return string(text)
}

func (f *search) versions(line int) error {
	type mention struct {
		groups  []string
		version string
	}
	var mentions []mention
	text := f.lines[line]
	if !strings.Contains(text, "v") {
		return nil
	}
	for _, match := range apiVersionText.FindAllStringSubmatch(text, -1) {
		mentions = append(mentions, mention{match[1:2], match[2]})
	}
	if match := importText.FindStringSubmatch(text); match != nil && mentions == nil {
		mentions = append(mentions, mention{f.groupsOfImport(match[1]), match[2]})
	}
	if match := versionField.FindStringSubmatch(text); match != nil && f.nearest(line, kindField, nil) != nil {
		groups := f.nearest(line, groupField, nil)
		if groups == nil {
			groups = slices.Sorted(maps.Keys(f.kindsByGroup))
		}
		mentions = append(mentions, mention{groups, match[1]})
	}
	for _, m := range mentions {
		for _, group := range m.groups {
			found, err := f.version(line, group, m.version)
			if found || err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *search) version(line int, group, version string) (found bool, err error) {
	known := f.kindsByGroup[group]
	if known == nil {
		return false, nil
	}
	names := f.nearest(line, kindField, known)
	if names == nil { // a schema's name, or a kind that is computed
		names = xslices.Filter(known, f.words.Has)
	}
	if len(names) == 0 && f.nearest(line, kindField, nil) == nil {
		names = known
	}
	for _, name := range names {
		k, err := f.kinds.Find(name + "." + group)
		if err != nil {
			return false, err
		}
		if !slices.Contains(f.inUse, k) {
			f.inUse = append(f.inUse, k)
		}
		switch {
		case f.Namespace == "" && k.isBehind(version):
			f.list(f.place(line, k, nil), fmt.Sprintf("names %s of %s", version, k.Name()),
				"change it for "+k.target+" by hand")
			return true, nil
		case f.Namespace != "" && k.ClusterScoped && k.schemaAt(k.versions[0], forProvider) != nil:
			f.list(f.place(line, k, nil), "names the cluster-scoped "+k.Name(), "move it by hand")
			return true, nil
		}
	}
	return false, nil
}

// nearest returns a field's values on the closest line that has one, or one of the wanted ones.
func (f *search) nearest(line int, field *regexp.Regexp, wanted []string) (values []string) {
	const reach = 5
	for distance := 0; distance <= reach && values == nil; distance++ {
		for _, at := range []int{line + distance, line - distance} {
			if at < 0 || at >= len(f.lines) || values != nil {
				continue
			}
			for _, match := range field.FindAllStringSubmatch(f.lines[at], -1) {
				if wanted == nil || slices.Contains(wanted, match[1]) {
					values = append(values, match[1])
				}
			}
		}
	}
	return values
}

// groupsOfImport returns the groups that an import path ends with: aws.rds is
// rds.aws.upbound.io, and awsm.rds is rds.aws.m.upbound.io.
func (f *search) groupsOfImport(path string) []string {
	words := word.FindAllString(strings.ReplaceAll(path, "_", "."), -1)
	return xslices.Filter(slices.Sorted(maps.Keys(f.kindsByGroup)), func(group string) bool {
		labels := strings.Split(strings.Replace(group, ".m.", "m.", 1), ".")
		return len(labels) > 1 && slices.Equal(words[max(len(words)-2, 0):], []string{labels[1], labels[0]})
	})
}

func (f *search) place(line int, k *kind, path fieldpath.Path) finding.Place {
	return finding.Place{File: f.source.Path, Line: line + 1, Kind: k.Name(), Path: path.String()}
}

func (f *search) list(at finding.Place, what, remedy string) {
	problem := fmt.Sprintf("%s, in %s that convgen cannot rewrite", what, cmp.Or(f.source.readOnly, "text"))
	f.source.found = append(f.source.found, finding.OldMention.At(at, problem, remedy))
}

// pathText is a path as field paths, JSON pointers, KCL and Go templates' index spell it.
var pathText = regexp.MustCompile(`\b(forProvider|initProvider|atProvider)` +
	`((?:\??[./]\w+|\??\[(?:\d+|\*|["']\w+["'])\]| \d+\))+)`)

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
	parentOf := map[string]string{"forProvider": "spec", "initProvider": "spec", "atProvider": "status"}
	for i, line := range f.lines {
		for _, match := range pathText.FindAllStringSubmatch(line, -1) {
			check(i, extended(fieldpath.Of(parentOf[match[1]]), match[0]), f.source.readOnly == aPatch)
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
	if f.source.readOnly == aPatch {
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
			at := fieldpath.Path{}.Item(i)
			target := extended(nil, strings.ReplaceAll(operation.Get("path").Text(), "/-", "/0"))
			isOld := check(firstLine+d.Line(at.Child("path"))-1, target, true)
			if !isOld {
				walk(at.Child("value"), target)
			}
		}
	}
}

// oldPath reports a path that some kind in use has lost. It is a finding where that kind must be meant.
func (f *search) oldPath(line int, path fieldpath.Path, inPatch bool) bool {
	suspects := xslices.Filter(f.inUse, func(k *kind) bool { return k.hadOnlyBefore(path) })
	if len(suspects) == 0 {
		return false
	}
	isNamed := func(k *kind) bool { return f.words.Has(k.ShortName) }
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
	return k.schemaAt(k.target, path) == nil &&
		slices.ContainsFunc(k.versions, func(v string) bool { return k.isBehind(v) && k.schemaAt(v, path) != nil })
}
