package manifest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const unreadable = "cannot be read, and may depend on its version"

// patchDependencies says why overlays would build something else from an object's successor, and what to do.
func (r *run) patchDependencies(o *object, patches []*kustomize.Patch) (reasons []string, err error) {
	from, to := resource.TypeOf(o.value).Version, resource.TypeOf(o.successors[0].value).Version
	tried := map[string]string{} // overlays often repeat a patch
	for _, p := range patches {
		reason, remedy := "", bothByHand
		switch before, after := p.Selects(from), p.Selects(to); {
		case p.Unreadable:
			reason = unreadable
		case p.ByName && before && !after:
			reason, remedy = "names it as "+from, "change the patch for "+to+", and run migrate again"
		case !p.ByName && before != after:
			reason = fmt.Sprintf("selects it in only one of %s and %s", from, to)
			remedy = "take the version out of that and run migrate again, or " + bothByHand
		case !before:
		case p.Body != "":
			if _, known := tried[p.Body]; !known {
				tried[p.Body], err = r.tryPatch(o, p)
			}
			reason = tried[p.Body]
		default:
			reason = r.alteredField(o, p)
		}
		if err != nil {
			return nil, err
		}
		if reason == unreadable {
			remedy = "correct that, or " + bothByHand
		}
		if reason != "" {
			reasons = append(reasons, fmt.Sprintf("what kustomize applies at %s %s; %s", p.At, reason, remedy))
		}
	}
	return reasons, nil
}

// tryPatch requires that patching the migrated object gives what migrating the patched one does.
func (r *run) tryPatch(o *object, p *kustomize.Patch) (reason string, err error) {
	old, next := p.Prepared(o.value), o.successors[0].value
	patched, failure := p.Apply(old)
	switch {
	case errors.Is(failure, kustomize.ErrUnreadable):
		return unreadable, nil
	case failure != nil:
		return r.tryFailingPatch(o, p)
	case patched == nil: // it deletes the object
		return "", nil
	}
	if !jsontree.Equal(old, o.value) {
		next, reason, err = r.tryUpgrade(o, old)
	}
	if next == nil {
		return reason, err
	}
	want, reason, err := r.tryUpgrade(o, patched)
	if want == nil {
		return reason, err
	}
	got, failure := p.Apply(next)
	if failure != nil {
		return noLongerApplies, nil //nolint:nilerr // that is the trial's result
	}
	return otherValue(want, got), nil
}

// tryFailingPatch judges a patch that does not apply to an object alone, as it may after other patches.
func (r *run) tryFailingPatch(o *object, p *kustomize.Patch) (reason string, err error) {
	if _, failure := p.Apply(o.successors[0].value); failure == nil { // it is for the new version already
		return "", nil
	}
	tests, rest := p.SplitTests()
	if tests == nil {
		return "does not apply to it alone, and may depend on its version", nil
	}
	if reason := r.alteredField(o, tests); reason != "" {
		return reason, nil
	}
	return r.tryPatch(o, rest)
}

const noLongerApplies = "would no longer apply"

func otherValue(want, got *jsontree.Node) (reason string) {
	if path, differs := declaration.Difference(nil, want, got); differs {
		return fmt.Sprintf("would give %s another value", path)
	}
	return ""
}

// trialOf migrates another value in an object's place, and changes nothing.
func (r *run) trialOf(o *object, built kustomize.Built, patched bool) (*object, error) {
	s := &source{File: File{Path: o.source.Path, Before: o.source.Before}, reach: o.source.reach}
	trial := &object{source: s, document: o.document, at: o.at, value: built.Value, patched: patched}
	lossy := *r
	lossy.AllowLoss = true // a patch may override a value on purpose, and a real loss shows as a difference
	return trial, lossy.upgradeObject(trial, built)
}

// tryUpgrade returns a trial's result, or nil and a reason if that is refused.
func (r *run) tryUpgrade(o *object, value *jsontree.Node) (result *jsontree.Node, reason string, err error) {
	trial, err := r.trialOf(o, kustomize.Built{Value: value}, true)
	if err != nil {
		return nil, "", err
	}
	s := trial.source
	refusal := slices.IndexFunc(s.found, finding.Finding.IsError)
	switch {
	case trial.changes && r.stepDependencies(trial) != nil && r.stepDependencies(o) == nil:
		return nil, "gives it a step that uses an old path", nil
	case trial.changes:
		return trial.successors[0].value, "", nil
	case refusal >= 0:
		problem := finding.Join(": ", s.found[refusal].Path, s.found[refusal].Problem)
		return nil, fmt.Sprintf("makes an object that cannot be migrated (%s)", problem), nil
	}
	return value, "", nil
}
