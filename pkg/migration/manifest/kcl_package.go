package manifest

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/command/migrate/kcl"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// kclPackage is one in files, of which the run has the members.
type kclPackage struct {
	*kcl.Package
	root    string
	files   []kcl.File
	members map[string]bool
}

func (p kclPackage) path(index int) string {
	return filepath.Join(p.root, filepath.FromSlash(p.files[index].Path))
}

func (r *run) migrateKCL(root string, members map[string]bool) (map[string]*outcome, error) {
	p := kclPackage{root: root, files: readKCL(root), members: members}
	if !slices.ContainsFunc(p.files, func(f kcl.File) bool { return mention.MayName(f.Text) }) {
		return nil, nil //nolint:nilnil // each file is then searched like any other
	}
	p.Package = kcl.Read(p.files, root, r.mentions)
	results, observed, err := declaration.Rewrite([]declaration.Program{p.Package}, nil, migrator{r, root})
	if err != nil {
		return nil, err
	}
	result := results[0]
	var shown []*jsontree.Node
	if !p.concernsMember(result) {
		result = declaration.Rewritten{}
	} else if result.Plans != nil && !result.IsRefused() {
		if shown, err = r.checkKCL(p, &result, observed); err != nil {
			return nil, err
		}
	}
	computed, err := r.leftInKCL(p.Package, root)
	outcomes := p.outcomes(result, shown, computed)
	for _, c := range observed { // other files may have their paths
		if c.Upgrade != nil {
			k, _ := r.kinds.Find(c.Upgrade.From.Name()) // it was found before
			o := outcomes[p.path(p.firstMember())]
			o.kinds = xslices.Unique(append(o.kinds, k))
		}
	}
	return outcomes, err
}

// checkKCL adds what else keeps a rewrite from being made, and returns the objects that prove it.
func (r *run) checkKCL(
	p kclPackage, result *declaration.Rewritten, observed declaration.Observed,
) ([]*jsontree.Node, error) {
	users := r.kclFunctions.users()[p.root]
	compositions := xslices.Map(users, func(user composite.Step) *jsontree.Node { return user.Composition.Read() })
	for _, composition := range compositions { // only its other steps count
		others := xslices.Filter(pipelinePath.In(composition).Slice(), func(step *jsontree.Node) bool {
			roots := r.kclFunctions.calledAs(step.Get("functionRef").Get("name").Text())
			return step.Get("input") != nil || !slices.Contains(roots, p.root)
		})
		composition.Block("spec").Set("pipeline", jsontree.NewArray(others...))
	}
	reasons := r.usesOfFolder(&gotemplating.Folder{Users: users}, compositions, observed)
	for i, f := range p.files {
		if p.Texts()[i] != f.Text && !p.members[p.path(i)] {
			reasons = append(reasons, f.Path+" must change with it; name that file too")
		}
	}
	for _, reason := range reasons {
		at := finding.Place{Line: result.Plans[0].Root.Line}
		result.Found = append(result.Found, finding.HeldBack.Atf(at, "the program stays as it is, since %s", reason))
	}
	if reasons != nil {
		return nil, nil
	}
	shown, found, err := kcl.Proof{
		Migration: migrator{r, p.root}, Convert: r.asObserved, Observed: observed,
		Composites: func() []composite.Composite { return xslices.FlatMap(compositions, r.compositesOf) },
	}.Run(p.Package)
	result.Found = append(result.Found, found...)
	return shown, err
}

// concernsMember is false if all that there is to do is in files that the run does not have.
func (p kclPackage) concernsMember(result declaration.Rewritten) bool {
	for i, f := range p.files {
		if p.members[p.path(i)] && p.Texts()[i] != f.Text {
			return true
		}
	}
	all := slices.Concat(result.Found, xslices.Map(result.Plans, p.Listing), p.Reads())
	return slices.ContainsFunc(all, func(f finding.Finding) bool {
		index, _ := p.Locate(f.Line)
		return p.members[p.path(index)]
	})
}

func (p kclPackage) firstMember() int {
	for i := range p.files {
		if p.members[p.path(i)] {
			return i
		}
	}
	return 0
}

func (p kclPackage) outcomes(
	result declaration.Rewritten, shown []*jsontree.Node, computed finding.List,
) map[string]*outcome {
	outcomes, stays := map[string]*outcome{}, result.IsRefused()
	for i, f := range p.files {
		if outcomes[p.path(i)] = (&outcome{what: inKCL, text: f.Text}); !stays {
			outcomes[p.path(i)].text = p.Texts()[i]
		}
	}
	if stays { // the warnings are of a change that is not made
		faults := finding.List(xslices.Filter(result.Found, finding.Finding.IsError))
		result.Found, result.Plans = slices.Concat(faults, xslices.Map(result.Plans, p.Listing), p.Reads()), nil
	}
	for _, plan := range result.Plans {
		index, _ := p.Locate(plan.Root.Line)
		outcomes[p.path(index)].count(plan, plan.IsShownBy(shown))
	}
	at := func(line int) (*outcome, int) {
		index, line := p.Locate(line)
		return outcomes[p.path(index)], line
	}
	for _, line := range p.SettledPaths() {
		o, line := at(line)
		o.judged = append(o.judged, line)
	}
	for _, line := range p.SettledVersions() {
		if o, line := at(line); !stays {
			o.settled = append(o.settled, line)
		}
	}
	for _, f := range computed {
		o, line := at(f.Line)
		f.Line = line
		o.found = append(o.found, f)
	}
	for _, f := range result.Found {
		index, line := p.Locate(f.Line)
		if !p.members[p.path(index)] {
			f.Problem = fmt.Sprintf("%s:%d: %s", p.files[index].Path, line, f.Problem)
			index, line = p.firstMember(), 1
		}
		f.Line = line
		outcomes[p.path(index)].found = append(outcomes[p.path(index)].found, f)
	}
	return outcomes
}
