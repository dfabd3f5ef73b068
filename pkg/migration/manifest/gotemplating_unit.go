package manifest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// migrateGoTemplates changes all of a folder's templates or none. Only members are among the run's files.
func (r *run) migrateGoTemplates(f *gotemplating.Folder, members map[string]bool) (map[string]*outcome, error) {
	compositions := xslices.Map(f.Users, func(user composite.Step) *jsontree.Node { return user.Composition.Read() })
	input := gotemplating.InputOf(nil)
	if f.Users != nil {
		input = gotemplating.InputOf(pipelinePath.Item(f.Users[0].Index).In(compositions[0]).Get("input"))
	}
	files, texts := templatesIn(f, input)
	outcomes := map[string]*outcome{}
	for i, file := range files {
		outcomes[file] = &outcome{what: mention.Template, text: texts[i]}
	}
	if f.Users == nil && !strings.Contains(strings.Join(texts, ""), input.Left) {
		return nil, nil // they are manifests
	}
	programs, err := gotemplating.Read(input, texts)
	if err != nil {
		return outcomes, nil //nolint:nilerr // all are then only searched, also one that is plain YAML
	}
	m := migrator{r, f.Path}
	results, observed, err := declaration.Rewrite(
		xslices.Map(programs, func(p *gotemplating.Program) declaration.Program { return p }), nil, m)
	if err != nil || !observed.IsBehind() && !slices.ContainsFunc(results, hasPlans) {
		return outcomes, err
	}
	reasons := r.usesOfFolder(f, compositions, observed)
	step := gotemplating.Step{Input: input, Before: texts}
	for i := range results {
		step.After = append(step.After, &results[i])
		if !members[files[i]] && (results[i].Text != texts[i] || results[i].IsRefused()) {
			reasons = append(reasons, filepath.Base(files[i])+" must change with it; name that file too")
		}
	}
	var shown []*jsontree.Node
	if reasons == nil && !slices.ContainsFunc(results, declaration.Rewritten.IsRefused) {
		proof := gotemplating.Proof{
			Migration: m, Convert: r.asObserved, Steps: []gotemplating.Step{step}, Observed: observed,
			Composites: r.compositesOf(cmp.Or(compositions...)),
		}
		if shown, err = proof.Run(); err != nil {
			return nil, err
		}
	}
	for i := range results {
		results[i].Settle(shown)
	}
	stays := reasons != nil || slices.ContainsFunc(results, declaration.Rewritten.IsRefused)
	for i, result := range results {
		if o := outcomes[files[i]]; stays {
			o.found = listingOf(programs[i], result, reasons)
		} else {
			o.text, o.found = result.Text, result.Found
			for _, plan := range result.Plans {
				o.count(plan, plan.IsShownBy(shown))
			}
		}
	}
	return outcomes, nil
}

func hasPlans(r declaration.Rewritten) bool { return r.Plans != nil }

// listingOf returns the findings of a template that stays. Its warnings are of a change that is not made.
func listingOf(program *gotemplating.Program, result declaration.Rewritten, reasons []string) finding.List {
	edits := program.Reads()
	for _, plan := range result.Plans {
		edits = append(edits, plan.Listings(mention.Template, 0)...)
	}
	found := finding.List(xslices.Filter(result.Found, finding.Finding.IsError))
	for i := 0; i < len(reasons) && edits != nil; i++ {
		at := finding.Place{Line: edits[0].Line}
		found = append(found, finding.HeldBack.Atf(at, "it stays as it is, since %s", reasons[i]))
	}
	return append(found, edits...)
}

// usesOfFolder says which other steps of the Compositions that run a folder use one of its resources as it was.
func (r *run) usesOfFolder(
	f *gotemplating.Folder, compositions []*jsontree.Node, all declaration.Observed,
) (reasons []string) {
	isOnlyPatched := func(template *jsontree.Node) bool { return template.Get("base") == nil }
	for i, user := range f.Users {
		for _, step := range pipelinePath.In(compositions[i]).Items() {
			file := document.RealPath(user.Composition.File)
			patchesOthers := slices.ContainsFunc(step.Get("input").Get("resources").Slice(), isOnlyPatched)
			if slices.Contains(r.foldersOf(file, step), f) || isPatchAndTransform(step) && !patchesOthers {
				continue
			}
			code := r.codeOf(step, r.templatesOf(file, step)...)
			for _, c := range xslices.Filter(all, func(c declaration.Composed) bool { return c.Upgrade.IsBehind() }) {
				k, _ := r.kinds.Find(c.Upgrade.From.Name()) // it was upgraded
				if use := code.oldUseOf(moved{k, c.Name, c.Upgrade.From.Version}); use != "" {
					reasons = append(reasons, fmt.Sprintf("the step %s in %s uses %s of %s, which changes in %s; %s",
						step.Get("step").Text(), user.Composition.File, use, cmp.Or(c.Name, "a "+k.ShortName),
						k.target, bothByHand))
				}
			}
		}
	}
	return xslices.Unique(reasons)
}
