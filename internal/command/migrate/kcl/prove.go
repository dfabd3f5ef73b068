package kcl

import (
	"errors"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/bounded"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Proof runs a package before and after its rewrite, where kcl is on the PATH.
type Proof struct {
	declaration.Migration
	// Convert returns a resource as the API server gives it in its target version.
	Convert  func(*jsontree.Node) (*jsontree.Node, error)
	Observed declaration.Observed
	// Composites returns those to run it with. With none it runs once, without params.
	Composites func() []composite.Composite
	// Params are those of the step's input, or nil.
	Params *jsontree.Node
}

// mostComposites bounds the runs, of which each composite takes four.
const mostComposites = 6

// trial is the params for the old text and for the new one.
type trial struct {
	before, after *jsontree.Node
	isExample     bool
}

// Run returns the objects that the old text has made and the new one makes too, and what speaks against the rewrite.
func (proof Proof) Run(p *Package) (shown []*jsontree.Node, found finding.List, err error) {
	old := xslices.Map(p.files, func(f *file) string { return p.source(f.span) })
	if slices.Equal(old, p.rewritten) {
		return nil, nil, nil
	}
	r := p.newRunner()
	if r == nil {
		return nil, nil, nil
	}
	for _, t := range proof.trials() {
		before, failure := r.run(old, t.before)
		if errors.Is(failure, bounded.ErrTooSlow) {
			break
		} else if failure != nil { // it needs what the trial lacks
			continue
		}
		after, failure := r.run(p.rewritten, t.after)
		if failure != nil {
			//nolint:nilerr // the finding says it
			return nil, finding.List{finding.ProofFailed.At(finding.Place{Line: p.lineOf(nil)},
				"kcl fails on the rewrite, so it is not made: "+failure.Error(),
				"see that the models have the new version, or migrate this by hand")}, nil
		}
		before = proof.flattened(before)
		verdicts, err := declaration.Proof{
			Migration: proof.Migration, Before: before, After: proof.flattened(after), Incomplete: true,
			Again: func() []*jsontree.Node {
				again, _ := r.run(old, t.before) // without it, nothing counts as random
				return proof.flattened(again)
			},
		}.Judge()
		if err != nil {
			return nil, nil, err
		}
		for i, v := range verdicts {
			faults := xslices.Filter(v.Found, finding.Finding.IsError)
			if faults == nil && !v.IsLeft {
				shown = append(shown, before[i])
			}
			for _, f := range faults {
				if f.Code == finding.ProofFailed || t.isExample && !v.IsLeft {
					f.File, f.Line = "", p.lineOf(before[i])
					found = append(found, f)
				}
			}
		}
		if found != nil {
			return nil, xslices.Unique(found), nil
		}
	}
	return shown, nil, nil
}

// trials has each composite with no composed resource yet, and with all of them.
func (proof Proof) trials() (trials []trial) {
	composites := proof.Composites()
	if len(composites) == 0 {
		return []trial{{isExample: true}}
	}
	old, next := jsontree.NewObject(), jsontree.NewObject()
	for _, c := range proof.Observed {
		if c.Name == "" || c.Upgrade == nil {
			continue
		}
		object := jsontree.NewObject()
		object.Set("apiVersion", jsontree.NewString(c.Upgrade.From.Group+"/"+c.Upgrade.From.Version))
		object.Set("kind", jsontree.NewString(c.Upgrade.From.Kind))
		object.Block("metadata").Set("name", jsontree.NewString(c.Name))
		if status := c.Upgrade.Old.Field("status"); status != nil {
			object.Set("status", composite.Full(status))
		}
		for _, condition := range object.Get("status").Get("conditions").Items() {
			condition.Set("type", jsontree.NewString("Ready"))
			condition.Set("status", jsontree.NewString("True"))
		}
		if converted, err := proof.Convert(object.Clone()); err == nil { // its values are made up, and may not convert
			old.Block(c.Name).Set("Resource", object)
			next.Block(c.Name).Set("Resource", converted)
		}
	}
	for _, c := range composites[:min(len(composites), mostComposites)] {
		none := proof.params(c.Value, jsontree.NewObject())
		trials = append(trials, trial{none, none, c.File != ""},
			trial{before: proof.params(c.Value, old), after: proof.params(c.Value, next)})
	}
	return trials
}

func (proof Proof) params(xr, observed *jsontree.Node) *jsontree.Node {
	params := jsontree.NewObject()
	for name, value := range proof.Params.Members() {
		params.Set(name, value)
	}
	params.Set("oxr", xr)
	params.Set("ocds", observed)
	for _, name := range []string{"apiVersion", "kind"} {
		params.Block("dxr").Set(name, xr.Get(name))
	}
	for _, name := range []string{"dcds", "ctx", "extraResources", "requiredResources"} {
		params.Block(name)
	}
	return params
}

// flattened takes the resources out of what holds them, as a test does, and puts them before it.
func (proof Proof) flattened(objects []*jsontree.Node) (all []*jsontree.Node) {
	isWhole := func(value *jsontree.Node) bool {
		t := resource.TypeOf(value)
		u, _ := proof.Upgrade(t) // the judge meets the same error
		return (u != nil || t.Kind == "Composition") && value.Get("spec") != nil
	}
	var rest func(value *jsontree.Node) *jsontree.Node
	rest = func(value *jsontree.Node) *jsontree.Node {
		if value.Kind() == jsontree.Object && isWhole(value) {
			all = append(all, value)
			return jsontree.NewNull()
		}
		for name, member := range value.Members() {
			value.Set(name, rest(member))
		}
		for i, item := range value.Items() {
			value.SetItem(i, rest(item))
		}
		return value
	}
	for _, object := range objects {
		if left := rest(object); left.Kind() == jsontree.Object {
			all = append(all, left)
		}
	}
	return all
}

// lineOf returns that of a declaration that may make an object, or else of the first.
func (p *Package) lineOf(object *jsontree.Node) int {
	nodes := p.Declarations()
	if at := slices.IndexFunc(nodes, func(n *node) bool { return n.MayMake(object) }); at >= 0 {
		return nodes[at].Line
	} else if nodes != nil {
		return nodes[0].Line
	}
	return 1
}
