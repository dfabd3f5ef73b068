package gotemplating

import (
	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// state has composed resources by their names.
type state struct{ *jsontree.Node }

func newState() state { return state{jsontree.NewObject()} }

func (s state) add(objects []*jsontree.Node) {
	for _, object := range objects {
		if name := object.Get("metadata").Get("annotations").Get(nameKey).Text(); name != "" {
			s.Set(name, object)
		}
	}
}

// over adds the resources of another state that it lacks, which other functions may have composed.
func (s state) over(other state) state {
	both := state{other.Clone()}
	for name, object := range s.Members() {
		both.Set(name, object)
	}
	return both
}

// request returns what a step gets. As in Crossplane's, there are no empty maps.
func (p *prover) request(observed, desired state) *jsontree.Node {
	request := jsontree.NewObject()
	for name, s := range map[string]state{"observed": observed, "desired": desired} {
		request.Block(name).Block("composite").Set("resource", p.composite.Value)
		for own, object := range s.Members() {
			request.Block(name).Block("resources").Block(own).Set("resource", object)
		}
	}
	request.Block("context").Block("apiextensions.crossplane.io/environment")
	return request
}

// observe returns the desired resources once they are ready, and made ones for the Composition's other names.
func (p *prover) observe(desired state) state {
	observed := newState()
	for _, c := range p.Observed {
		switch {
		case c.Name == "":
		case c.Upgrade == nil || c.InObject:
			observed.Set(c.Name, ready(c.Name, jsontree.NewObject()))
		default:
			object := p.fullOf(c.Upgrade)
			object.Set("apiVersion", jsontree.NewString(c.Upgrade.From.Group+"/"+c.Upgrade.From.Version))
			object.Set("kind", jsontree.NewString(c.Upgrade.From.Kind))
			observed.Set(c.Name, ready(c.Name, object))
		}
	}
	for name, object := range desired.Members() {
		object = object.Clone()
		if u := p.upgradeOf(object); u != nil {
			object.Set("status", p.fullOf(u).Get("status"))
		}
		observed.Set(name, ready(name, object))
	}
	return observed
}

func (p *prover) upgradeOf(object *jsontree.Node) *declaration.Upgrade {
	for _, c := range p.Observed {
		if c.Upgrade != nil && !c.InObject && c.Upgrade.From == resource.TypeOf(object) {
			return c.Upgrade
		}
	}
	return nil
}

func (p *prover) fullOf(u *declaration.Upgrade) *jsontree.Node {
	if p.full[u] == nil {
		p.full[u] = composite.Full(u.Old)
	}
	return p.full[u].Clone()
}

func ready(name string, object *jsontree.Node) *jsontree.Node {
	metadata, text := object.Block("metadata"), jsontree.NewString
	names := map[*jsontree.Node]string{metadata: "name", metadata.Block("annotations"): record.ExternalNameKey}
	for block, key := range names {
		if block.Get(key) == nil {
			block.Set(key, text("some-"+name))
		}
	}
	conditions, _ := jsontree.Parse(`[{"type":"Ready","status":"True","reason":"Available"},` +
		`{"type":"Synced","status":"True","reason":"ReconcileSuccess"}]`)
	object.Block("status").Set("conditions", conditions)
	return object
}

// converted returns resources as they are observed once the rewrite has taken effect. One that does not convert
// never was accepted, and leaves the old state.
func (p *prover) converted(old state) state {
	next := newState()
	for name, object := range old.Members() {
		if p.upgradeOf(object).IsBehind() {
			var err error
			if object, err = p.Convert(object.Clone()); err != nil {
				old.Set(name, nil)
				continue
			}
		}
		next.Set(name, object)
	}
	return next
}
