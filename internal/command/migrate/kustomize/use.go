package kustomize

import (
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Output is an object as one overlay builds it.
type Output struct {
	At document.Position
	// IsFinal is false if it reaches a cluster only through other overlays that patch it.
	IsFinal bool

	root   *root
	object *Object
	id     identity
	// json is "" if the overlay deletes it, or has it only as a local config.
	json string
	uses []*use
}

// use is a patch with an object that it selects, or would in another version.
type use struct {
	*Patch
	object     *Object
	isSelected bool
	// steps has one for each operation of a JSON patch, and else one.
	// It is nil if the model cannot apply the patch, which leaves all to the proof.
	steps []step
}

// useKey is the same for all overlays that bring an object to a patch with the same value.
type useKey struct {
	patch  *Patch
	object *Object
	value  string
}

// addUses takes an object through its patches.
func (f *Family) addUses(out *Output, patches []*Patch, traced *jsontree.Node) {
	if patches == nil {
		return
	}
	value := out.object.value()
	for _, name := range []string{"labels", "annotations"} { // transformers add those, and kustomize its own
		if name == "annotations" || traced.Get("metadata").Get(name) != nil {
			value.Block("metadata").Block(name)
		}
	}
	for _, p := range patches {
		g, key := f.group(p), useKey{p, out.object, value.String()}
		u := g.known[key]
		if u == nil {
			u = &use{Patch: p, object: out.object, isSelected: p.selectsVersion(out.object.apiVersion)}
			if u.isSelected {
				u.steps = p.stepsOn(value)
			}
			g.add(key, u)
		}
		if out.uses = append(out.uses, u); u.steps != nil {
			value = u.steps[len(u.steps)-1].patched
		}
		if value == nil {
			return
		}
	}
}

func versionOf(apiVersion string) string { return apiVersion[strings.LastIndex(apiVersion, "/")+1:] }

func (p *Patch) selectsVersion(apiVersion string) bool {
	return Matches(p.target.version, versionOf(apiVersion))
}

func (p *Patch) stepsOn(value *jsontree.Node) []step {
	if p.Body == "" {
		return []step{{old: value, patched: value}}
	}
	body := p.content()
	parts := []*jsontree.Node{body}
	if body.Kind() == jsontree.Array {
		parts = nil
		for _, operation := range body.Items() {
			parts = append(parts, jsontree.NewArray(operation))
		}
	}
	run := func(old *jsontree.Node) (steps []step) {
		for _, part := range parts {
			patched, err := apply(part, old)
			if err != nil {
				return nil
			}
			steps, old = append(steps, step{old: old, patched: patched}), patched
		}
		return steps
	}
	if steps := run(value); steps != nil {
		return steps
	}
	return run(p.Prepared(value)) // a replacement may have made what it needs
}

// content returns a patch's body, or its paths.
func (p *Patch) content() *jsontree.Node {
	if p.Body == "" {
		return jsontree.NewStrings(p.spelled)
	}
	body, _ := jsontree.Parse(p.Body) // it came from a tree
	return body
}

func apply(body, object *jsontree.Node) (*jsontree.Node, error) {
	return (&Patch{Body: body.String()}).Apply(object)
}

// Built returns the object with the patches that made it. Its value is nil if the overlay leaves it out.
func (out *Output) Built() Built {
	var built Built
	built.Value, _ = jsontree.Parse(out.json)
	for _, u := range out.uses {
		if u.Body != "" && u.steps != nil {
			built.Applied, built.inputs = append(built.Applied, u.Patch), append(built.inputs, u.steps[0].old)
		}
	}
	for _, p := range out.object.Unseen {
		if built.Value != nil && (p.Writes || p.creates) {
			built.Unknown = append(built.Unknown, p.written(built.Value)...)
		}
	}
	return built
}

// convert gives each step of an object the values that it must take and give after the migration.
func (f *Family) convert(out *Output) {
	var value *jsontree.Node
	for _, u := range out.uses {
		for i := range u.steps {
			s := &u.steps[i]
			if s.from == nil {
				s.converter, s.from = f.converter, f.converter.convert(s.old)
				if value != nil {
					s.from = withoutLeftovers(s.from, value, s.old)
				}
				s.to = withoutLeftovers(f.converter.convert(s.patched), s.from, s.old)
			}
			value = s.to
		}
	}
}

// withoutLeftovers takes out the empty blocks in initProvider that a patch has emptied
// of what has moved. The migrated object has none there, and needs none.
func withoutLeftovers(next, from, old *jsontree.Node) *jsontree.Node {
	return withoutSpare(next, func(path fieldpath.Path, initProvider int) bool {
		return path.In(from) == nil && path[:initProvider+1].In(old) != nil
	})
}
