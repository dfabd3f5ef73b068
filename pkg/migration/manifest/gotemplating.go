package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func goTemplating() *function {
	return &function{what: mention.Template, inline: gotemplating.Inline, read: readGoTemplate, prove: proveGoTemplates}
}

// readGoTemplate reads a text with the others of its step, whose variables it may use.
func readGoTemplate(input *jsontree.Node, text string) (declaration.Program, error) {
	texts := xslices.Map(gotemplating.Inline(input), func(path fieldpath.Path) string { return path.In(input).Text() })
	programs, err := gotemplating.Read(gotemplating.InputOf(input), texts)
	if err != nil {
		return nil, err
	}
	return programs[slices.Index(texts, text)], nil
}

func proveGoTemplates(e *editor, composition *jsontree.Node, programs []*program) ([]*jsontree.Node, error) {
	if !slices.ContainsFunc(programs, func(p *program) bool { return p.Text != p.old }) {
		return nil, nil
	}
	var steps []gotemplating.Step
	for i, p := range programs {
		if i == 0 || p.input != programs[i-1].input {
			steps = append(steps, gotemplating.Step{Input: gotemplating.InputOf(p.input)})
		}
		step := &steps[len(steps)-1]
		step.Before, step.After = append(step.Before, p.old), append(step.After, &p.Rewritten)
	}
	return gotemplating.Proof{
		Migration: migrator{e.run, e.source.Path}, Convert: e.asObserved, Steps: steps, Observed: programs[0].observed,
		Composites: e.compositesOf(composition),
	}.Run()
}

// asObserved returns a resource of the catalog as the API server gives it in its target version.
func (r *run) asObserved(object *jsontree.Node) (*jsontree.Node, error) {
	k, err := r.kinds.Find(resource.TypeOf(object).Name())
	if k == nil {
		return object, err
	}
	return k.Convert(object, k.target)
}
