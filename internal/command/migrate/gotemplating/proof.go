package gotemplating

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Step is one of a pipeline, with its texts and what becomes of each.
type Step struct {
	Input
	Before []string
	After  []*declaration.Rewritten
}

// Proof renders a Composition's steps before and after their rewrite.
type Proof struct {
	declaration.Migration
	// Convert returns a resource as the API server gives it in the version that it migrates to.
	Convert    func(*jsontree.Node) (*jsontree.Node, error)
	Steps      []Step
	Observed   declaration.Observed
	Composites []composite.Composite
}

// prover is a proof on its way.
type prover struct {
	Proof
	// before and after have a renderer for each step, unless the old template does not parse.
	before, after []*renderer
	composite     composite.Composite
	// judged has the pairs of objects that need no second look, and shown the old ones of those that were right.
	judged map[[2]string]bool
	shown  []*jsontree.Node
	// full has a value for each type's schema.
	full map[*declaration.Upgrade]*jsontree.Node
	// isOver says that a finding or a limit has ended it.
	isOver bool
}

// mostRounds is how many reconciles it takes a composite through, while each composes something new.
const mostRounds = 4

// Run adds what is wrong to the findings of the new texts. It returns the objects that the old ones rendered,
// and that the new ones have rendered as their migration. What did not render before shows nothing.
func (proof Proof) Run() ([]*jsontree.Node, error) {
	p := &prover{Proof: proof, judged: map[[2]string]bool{}, full: map[*declaration.Upgrade]*jsontree.Node{}}
	for i, step := range p.Steps {
		var texts []string
		for _, r := range step.After {
			texts = append(texts, r.Text)
		}
		before, errBefore := step.newRenderer(step.Before)
		after, err := step.newRenderer(texts)
		if errBefore == nil && err != nil {
			p.fail(i, err)
		}
		p.before, p.after = append(p.before, before), append(p.after, after)
	}
	for _, p.composite = range p.Composites {
		old := newState()
		for round := 0; round < mostRounds && !p.isOver; round++ {
			desired, err := p.reconcile(old)
			if err != nil {
				return nil, err
			}
			known := old.Len()
			if old = p.observe(desired); round > 0 && old.Len() == known || old.Len() == 0 {
				break
			}
		}
	}
	return p.shown, nil
}

// reconcile runs the pipeline with resources observed in their old versions, and returns what the old one desires.
func (p *prover) reconcile(old state) (state, error) {
	next, desired, nextDesired := p.converted(old), newState(), newState()
	for i := 0; i < len(p.Steps) && !p.isOver; i++ {
		if p.before[i] == nil {
			continue
		}
		before, err := p.before[i].render(p.request(old, desired.over(old)))
		if p.isOver = errors.Is(err, errLimit); err != nil {
			continue
		}
		var after []*jsontree.Node
		for _, observed := range []state{old, next} { // the first reconcile after the change, and the others
			if after, err = p.after[i].render(p.request(observed, nextDesired.over(next))); err != nil {
				p.fail(i, err)
				break
			}
			if err := p.judge(i, before, after); err != nil {
				return state{}, err
			}
		}
		desired.add(before)
		nextDesired.add(after)
	}
	return desired, nil
}

func (p *prover) judge(step int, before, after []*jsontree.Node) error {
	if len(before) != len(after) {
		p.fail(step, fmt.Errorf("it makes %d objects in the place of %d", len(after), len(before)))
		return nil
	}
	for i, old := range before {
		pair := [2]string{old.String(), after[i].String()}
		if p.judged[pair] || p.isOver {
			continue
		}
		p.judged[pair] = true
		verdicts, err := declaration.Proof{
			Migration: p.Migration, Before: before[i : i+1], After: after[i : i+1], Incomplete: true,
		}.Judge()
		if err != nil {
			return err
		}
		// A value that is made, or missing for want of an environment, says nothing about the user's.
		isReal := p.composite.File != "" && !strings.Contains(pair[0], "no value") && pair[0] != pair[1]
		for _, f := range verdicts[0].Found {
			if f.Code == finding.ProofFailed || isReal && f.Code == finding.ValueLost {
				p.report(step, old, f)
			}
		}
		if !verdicts[0].IsLeft && !slices.ContainsFunc(verdicts[0].Found, finding.Finding.IsError) {
			p.shown = append(p.shown, old)
		}
	}
	return nil
}

func (p *prover) fail(step int, err error) {
	p.report(step, nil, finding.ProofFailed.At(finding.Place{},
		"the rewritten template would fail, so it stays as it is: "+oneLine(err.Error()), "migrate it by hand"))
}

// report puts a finding at the declaration of an object, or else at the start of a text that changes.
func (p *prover) report(step int, object *jsontree.Node, f finding.Finding) {
	if p.composite.Value != nil {
		f.Problem = "with " + cmp.Or(p.composite.File, "a composite made from its schema") + ", " + f.Problem
	}
	p.isOver = p.isOver || f.IsError()
	s, text := p.Steps[step], 0
	for i, r := range slices.Backward(s.After) {
		if r.Text != s.Before[i] {
			text = i
		}
		for _, plan := range r.Plans {
			if known := len(plan.Found); object != nil && plan.Root.MayMake(object) {
				plan.Report(f)
				r.Found = append(r.Found, plan.Found[known:]...)
				return
			}
		}
	}
	f.Line = 1
	s.After[text].Found = append(s.After[text].Found, f)
}
