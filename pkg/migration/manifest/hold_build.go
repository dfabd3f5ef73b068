package manifest

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// buildCheck validates what overlays make of an object, in the place of the object itself.
type buildCheck struct {
	*run
	*object
	// reported has the object's own findings, and those of its builds with the patch that causes each.
	reported map[buildFinding]bool
	// hasSeveral says that a finding must name its build.
	hasSeveral bool
}

type buildFinding struct {
	path, problem string
	cause         *kustomize.Patch
}

func (r *run) newBuildCheck(o *object, hasSeveral bool, earlier int) buildCheck {
	c := buildCheck{r, o, map[buildFinding]bool{}, hasSeveral}
	for _, f := range o.source.found[earlier:] {
		c.reported[buildFinding{f.Path, f.Problem, nil}] = true
	}
	return c
}

// checkBuilds returns why overlays would build something else from an
// object's successor, and what to do. Its findings follow so many of its file's.
func (r *run) checkBuilds(o *object, builds []kustomize.Build, earlier int) (reasons []string, err error) {
	if builds == nil {
		return nil, nil
	}
	c := r.newBuildCheck(o, len(builds) > 1, earlier)
	for _, b := range builds {
		reason, err := c.check(b)
		if err != nil {
			return nil, err
		}
		if reason != "" {
			reasons = append(reasons, reason+"; "+bothByHand)
		}
	}
	return reasons, nil
}

func (c buildCheck) check(b kustomize.Build) (reason string, err error) {
	old := b.Run(c.value)
	if old.Value == nil {
		return "", nil
	}
	trial, err := c.trialOf(c.object, old, false)
	if err != nil {
		return "", err
	}
	found := trial.source.found
	if !c.changes {
		c.report(b, old, found)
		return "", nil
	}
	next := b.Run(c.successors[0].value)
	if p := firstMissing(old.Applied, next.Applied); p != nil {
		return fmt.Sprintf("what kustomize applies at %s %s", p.At, noLongerApplies), nil
	}
	if firstMissing(next.Applied, old.Applied) != nil {
		return "", c.checkAhead(b, next, found)
	}
	c.report(b, old, found)
	if !trial.changes {
		return "", nil
	}
	if reason := otherValue(trial.successors[0].value, next.Value); reason != "" {
		return fmt.Sprintf("what kustomize builds at %s %s", b.At, reason), nil
	}
	return "", nil
}

// checkAhead judges a build with a patch that is for the new version already. Of the old build only the defaults count.
func (c buildCheck) checkAhead(b kustomize.Build, next kustomize.Built, ofOld finding.List) error {
	if next.Value == nil {
		return nil
	}
	trial, err := c.trialOf(c.object, next, false)
	c.report(b, next, append(trial.source.found, slices.DeleteFunc(ofOld, func(f finding.Finding) bool {
		return f.Code != finding.DefaultDiffers || pathOf(f).In(next.Value) != nil
	})...))
	return err
}

func (c buildCheck) report(b kustomize.Build, built kustomize.Built, found finding.List) {
	for _, f := range found {
		key := buildFinding{f.Path, f.Problem, nil}
		isOfChange := f.Code == finding.DefaultDiffers && c.changes || isLoss(f) && builtOf(c.object).IsBuilt
		if c.reported[key] || !f.IsError() && !isOfValidation(f) && !isOfChange {
			continue
		}
		key.cause = built.LastToChange(pathOf(f))
		switch {
		case c.reported[key]:
			continue
		case key.cause != nil:
			f.Problem = fmt.Sprintf("with what kustomize applies at %s, %s", key.cause.At, f.Problem)
		case c.hasSeveral && b.At.File != "":
			f.Problem = fmt.Sprintf("as kustomize builds it at %s, %s", b.At, f.Problem)
		}
		c.add(pathOf(f), f) // a patch may have renamed the trial's object
		c.reported[key] = true
	}
}

func pathOf(f finding.Finding) fieldpath.Path {
	path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
	return path
}

func firstMissing(patches, others []*kustomize.Patch) *kustomize.Patch {
	for _, p := range patches {
		if !slices.Contains(others, p) {
			return p
		}
	}
	return nil
}
