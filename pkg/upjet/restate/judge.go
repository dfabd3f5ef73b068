package restate

import (
	"cmp"
	"os"
	"slices"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
)

func (k *kind) judge() (*verdict.Verdict, error) {
	dir, err := os.MkdirTemp("", "convgen-restate")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the verdict stands
	s := &search{kind: k, dir: dir}
	if k.planned.Rules != "" {
		given, err := config.Parse(config.DefaultFile, []byte(k.planned.Rules))
		if err != nil {
			return nil, err
		}
		s.given = given.Kinds
	}
	rules, proven, kept, err := s.prove()
	if err != nil {
		return nil, err
	}
	v := &verdict.Verdict{Kind: k.name, Kept: kept, Hooked: slices.Contains(k.planned.Plan.Hooks(), step.UpjetHook)}
	for hop := range proven {
		switch {
		case s.has(hop, func(r *config.Rule) bool { return r.Hook != "" }):
		case s.has(hop, saysHow):
			kept.Unguarded = true
			kept.Remedy = "commands follow your rules and the provider its converters, so mend the rules, add the " +
				"hook " + step.UpjetHook + ", or delete the converters if the rules are right"
		default:
			rules[hop], v.Hooked = []*config.Rule{{Hook: step.UpjetHook}}, true
		}
	}
	for _, entry := range s.entries(rules) {
		v.Entries = append(v.Entries, encode(entry))
	}
	v.File, v.Line = k.planned.Source()
	v.Versions = xslices.Map(k.versions, func(v *version) string { return v.Version })
	v.Converters = xslices.Map(k.converters, func(c *converter) verdict.Converter { return c.Converter })
	v.Compared = len(xslices.Filter(s.trials, func(t *trial) bool { return t.failed == nil }))
	v.Refused = len(s.trials) - v.Compared
	return v, nil
}

// prove returns rules that hold from the version at proven on: where the oldest cannot be restated, later ones may.
func (s *search) prove() (rules ruleSet, proven int, kept *verdict.Kept, err error) {
	last := len(s.versions) - 1
	if kept = s.obstacle(); kept != nil {
		return make(ruleSet, last), last, kept, nil
	}
	s.evidence = s.gather()
	for first := 0; first < last && first <= s.hubAt; first++ {
		found, failing, err := s.best(first)
		if err != nil {
			return nil, 0, nil, err
		}
		objection := s.objection(found, failing, first)
		if objection == nil {
			return found.rules, first, cmp.Or(kept, s.stillNeeded()), nil
		}
		kept = cmp.Or(kept, objection)
	}
	return make(ruleSet, last), last, kept, nil
}

// obstacle returns why no trial can tell, or nil.
func (k *kind) obstacle() *verdict.Kept {
	if err := k.checkTypes(); err != nil {
		return keep(nil, "its converters cannot be run: "+err.Error())
	}
	for _, name := range (&conversion.Plan{Hops: k.planned.Plan.Hops[:len(k.versions)-1]}).Hooks() {
		if name != step.UpjetHook {
			return keep(nil, "its rules cannot be run: only the provider has the hook "+name)
		}
	}
	return nil
}

// objection returns why rules are not proven in the versions from first on, or nil if they are.
func (s *search) objection(found attempt, failing []*trial, first int) *verdict.Kept {
	failing = append(failing, xslices.Filter(s.trials, func(t *trial) bool {
		return slices.Min(t.route) >= first && t.failedInFunction()
	})...)
	if len(failing) > 0 {
		return s.witness(found, slices.MinFunc(failing, func(a, b *trial) int { return a.rank() - b.rank() }))
	}
	for _, g := range s.gaps {
		if slices.Min(g.route) >= first {
			return s.untested(g)
		}
	}
	isLeftOut := func(v *version) bool { return slices.Index(s.versions, v) < first }
	for _, c := range s.converters {
		// upjet calls every converter, and one with a type of its own may choose its objects by their values.
		applies := c.isOwn() && !c.isFunction
		for pair := range c.ran {
			applies = applies || !slices.ContainsFunc(s.versions, func(v *version) bool {
				return isLeftOut(v) && slices.Contains(pair[:], v.Version)
			})
		}
		if !applies {
			continue
		}
		if doubt := c.doubt(s.versions); doubt != "" {
			return keep(c, doubt)
		}
	}
	return nil
}

// stillNeeded returns why converters whose results are proven should not just be deleted, or nil.
func (s *search) stillNeeded() *verdict.Kept {
	if slices.ContainsFunc(s.trials, func(t *trial) bool {
		return s.versions[t.to()].Version == s.olderReconciled && t.isAnnotated()
	}) {
		kept := keep(nil, "the controller reconciles "+s.olderReconciled+", and reads the fields that this lacks "+
			"from the annotation that only upjet's converters write")
		kept.Remedy = "keep them until ControllerReconcileVersion is the resource's Version"
		return kept
	}
	if c := xslices.Find(s.converters, func(c *converter) bool { return c.isOwn() && len(c.ran) == 0 }); c != nil {
		kept := keep(c, "the webhook never runs it, since it converts only to and from the hub, "+
			s.versions[s.hubAt].Version)
		kept.Remedy = "convgen converts as the webhook does, so write a rule for what it was meant to do, or delete it"
		return kept
	}
	return nil
}

// keep takes nil where no one converter is the cause.
func keep(cause *converter, problem string) *verdict.Kept {
	kept := &verdict.Kept{Problem: problem, Remedy: "keep the kind's converters, or restate them as rules by hand"}
	if cause != nil {
		kept.Cause = &cause.Converter
	}
	return kept
}
