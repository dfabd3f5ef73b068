package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Program is a text that a composition function runs.
type Program interface {
	// Declarations returns the outermost objects that it spells with a type.
	Declarations() []*Node
	// NameOf returns a declaration's name among the composed resources, or "" if that is computed.
	NameOf(*Node) string
	// Rewrite returns its text with the edits of its plans made, and with its reads following the resources.
	// Where it cannot, a plan is refused or a finding is an error. Their lines are those of the text that was read.
	Rewrite(plans []*Plan, observed Observed) (string, finding.List)
}

// Rendered is a Program whose open plans wait for a rendering, and for [Rewritten.Settle].
type Rendered interface{ IsRendered() }

// Rewritten is what becomes of a program.
type Rewritten struct {
	// Text counts only if no program has an error.
	Text string
	// Plans are those that have edits or findings, and Found has all findings.
	Plans []*Plan
	Found finding.List
}

// IsRefused reports whether the program, and so all that change with it, must stay as they are.
func (r Rewritten) IsRefused() bool { return slices.ContainsFunc(r.Found, finding.Finding.IsError) }

// Settle refuses the open plans that the objects of a proof do not show.
func (r *Rewritten) Settle(shown []*jsontree.Node) {
	for _, plan := range r.Plans {
		if known := len(plan.Found); plan.Open && !plan.IsShownBy(shown) {
			plan.RefuseIfOpen()
			r.Found = append(r.Found, plan.Found[known:]...)
		}
	}
}

// Rewrite takes programs that may read each other's resources, and the resources that come from elsewhere.
// It also returns all of those resources.
func Rewrite(programs []Program, others Observed, m Migration) ([]Rewritten, Observed, error) {
	results, observed := make([]Rewritten, len(programs)), slices.Clone(others)
	for i, program := range programs {
		for _, root := range program.Declarations() {
			plan, err := NewPlan(root, m)
			if err != nil {
				return nil, nil, err
			}
			observed = append(observed, plan.composed(program.NameOf(root))...)
			if plan.Edits != nil || plan.IsRefused() {
				results[i].Plans = append(results[i].Plans, plan)
			}
		}
	}
	for i, program := range programs {
		r := &results[i]
		r.Text, r.Found = program.Rewrite(slices.DeleteFunc(slices.Clone(r.Plans), (*Plan).IsRefused), observed)
		for _, plan := range r.Plans {
			r.Found = append(r.Found, plan.Found...)
		}
		if _, isRendered := program.(Rendered); !isRendered {
			r.Settle(nil)
		}
	}
	return results, observed, nil
}
