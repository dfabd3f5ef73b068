package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// listOldFields reports the objects that have the target's apiVersion and an old version's fields.
func (f *search) listOldFields(versions []mention.Version) error {
	if len(versions) == 0 || f.what == aPatch {
		return nil
	}
	listed := map[int]bool{}
	for _, p := range f.paths { // a patch's are judged in the end
		listed[p.line] = true
	}
	for _, o := range f.Objects(versions) {
		kinds, err := f.kindsAtTarget(o.Versions)
		if err != nil {
			return err
		}
		var block fieldpath.Path
		for _, p := range o.Paths {
			line := f.firstLine + p.Line
			if block != nil && len(p.Path) > len(block) && p.Path.StartsWith(block) {
				continue
			}
			block = nil
			lost := slices.IndexFunc(kinds, func(k *kind) bool { return k.hadOnlyBefore(p.Path) })
			if lost < 0 || listed[line] || slices.Equal(p.Path, singlePath) || f.source.isListed(line) {
				continue // notePaths has the policy
			}
			k := kinds[lost]
			at := finding.Place{File: f.source.Path, Line: line, Kind: k.Name(), Path: p.Path.String()}
			fits := func(other *kind) bool { return other != k && other.schemaAt(other.target, p.Path) != nil }
			isSure := !o.Versions[0].WithoutGroup && !slices.ContainsFunc(kinds, fits)
			f.source.found = append(f.source.found, oldPath(at, p.Path, k, f.what, isSure))
			listed[line], block = true, p.Path
		}
	}
	return nil
}

// kindsAtTarget returns none if an object may have another version, which is a finding of its own if it is old.
func (f *search) kindsAtTarget(versions []mention.Version) (kinds []*kind, err error) {
	for _, v := range versions {
		for _, name := range v.Kinds {
			k, err := f.kinds.Find(name)
			if err != nil || k.isBehind(v.Name) && v.Name != "" {
				return nil, err
			}
			if v.Name == k.target {
				kinds = append(kinds, k)
			}
		}
	}
	return xslices.Unique(kinds), nil
}
