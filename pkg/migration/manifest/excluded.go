package manifest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// joinWithExcluded lets files that are kept out hold back the programs that they must change with.
// A chart's are left aside, since its proof renders them as they are.
func (r *run) joinWithExcluded(sources, excluded []*source) {
	excluded = xslices.Filter(excluded, func(s *source) bool { return mention.ChartOf(s.Path) == "" })
	r.joinUnits(slices.Concat(sources, excluded))
	unitOf := func(s *source) *unit { return s.unit }
	members := xslices.GroupBy(sources, unitOf)
	for u, outside := range xslices.GroupBy(excluded, unitOf) {
		if u == nil {
			continue
		}
		work := u.work
		u.work = func() (map[string]*outcome, error) {
			outcomes, err := work()
			changes := func(s *source) bool {
				o := outcomes[s.realPath]
				return o != nil && o.text != s.content()
			}
			if needed := xslices.Find(outside, changes); needed != nil {
				for _, s := range xslices.Filter(members[u], changes) {
					outcomes[s.realPath].holdFor(needed, s.content())
				}
			}
			maps.DeleteFunc(outcomes, func(path string, _ *outcome) bool {
				return slices.ContainsFunc(outside, func(s *source) bool { return s.realPath == path })
			})
			return outcomes, err
		}
	}
}

// content takes a copy of a source, so that its text does not stay.
func (s source) content() string {
	if text, _ := s.read(); text != nil { // the run reports an error
		return text.Content
	}
	return ""
}

func (o *outcome) holdFor(excluded *source, old string) {
	held := finding.HeldBack.Atf(finding.Place{Line: 1}, "it stays as it is, since %s must change with it, and is "+
		"kept out; name that on the command line", excluded.Path)
	*o = outcome{what: cmp.Or(o.what, "text"), text: old, found: finding.List{held}}
}
