package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// editor migrates one object, with the resources inside it. Its paths start at that object.
type editor struct {
	*run
	*object
	built   kustomize.Built
	origins []origin
	// refused says that the object stays as it is.
	refused bool
	// composed says that the resources at hand are a Composition's, and so have no live object.
	composed bool
	// incomplete says that something other than a patch may add to the resource at hand.
	incomplete bool
	// partial says that it has only some fields of an object that exists.
	partial bool
	// pinned say which defaults are written out, which holds only if the object changes.
	pinned []problem
	// reported keeps a patch set's finding from coming again for each resource.
	reported map[finding.Finding]bool
	// earlier are the faults of composed resources that keep their version, and isCurrent says that one is at hand.
	earlier   []problem
	isCurrent bool
}

// upgradeObject takes what a build leaves open, if the object's value is the result of one.
func (r *run) upgradeObject(o *object, built kustomize.Built) error {
	return (&editor{run: r, object: o, built: built}).upgrade()
}

func (e *editor) upgrade() error {
	o := e.object
	result, err := e.anyKind(nil, o.value.Clone(), nil)
	if err == nil && !e.refused && !jsontree.Equal(result, o.value) {
		o.changes, o.successors = true, []successor{{result, e.origins}}
		for _, p := range e.pinned {
			o.add(p.path, p.Finding)
		}
	}
	for _, p := range e.earlier {
		if o.changes { // it is no worse than it was
			p.Finding = p.AsWarning()
		}
		o.add(p.path, p.Finding)
	}
	return err
}

// refuse reports why the object stays as it is.
func (e *editor) refuse(code finding.Code, path fieldpath.Path, format string, args ...any) {
	e.report(path, code.Atf(finding.Place{}, format, args...))
}

// doubt reports a warning of validation.
func (e *editor) doubt(code finding.Code, path fieldpath.Path, format string, args ...any) {
	e.report(path, code.Atf(finding.Place{}, format, args...).AsWarning())
}

// anyKind returns a resource's new value, and may change the old one. The pointers lead into it.
func (e *editor) anyKind(at fieldpath.Path, value *jsontree.Node, pointers []pointer) (*jsontree.Node, error) {
	var err error
	switch {
	case isComposition(value):
		err = cmp.Or(e.compositeType(at, value), e.composition(at, value))
	case isKubernetesObject(value):
		err = e.kubernetesObject(at, value, pointers)
	case crd.IsDefinition(value):
		e.handled = append(e.handled, at) // it is meant to name old versions and paths
	}
	if err != nil {
		return nil, err
	}
	t := resource.TypeOf(value)
	k, err := e.kinds.Find(t.Name())
	if k == nil {
		if slices.Contains(e.removed, t.Name()) {
			e.handled = append(e.handled, at)
			e.refuse(finding.CRDRemoved, at.Child("kind"), kindRemoved, t.Name())
		} else if forProvider.In(value) != nil && !isKubernetesObject(value) {
			e.withoutCRD = append(e.withoutCRD, t.Group)
		}
		return value, err
	}
	e.handled = append(e.handled, at)
	switch {
	case !k.isBehind(t.Version) && t.Version != k.target:
		if k.target != "" {
			e.newer++
		}
		if !slices.Contains(k.versions, t.Version) {
			e.warn(finding.UnknownVersion, at.Child("apiVersion"), "%s has no version %q, so this is not validated; "+
				"correct it, or use the CRDs of a release that has it", k.Name(), t.Version)
		}
		return value, nil
	case !slices.Contains(k.versions, t.Version):
		e.refuse(finding.UnknownVersion, at.Child("apiVersion"), "%s has no version %q; %s",
			k.Name(), t.Version, k.askForRelease(t.Version))
		return value, nil
	}
	e.source.kinds = append(e.source.kinds, k)
	u, err := newUpgrade(k, t.Version, value)
	if err == nil {
		u, err = u.keepingDefaults()
	}
	switch {
	case errors.Is(err, conversion.ErrMissingHook):
		e.refuse(finding.NeedsHook, at.Child("apiVersion"), "converting it needs the provider's hook %s; read the "+
			"object through the cluster as %s, and edit this by hand", strings.Join(k.Plan.Hooks(), ", "), k.target)
	case err != nil:
		e.refuse(finding.NotConvertible, at, "%v", err)
	default:
		patches := e.review(at, u, pointers)
		if value = u.result; k.pair != nil {
			value = e.counterpart(at, u, patches)
		}
	}
	return value, nil
}

// review reports what an upgrade would lose or change, and takes the pointers and the text along.
func (e *editor) review(at fieldpath.Path, u *upgrade, pointers []pointer) []patch {
	e.reviewID(at, u)
	e.reportLosses(at, u)
	checked := e.checkLive(at, u)
	patches := e.followPointers(u, pointers)
	if !checked || slices.ContainsFunc(patches, func(p patch) bool { return p.writes && p.isEnforced() }) {
		e.unchecked++
	}
	e.isCurrent = len(at) > 0 && e.composed && u.from == u.target && u.pair == nil
	e.validate(at, u, patches)
	e.isCurrent = false
	e.checkUnsetInputs(at, u)
	e.checkPolicies(at, u.result)
	for _, o := range u.origins() {
		if !u.isPinned(o.from) {
			e.origins = append(e.origins, origin{at.With(o.from...), at.With(o.to...)})
		}
	}
	return patches
}

func (e *editor) reportLosses(at fieldpath.Path, u *upgrade) {
	for _, p := range u.problems {
		switch {
		case p.Code == finding.PossibleLoss && e.AllowLoss:
			p.Severity, p.Remedy = finding.Warning, ""
		case p.Code != finding.ValueLost:
		case e.AllowLoss:
			p.Severity, p.Problem, p.Remedy = finding.Warning, p.Problem+", so it is dropped", ""
		default:
			p.Remedy = finding.Join("; ", "remove it, or drop it with --allow-loss", p.Remedy)
		}
		e.report(at.With(p.path...), p.Finding)
	}
}

func (e *editor) report(path fieldpath.Path, f finding.Finding) {
	if isOfValidation(f) && e.isIgnored(path) {
		return
	}
	f.Path = path.String()
	if e.reported == nil {
		e.reported = map[finding.Finding]bool{}
	}
	isNew := !e.reported[f]
	e.reported[f] = true
	switch {
	case !isNew:
		return
	case e.isCurrent && f.IsError():
		e.earlier = append(e.earlier, problem{f, path})
		return
	}
	e.add(path, f)
	e.refused = e.refused || f.IsError()
}

// stripAnnotations removes those that convgen keeps in a cluster. In Git they cause drift.
func stripAnnotations(result, original *jsontree.Node) {
	metadata := result.Get("metadata")
	annotations := metadata.Get("annotations")
	if annotations.Len() == 0 || annotations.Kind() != jsontree.Object {
		return
	}
	annotations.Set(record.Key, nil)
	annotations.Set(immutability.StateKey, nil)
	// What this has emptied goes too, or is as empty as the original wrote it.
	restore := func(parent, original *jsontree.Node, name string) {
		before := original.Member(name)
		if before.Len() > 0 {
			before = nil
		}
		if parent.Get(name).Len() == 0 {
			parent.Set(name, before.Clone())
		}
	}
	restore(metadata, original.Get("metadata"), "annotations")
	restore(result, original, "metadata")
}
