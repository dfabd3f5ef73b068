package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// editor migrates one object, with the resources inside it. Its paths start at that object.
type editor struct {
	*run
	*object
	origins []origin
	// refused says that the object stays as it is.
	refused bool
	// composed says that the resources at hand are a Composition's, and so have no live object.
	composed bool
}

func (e *editor) migrate() error {
	if e.untouchable {
		return nil
	}
	result, err := e.anyKind(nil, e.value.Clone(), nil)
	if err == nil && !e.refused && !jsontree.Equal(result, e.value) {
		e.changes, e.successors = true, []successor{{result, e.origins}}
	}
	return err
}

// refuse reports why the object stays as it is.
func (e *editor) refuse(code finding.Code, path fieldpath.Path, format string, args ...any) {
	e.find(code, path, format, args...)
	e.refused = true
}

// anyKind returns a resource's new value, and may change the old one. The pointers lead into it.
func (e *editor) anyKind(at fieldpath.Path, value *jsontree.Node, pointers []pointer) (_ *jsontree.Node, err error) {
	switch {
	case isComposition(value):
		err = e.composition(at, value)
	case isKubernetesObject(value):
		err = e.kubernetesObject(at, value, pointers)
	case crd.IsDefinition(value):
		e.handled = append(e.handled, at) // it is meant to name old versions and paths
	}
	if err != nil {
		return nil, err
	}
	k, version, err := e.run.kinds.of(value)
	if k == nil {
		if forProvider.In(value) != nil && !isKubernetesObject(value) {
			e.withoutCRD = append(e.withoutCRD, keyOf(value).group)
		}
		return value, err
	}
	e.handled = append(e.handled, at)
	switch {
	case !k.isBehind(version) && version != k.target:
		if k.target != "" {
			e.newer++
		}
		return value, nil
	case !slices.Contains(k.versions, version):
		e.refuse(finding.UnknownVersion, at.Child("apiVersion"),
			"%s has no version %q; use the CRDs of a release that has it beside %s", k.Name(), version, k.target)
		return value, nil
	}
	e.object.kinds = append(e.object.kinds, k)
	return e.managedResource(at, k, version, value, pointers), nil
}

func (e *editor) managedResource(at fieldpath.Path, k *kind, version string, value *jsontree.Node, pointers []pointer) *jsontree.Node {
	u, err := newUpgrade(k, version, value)
	if errors.Is(err, conversion.ErrMissingHook) {
		e.refuse(finding.NeedsHook, at.Child("apiVersion"), "converting it needs the provider's hook %s; read the "+
			"object through the cluster as %s, and edit this by hand", strings.Join(k.Plan.Hooks(), ", "), k.target)
		return value
	} else if err != nil {
		e.refuse(finding.NotConvertible, at, "%v", err)
		return value
	}
	e.reviewID(at, u)
	e.reportLosses(at, u)
	checked := e.checkLive(at, u)
	if patched := e.followPointers(u, pointers); patched || !checked {
		e.unchecked++
	}
	if problem := policycheck.Unsupported(u.result); problem != "" {
		e.find(finding.UnsupportedPolicies, at.With(policiesPath...), "%s", problem)
	}
	if policycheck.LateInitializesInitProvider(u.result) {
		e.lateInitialized++
	}
	for _, o := range u.origins() {
		e.origins = append(e.origins, origin{at.With(o.from...), at.With(o.to...)})
	}
	return u.result
}

func (e *editor) reportLosses(at fieldpath.Path, u *upgrade) {
	for _, p := range u.problems {
		switch {
		case p.Code != finding.ValueLost:
		case e.AllowLoss:
			p.Severity, p.Problem, p.Remedy = finding.Warning, p.Problem+", so it is dropped", ""
		default:
			p.Remedy = finding.Join("; ", "remove it, or drop it with --allow-loss", p.Remedy)
		}
		e.add(at.With(p.path...), p.Finding)
		e.refused = e.refused || p.IsError()
	}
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
	if annotations.Len() > 0 {
		return
	}
	before := original.Get("metadata").Member("annotations")
	if before.Len() > 0 {
		before = nil
	}
	if metadata.Set("annotations", before.Clone()); metadata.Len() == 0 {
		if before = original.Member("metadata"); before.Len() > 0 {
			before = nil
		}
		result.Set("metadata", before.Clone())
	}
}
