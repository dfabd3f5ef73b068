package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// search looks through text that the migration has not dealt with.
type search struct {
	*run
	*mention.Text
	source *source
	text   string
	// firstLine is the file's line that the text starts on, and what says what that text is.
	firstLine int
	what      string
	// named are the kinds whose versions it names.
	named []*kind
	paths []pathMention
	// inPatch has the line and the path of all that its patches set, and selected the kinds that they name.
	inPatch  map[string]bool
	selected []string
	// changed has the results of changedFields, by kind and version.
	changed map[[2]string]string
}

func (r *run) newSearch(s *source, text string, firstLine int) *search {
	return &search{
		run: r, Text: r.mentions.Read(s.Path, text), source: s, firstLine: firstLine, what: cmp.Or(s.readOnly, "text"),
		text: text, inPatch: map[string]bool{}, changed: map[[2]string]string{},
	}
}

// searchText reports the old versions in a file that is not rewritten, and notes its paths.
func (r *run) searchText(s *source, text *rewrite.Text) error {
	isPatch := s.readOnly == aPatch
	if !isPatch && (!mention.MayName(text.Content) || mention.LanguageOf(s.Path).IsGenerated(text.Content)) {
		return nil
	}
	f := r.newSearch(s, text.Content, 1)
	if isPatch {
		f.patchFile(text)
	}
	return f.finish()
}

// searchDocument is searchText for what the objects at hand leave of their document.
func (r *run) searchDocument(s *source, text *rewrite.Text, d *rewrite.Document) error {
	rest := []byte(text.Content[d.Start:d.End])
	for _, o := range s.objects {
		for _, path := range o.handled {
			start, end := d.Span(o.at.With(path...))
			mention.Blank(rest[start-d.Start : end-d.Start])
		}
	}
	unhandled := string(rest)
	if !mention.MayName(unhandled) && !strings.Contains(unhandled, "patch") {
		return nil
	}
	f := r.newSearch(s, unhandled, d.FirstLine())
	if isEncrypted(d.Value) {
		f.what = "an encrypted file"
	}
	f.inlinePatches(d)
	return f.finish()
}

// searchPart is searchText for lines of a file that are in no document at hand.
func (r *run) searchPart(s *source, text string, firstLine int) error {
	if !mention.MayName(text) {
		return nil
	}
	return r.newSearch(s, text, firstLine).finish()
}

func (f *search) finish() error {
	f.listRemoved()
	listed, versions := -1, f.Versions()
	for _, v := range versions {
		for i := 0; i < len(v.Kinds) && v.Line != listed; i++ {
			k, err := f.kinds.Find(v.Kinds[i])
			if err != nil {
				return err
			}
			if v.WithoutGroup && v.Name != "" && !slices.Contains(k.versions, v.Name) {
				continue // it is another group's
			}
			f.named = append(f.named, k)
			found, isOld := f.judge(v, k)
			if !isOld || f.source.isListed(found.Line) {
				continue
			}
			if found.Remedy == "" {
				if found.Remedy, err = f.editsFor(v, k); err != nil {
					return err
				}
			}
			if others := f.othersBehind(v, i); others != "" {
				found.Problem = strings.Replace(found.Problem, k.Name(), k.Name()+", "+others, 1)
				found.Remedy = "take each of those from a package of its newest version, and change their fields"
			}
			f.source.found, listed = append(f.source.found, found), v.Line
		}
	}
	if f.Namespace != "" || f.Contains("openAPIV3Schema") && !f.Contains("kind: Composition") {
		return nil // a CRD is meant to name old paths
	}
	return cmp.Or(f.listOldFields(versions), f.notePaths())
}

// judge leaves the remedy open for a version that the line itself names.
// othersBehind lists the kinds after an index that an import gives in an old version too.
func (f *search) othersBehind(v mention.Version, first int) string {
	if !v.IsImport {
		return ""
	}
	return strings.Join(xslices.Filter(v.Kinds[first+1:], func(name string) bool {
		k, _ := f.kinds.Find(name) // nil, if it cannot be planned
		return k != nil && k.isBehind(v.Name)
	}), ", ")
}

func (f *search) judge(v mention.Version, k *kind) (found finding.Finding, isOld bool) {
	at := finding.Place{File: f.source.Path, Line: f.firstLine + v.Line, Kind: k.Name()}
	switch {
	case f.Namespace != "":
		found = oldMention(at, "names the cluster-scoped "+k.Name(), f.what, "move it by hand")
		return found, k.isClusterManaged()
	case v.Name == "":
		found = finding.PossibleMention.Atf(at, "computes the version of %s, so convgen cannot tell whether it is "+
			"old; see that it is %s, and add the comment %s", k.Name(), k.target, mention.IgnoreMark)
		if v.WithoutGroup {
			found = found.AsWarning()
		}
		return found, k.isBehind(k.versions[0])
	case v.Origin != "":
		problem := fmt.Sprintf("takes %s of %s from the chart's %s", v.Name, k.Name(), v.Origin)
		remedy := finding.Join("; ", "write "+k.target+" there", f.changedFields(k, v.Name))
		return oldMention(at, problem, f.what, remedy), k.isBehind(v.Name)
	}
	problem := fmt.Sprintf("names %s of %s", v.Name, k.Name())
	return oldMention(at, problem, f.what, ""), k.isBehind(v.Name)
}

func oldMention(at finding.Place, problem, what, remedy string) finding.Finding {
	return finding.OldMention.At(at, fmt.Sprintf("%s, in %s that convgen cannot rewrite", problem, what), remedy)
}

func (k *kind) hadOnlyBefore(path fieldpath.Path) bool {
	field := k.schemaAt(k.target, path)
	return slices.ContainsFunc(k.versions, func(v string) bool {
		if field != nil && field.Type != shape.Any || !k.isBehind(v) || k.schemaAt(v, path) == nil {
			return false
		}
		if field == nil {
			return true
		}
		// Schemaless content still has a place for a value that has moved out of it, and nothing else comes there.
		up, down := k.Trip(path, v, k.target), k.Trip(path, k.target, v)
		return !up.Computed && !slices.Equal(up.To.Names(), path.Names()) && slices.Equal(down.To.Names(), path.Names())
	})
}
