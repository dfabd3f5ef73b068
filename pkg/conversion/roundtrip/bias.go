package roundtrip

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/policy"
)

// bias steers random objects to where a kind's versions differ. Among
// thousands of fields, chance alone would seldom get there.
type bias struct {
	// changed are paths by their names.
	changed [][]string
	// tabled are the values that map rules name.
	tabled []any
	// samples are values that matter to a field's rule.
	samples map[*schema.Node][]any
	// templates are those of externalName rules.
	templates []*externalname.Template
	// changesPolicies is set if managementPolicies follows managementPolicy.
	changesPolicies bool
	// nulls is set if the plan knows of nullable fields. The first release's plans do not.
	nulls bool
	// policyValues are managementPolicy's, where they are not Crossplane's own.
	policyValues []policy.Single
}

func newBias(versions []*version, plan *conversion.Plan) *bias {
	b := &bias{nulls: knowsNullable(plan), samples: map[*schema.Node][]any{}}
	for i, newer := range versions[1:] {
		old, next := versions[i].schema, newer.schema
		b.findChanges(nil, old, next)
		b.changesPolicies = b.changesPolicies ||
			old.Field("spec").Field(singleField).IsScalar() && next.Field("spec").Field(setField).IsList()
	}
	for _, hop := range plan.Hops {
		for _, step := range hop.AllSteps() {
			b.addStep(step)
		}
		at := slices.IndexFunc(versions[:len(versions)-1], func(v *version) bool { return v.name == hop.From })
		if at >= 0 {
			b.addRules(hop.AllSteps(), versions[at].schema, versions[at+1].schema)
		}
	}
	return b
}

func knowsNullable(plan *conversion.Plan) bool {
	return slices.ContainsFunc(plan.Versions, func(v conversion.Version) bool {
		types, _ := shape.Parse(v.Types) // with none, no conversion succeeds
		return types.HasNullable()
	})
}

func (b *bias) findChanges(path []string, old, next *schema.Node) {
	if old == nil || next == nil || old.Type != next.Type || old.Element().Type != next.Element().Type ||
		old.IsNullable() != next.IsNullable() {
		b.changed = append(b.changed, path)
	}
	if old == nil || next == nil {
		return
	}
	old, next = old.Element(), next.Element()
	for _, name := range sortedKeys(old.Fields, next.Fields) {
		b.findChanges(append(slices.Clip(path), name), old.Field(name), next.Field(name))
	}
}

// addStep adds what rules know and schemas do not show.
func (b *bias) addStep(step conversion.Step) {
	switch {
	case step.Move != nil && step.Move.In != "spec":
		b.addPath(step.Move.In, step.Move.To)
	case step.ExternalName != nil:
		if template, err := externalname.Compile(step.ExternalName.Template); err == nil {
			b.templates = append(b.templates, template)
		}
		for _, parameter := range step.ExternalName.Parameters {
			b.addPath("spec.forProvider", parameter.Variable.Field())
		}
	case step.Policies != nil:
		b.policyValues = sortedKeys(step.Policies.Values)
	case step.Map != nil:
		b.addPath(step.Map.Path)
		for _, row := range step.Map.Values {
			b.tabled = append(b.tabled, decodeAll(row.Old, row.New)...)
		}
	}
}

func (b *bias) addPath(text string, more ...string) {
	path, _ := fieldpath.Parse(text)
	var names []string
	for _, segment := range path {
		if segment.Kind == fieldpath.Field {
			names = append(names, segment.Name)
		}
	}
	b.changed = append(b.changed, append(names, more...))
}

// focus is a tree of the fields that one object should mostly have.
type focus map[string]focus

// add focuses on a path, in forProvider and initProvider alike.
func (f focus) add(path []string) {
	f.addOne(path)
	if len(path) > 1 && path[0] == "spec" && (path[1] == "forProvider" || path[1] == "initProvider") {
		f.addOne(slices.Concat([]string{"spec", "forProvider"}, path[2:]))
		f.addOne(slices.Concat([]string{"spec", "initProvider"}, path[2:]))
	}
}

func (f focus) addOne(path []string) {
	for _, name := range path {
		if f[name] == nil {
			f[name] = focus{}
		}
		f = f[name]
	}
}
