package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// migrator does to the objects that templates and programs make what a run does to manifests.
type migrator struct {
	*run
	// file is where those are.
	file string
}

func (m migrator) Upgrade(t resource.Type) (*declaration.Upgrade, error) {
	k, err := m.kinds.Find(t.Name())
	if k == nil || !slices.Contains(k.versions, t.Version) {
		return nil, err
	}
	to := t
	if k.isBehind(t.Version) {
		to.Version = k.target
	}
	u := &declaration.Upgrade{
		From: t, To: to, Old: k.Schemas[t.Version], New: k.Schemas[to.Version],
		Trip: route.New(k.Hops(t.Version, to.Version)...).Up,
	}
	if len(k.Hops(t.Version, to.Version)) > 1 {
		u.Trip = func(path fieldpath.Path) step.Trip { return k.Trip(path, t.Version, to.Version) }
	}
	if k.pair != nil && to.Version == k.target {
		u.To, u.New, u.Removes = k.pair.Type, k.pair.Schema, clusterSettings
	}
	return u, nil
}

func (m migrator) Migrate(manifest declaration.Manifest) (*jsontree.Node, finding.List, error) {
	s := &source{File: File{Path: m.file}, reach: &kustomize.Reach{}}
	o := &object{source: s, document: &rewrite.Document{}, value: manifest.Value}
	e := &editor{run: m.run, object: o, built: kustomize.Built{Unknown: manifest.Unknown}}
	// Only a whole object can be held against a live one.
	e.incomplete, e.composed = manifest.Incomplete, manifest.Incomplete
	if err := e.upgrade(); err != nil {
		return nil, nil, err
	}
	if o.changes {
		m.holdBack(o, m.stepDependencies(o), 0)
	}
	if !o.changes {
		return o.value, s.found, nil
	}
	return o.successors[0].value, s.found, nil
}

// count adds a plan's resources to those that are rewritten, and says whether rendering has shown that right.
func (t *tally) count(plan *declaration.Plan, isProven bool) {
	resources := 0
	for _, u := range plan.Resources {
		if u.IsBehind() {
			resources++
		}
	}
	if isProven {
		t.proven += resources
	} else {
		t.unproven += resources
	}
	if slices.ContainsFunc(plan.Edits, func(e declaration.Edit) bool {
		return e.Op == declaration.Move && origin{e.Path, e.To}.isEnforced()
	}) {
		t.unchecked++
	}
}
