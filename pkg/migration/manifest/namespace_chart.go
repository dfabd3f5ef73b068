package manifest

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// joinCompositionTemplates takes the Helm templates that have only Compositions. Each is rewritten and proven
// as if in place, and that text then follows the old one.
func (c *copier) joinCompositionTemplates(sources []*source) {
	var fresh []*source
	for _, s := range sources {
		if c.RemoveOld || s.role != primary || s.isStream || mention.ChartOf(s.Path) == "" {
			continue
		}
		switch text := s.content(); {
		case !hasActions(text):
		case isCopied(text):
			s.unit = &unit{work: func() (map[string]*outcome, error) {
				return map[string]*outcome{s.realPath: {what: mention.Template, text: s.content(), isFinal: true}}, nil
			}}
		case isToCopy(text):
			fresh = append(fresh, s)
		}
	}
	c.joinCharts(fresh)
	for u, members := range xslices.GroupBy(fresh, func(s *source) *unit { return s.unit }) {
		if u == nil {
			continue
		}
		work := u.work
		u.work = func() (map[string]*outcome, error) {
			all, err := work()
			own := map[string]*outcome{}
			for i := 0; i < len(members) && err == nil; i++ {
				if o := all[members[i].realPath]; o != nil {
					own[members[i].realPath], err = o, c.append(o, members[i].content())
				}
			}
			return own, err
		}
	}
}

func isCopied(template string) bool {
	own, counterparts := namespaced.CompositionsIn(template)
	return own > 0 && own <= counterparts
}

func isToCopy(template string) bool {
	own, counterparts := namespaced.CompositionsIn(template)
	return own > 0 && counterparts == 0
}

// append makes a template's rewrite follow its old text, or else leaves the template to the search.
func (c *copier) append(o *outcome, old string) error {
	doubtLosses(o.found)
	stays := outcome{what: o.what, text: old, found: xslices.Filter(o.found, func(f finding.Finding) bool {
		return f.IsError() && f.Code != finding.OldMention // those edits are not to be made in place
	})}
	if o.text == old || slices.ContainsFunc(o.found, finding.Finding.IsError) {
		*o = stays
		return nil
	}
	read := c.mentions.Read("", o.text)
	reasons, err := c.leftIn(stepCode{Text: read, text: strings.Join(read.Lines, "\n")}, "it", false)
	if own, _ := namespaced.CompositionsIn(old); strings.Count(old, "pipeline:") < own {
		reasons = append(reasons, needsPipeline)
	}
	both, problem := namespaced.WithCounterparts(old, o.text)
	if problem != nil {
		reasons = append(reasons, problem.Error()+inCopy)
	}
	for _, reason := range xslices.Unique(reasons) {
		held := finding.HeldBack.Atf(finding.Place{Line: 1}, "it stays as it is, since %s", reason)
		stays.found = append(stays.found, held)
	}
	if reasons != nil {
		*o = stays
		return err
	}
	added := compositionAdded("a counterpart of each Composition")
	added.Line = 1
	o.text, o.found, o.isFinal = both, append(o.found, added), true
	return err
}
