package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// prove edits the chart, and takes back the plans that fail until what is left renders as it should.
func (c *chart) prove() error {
	c.noteShared()
	for c.edit(); len(accepted(c.files...)) > 0; c.edit() {
		count := len(accepted(c.files...))
		c.noteProven()
		for i := 0; i < len(c.renderer.before()) && len(accepted(c.files...)) == count; i++ {
			if err := c.compare(c.renderer.before()[i]); err != nil {
				return err
			}
		}
		if len(accepted(c.files...)) == count {
			c.warnIfUnproven()
			break
		}
	}
	return nil
}

func (c *chart) noteProven() {
	for _, f := range c.templates() {
		if len(accepted(f)) == 0 {
			continue
		}
		var objects []*jsontree.Node
		isOwn := func(o object) bool { return o.mayBeFrom(f) }
		for _, r := range c.renderer.before() {
			objects = append(objects, valuesOf(xslices.Filter(r.objects, isOwn))...)
		}
		f.Proven = map[*declaration.Plan]bool{}
		for _, plan := range accepted(f) {
			if f.Proven[plan] = plan.IsShownBy(objects); !f.Proven[plan] {
				plan.RefuseIfOpen()
			}
			if !f.Proven[plan] || c.renderer.problem != nil {
				c.refuseDropped(plan)
			}
		}
	}
}

// refuseDropped goes by a field's name, where some values could not be rendered.
func (c *chart) refuseDropped(plan *declaration.Plan) {
	for _, name := range plan.Dropped {
		key := regexp.MustCompile(`(?m)^[^#\n]*\b` + regexp.QuoteMeta(name) + `["']?:`)
		f := xslices.Find(c.files, func(f *File) bool { return !isTemplate(f.name) && key.MatchString(f.old) })
		if f != nil && !plan.IsRefused() {
			plan.Refuse(plan.Root, "%s sets %s, which the new version lacks, and no rendering shows where that goes; "+
				"remove it there, or give the chart what it needs to render", f.name, name)
		}
	}
}

func valuesOf(objects []object) []*jsontree.Node {
	return xslices.Map(objects, func(o object) *jsontree.Node { return o.Node })
}

func (c *chart) compare(old rendering) error {
	next, err := c.renderer.render(old, true)
	if err != nil {
		named := xslices.Filter(c.files, func(f *File) bool { return strings.Contains(err.Error(), f.name) })
		c.blame(old, firstOf(accepted(named...), accepted(c.files...)), finding.ProofFailed.At(finding.Place{},
			"helm fails on the rewrite, so it is not made: "+err.Error(), "migrate this by hand"))
		return nil //nolint:nilerr // it is a finding
	}
	again := func() []*jsontree.Node {
		objects, _ := c.renderer.render(old, false) // without it, what is random fails the proof
		return valuesOf(objects)
	}
	verdicts, err := declaration.Proof{
		Migration: c.Migration, Before: valuesOf(old.objects), After: valuesOf(next), Again: again,
	}.Judge()
	plans := map[*File][]*declaration.Plan{}
	for _, f := range c.templates() {
		plans[f] = accepted(f)
	}
	all := accepted(c.files...)
	for i, verdict := range verdicts {
		if verdict.Found == nil && !verdict.IsLeft {
			continue
		}
		var inFile []*declaration.Plan
		for _, f := range xslices.Filter(c.templates(), old.objects[i].mayBeFrom) {
			inFile = append(inFile, plans[f]...)
		}
		own := xslices.Filter(inFile, func(p *declaration.Plan) bool { return p.Root.MayMake(old.objects[i].Node) })
		isChanged := len(next) != len(old.objects) ||
			!jsontree.Equal(old.objects[i].Node, next[i].Node) && !verdict.IsLeft
		for _, f := range verdict.Found {
			switch {
			case f.IsError() && isChanged && (own != nil || f.Code == finding.ProofFailed):
				c.blame(old, firstOf(own, inFile, all), f)
			// Required values are often left to users.
			case isChanged && f.Code != finding.ObjectRejected && f.Code != finding.NotValidated:
				c.blame(old, own, f.AsWarning())
			}
		}
		if verdict.IsLeft {
			c.blameVersions(old, own)
		}
	}
	return err
}

func firstOf(choices ...[]*declaration.Plan) []*declaration.Plan {
	return xslices.Find(choices, func(plans []*declaration.Plan) bool { return len(plans) > 0 })
}

func (c *chart) blame(r rendering, plans []*declaration.Plan, f finding.Finding) {
	for _, plan := range plans {
		isSaid := func(other finding.Finding) bool {
			return other.Code == f.Code && other.Path == f.Path && other.Severity == f.Severity
		}
		if own := f; !slices.ContainsFunc(plan.Found, isSaid) {
			own.Problem = describe(r.values) + ", " + f.Problem
			plan.Report(own)
		}
	}
}

// blameVersions takes the plans that may have made an object which stays old.
func (c *chart) blameVersions(r rendering, plans []*declaration.Plan) {
	for _, v := range c.versions {
		c.blame(r, xslices.Filter(plans, func(p *declaration.Plan) bool { return slices.Contains(v.plans, p) }),
			finding.ProofFailed.At(finding.Place{}, "convgen does not find where its apiVersion is set",
				"write "+v.old+" here, and run migrate again"))
	}
}

// warnIfUnproven says once what kept helm from rendering a rewrite.
func (c *chart) warnIfUnproven() {
	for _, f := range c.templates() {
		plan := xslices.Find(accepted(f), func(p *declaration.Plan) bool { return !f.Proven[p] })
		if plan == nil || c.renderer.problem == nil {
			continue
		}
		remedy := "give --values a file that it renders with"
		switch {
		case c.renderer.scratch == "":
			remedy = "install it, and run migrate before you write"
		case metadataOf(c.folder).Get("type").Text() == "library":
			remedy = "compare what a chart that uses it renders"
		}
		plan.Report(finding.NotValidated.At(finding.Place{},
			"this chart's rewrite is not proven: "+c.renderer.problem.Error(), remedy).AsWarning())
		return
	}
}
