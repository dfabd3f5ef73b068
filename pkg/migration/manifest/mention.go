package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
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
	words  map[string]bool
	// inUse are the kinds whose old paths count, since a path alone does not say its kind.
	inUse []*kind
}

func kindsInUse(sources []*source) []*kind {
	found := map[*kind]bool{}
	for _, s := range sources {
		for _, o := range s.objects {
			for _, k := range o.kinds {
				found[k] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *kind) int { return cmp.Compare(a.Name(), b.Name()) })
}

// listMentions reports old versions and paths in what cannot be rewritten.
func (r *run) listMentions(s *source, inUse []*kind) error {
	text := s.unhandledText()
	find := &search{run: r, source: s, lines: strings.Split(text, "\n"), words: map[string]bool{}, inUse: slices.Clip(inUse)}
	for _, w := range word.FindAllString(text, -1) {
		find.words[w] = true
	}
	for i, line := range find.lines {
		if strings.HasPrefix(strings.TrimSpace(line), "#") || strings.Contains(line, ignoreMark) {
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
			groups = slices.Sorted(maps.Keys(f.kinds.byGroup))
		}
		mentions = append(mentions, mention{groups, match[1]})
	}
	for _, m := range mentions {
		for _, group := range m.groups {
			if found, err := f.version(line, group, m.version); found || err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *search) version(line int, group, version string) (found bool, err error) {
	known := f.kinds.byGroup[group]
	if known == nil {
		return false, nil
	}
	names := f.nearest(line, kindField, known)
	if names == nil { // a schema's name, or a kind that is computed
		names = slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !f.words[name] })
	}
	if len(names) == 0 && f.nearest(line, kindField, nil) == nil {
		names = known
	}
	for _, name := range names {
		k, err := f.kinds.named(name, group)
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
		case f.Namespace != "" && k.clusterScoped && k.schemaAt(k.versions[0], forProvider) != nil:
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
func (f *search) groupsOfImport(path string) (groups []string) {
	words := word.FindAllString(strings.ReplaceAll(path, "_", "."), -1)
	for _, group := range slices.Sorted(maps.Keys(f.kinds.byGroup)) {
		labels := strings.Split(strings.Replace(group, ".m.", "m.", 1), ".")
		if last := len(words) - 1; len(labels) > 1 && last > 0 && labels[0] == words[last] && labels[1] == words[last-1] {
			groups = append(groups, group)
		}
	}
	return groups
}

func (f *search) place(line int, k *kind, path fieldpath.Path) finding.Place {
	return finding.Place{File: f.source.Path, Line: line + 1, Kind: k.Name(), Path: path.String()}
}

func (f *search) list(at finding.Place, what, remedy string) {
	problem := fmt.Sprintf("%s, in %s that convgen cannot rewrite", what, cmp.Or(f.source.untouchable, "text"))
	f.source.found = append(f.source.found, finding.OldMention.At(at, problem, remedy))
}
