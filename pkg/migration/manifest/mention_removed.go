package manifest

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
)

const kindRemoved = "the last release of --crds no longer has %s; " +
	"move this to the kind that replaces it, or give --crds all of that release"

// listRemoved reports the lines that can only mean a kind which the last release has lost.
func (f *search) listRemoved() {
	if f.withRemoved == nil {
		return
	}
	stays := func(name string) bool { return !slices.Contains(f.removed, name) }
	for _, v := range f.withRemoved.Read(f.source.Path, f.text).Versions() {
		at := finding.Place{File: f.source.Path, Line: f.firstLine + v.Line, Kind: v.Kinds[0]}
		isListed := func(o finding.Finding) bool { return o.Line == at.Line && o.Code == finding.CRDRemoved }
		if slices.ContainsFunc(v.Kinds, stays) || slices.ContainsFunc(f.source.found, isListed) {
			continue
		}
		found := finding.CRDRemoved.Atf(at, kindRemoved, strings.Join(v.Kinds, ", "))
		if v.WithoutGroup {
			found = found.AsWarning()
		}
		f.source.found = append(f.source.found, found)
	}
}
