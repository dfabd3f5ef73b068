package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
)

// builtOf returns what its family knows of an object, which may be nothing.
func builtOf(o *object) *kustomize.Object {
	if f := o.source.family; f != nil {
		if built := f.objects.Find(o.source.realPath, o.value); built != nil {
			return built
		}
	}
	return &kustomize.Object{}
}

// judgeBuilt validates what kustomize builds of an object, once, and
// notes what it finds in the family. The object's own findings follow so many of its file's.
func (r *run) judgeBuilt(o *object, built *kustomize.Object, earlier int) error {
	f := o.source.family
	if _, isJudged := f.judged[built]; isJudged {
		return nil
	}
	first, counts, seen := len(o.source.found), tally{}, map[string]bool{}
	c := r.newBuildCheck(o, len(built.Outputs) > 1, earlier)
	for _, isFinal := range []bool{true, false} {
		for _, out := range built.Outputs {
			b := out.Built()
			if out.IsFinal != isFinal || b.Value == nil || seen[b.Value.String()] {
				continue
			}
			seen[b.Value.String()] = true
			trial, err := r.migrateBuilt(o, b, isFinal)
			if err != nil {
				return err
			}
			c.report(kustomize.Build{At: out.At}, b, trial.source.found)
			if trial.changes {
				counts.proven = 1
				built.Reasons = append(built.Reasons, r.stepDependencies(trial)...)
			}
			counts.unchecked = max(counts.unchecked, trial.unchecked)
		}
	}
	built.Found, o.source.found = slices.Clone(o.source.found[first:]), o.source.found[:first]
	f.judged[built] = counts
	return nil
}

// migrateBuilt is trialOf for patches that are rewritten, and would thus lose a value that the target cannot hold.
func (r *run) migrateBuilt(o *object, built kustomize.Built, isFinal bool) (*object, error) {
	trial, err := r.trialOf(o, built, !isFinal)
	if err != nil {
		return nil, err
	}
	isOverridden := func(f finding.Finding) bool { return isLoss(f) && built.Overrides(pathOf(f)) }
	s := trial.source
	if s.found = slices.DeleteFunc(s.found, isOverridden); r.AllowLoss || !slices.ContainsFunc(s.found, isLoss) {
		return trial, nil
	}
	s.found = nil
	trial = &object{source: s, document: o.document, at: o.at, value: built.Value, patched: !isFinal}
	err = r.upgradeObject(trial, built)
	s.found = slices.DeleteFunc(s.found, isOverridden)
	return trial, err
}

func isLoss(f finding.Finding) bool {
	return f.Code == finding.ValueLost || f.Code == finding.PossibleLoss
}

// takeBuilt gives an object the findings that its family has of it, and counts it if it moves with its patches.
func (o *object) takeBuilt(built *kustomize.Object) {
	for _, f := range built.Found {
		o.add(pathOf(f), f)
	}
	if !built.IsBuilt {
		return
	}
	counts := o.source.family.judged[built]
	o.changesInPatches = !o.changes && counts.proven > 0
	o.unchecked = max(o.unchecked, counts.unchecked)
	switch {
	case o.proven+o.unproven > 0: // its programs count
	case built.IsUnproven:
		o.unproven++
	default:
		o.proven++
	}
}
