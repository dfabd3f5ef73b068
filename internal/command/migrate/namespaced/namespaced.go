// Package namespaced decides how cluster-scoped managed resources move to the
// namespaced kinds of Crossplane v2.
//
// The move has two phases, since GitOps deletes the object of a document that is
// gone. [AddTwins] makes each old object observe-only, and gives it a twin with
// the same external name. Once the cluster shows that, [RemoveOld] lets the old
// one go. Whatever could delete or duplicate a cloud resource is a finding.
package namespaced

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// Options say where objects go, and what is known of the cluster.
type Options struct {
	Catalog   *migration.Catalog
	Namespace string
	// Live are the cluster's objects, of any kinds, with Lists opened. It is nil if none were asked for.
	Live []*jsontree.Node
	// PatchedBy returns the file of a patch that may change an object, or "". It may be nil.
	PatchedBy func(*jsontree.Node) string
	// AllowLoss makes it a warning that a twin has no place for a value.
	AllowLoss bool
}

// Outcome is what becomes of one object. One that has findings stays as it is.
type Outcome struct {
	// Old replaces the object, at the same version. It is nil if nothing changes.
	Old *jsontree.Node
	// Twin is an object to add, or nil.
	Twin *jsontree.Node
	// Remove says that the object's document can go.
	Remove bool

	// Their paths are in the manifest, which may lack them, or have them in another version's shape.
	Findings, Warnings finding.List
}

// AddTwins is the first phase. It takes all the objects in the user's files, of
// any kinds, changes none of them, and returns an outcome for each.
func AddTwins(objects []*jsontree.Node, options Options) ([]Outcome, error) {
	return decide(objects, options, (*move).addTwin, (*world).requireTargets)
}

// RemoveOld is the second phase. It takes and returns what AddTwins does.
func RemoveOld(objects []*jsontree.Node, options Options) ([]Outcome, error) {
	return decide(objects, options, (*move).removeOld, (*world).keepTargets)
}

// decide judges each object alone, and then the references between them.
func decide(objects []*jsontree.Node, options Options, alone func(*move), together func(*world)) ([]Outcome, error) {
	if len(validation.IsDNS1123Label(options.Namespace)) > 0 {
		return nil, fmt.Errorf("%q is no name for a namespace; use up to 63 lower-case letters, digits and inner hyphens", options.Namespace)
	}
	w, err := newWorld(objects, options)
	if err != nil {
		return nil, err
	}
	for _, m := range w.moves {
		if m.identify() {
			alone(m)
		}
	}
	together(w)
	outcomes := make([]Outcome, len(objects))
	for _, m := range w.moves {
		if outcomes[m.index] = m.Outcome; m.refused() {
			outcomes[m.index] = Outcome{Findings: m.Findings}
		}
	}
	return outcomes, nil
}

// move is the work on one cluster-scoped managed resource in the files.
type move struct {
	Outcome
	world *world
	index int
	old   *resource
	// live is the cluster's copy of old. It and the twins are nil where there is none.
	live                *resource
	givenTwin, liveTwin *resource
}

func (m *move) refused() bool { return len(m.Findings) > 0 }

func (m *move) find(code finding.Code, path, format string, args ...any) {
	m.Findings = append(m.Findings, code.Atf(finding.Place{Path: path}, format, args...))
}

func (m *move) warn(code finding.Code, path, format string, args ...any) {
	m.Warnings = append(m.Warnings, code.Atf(finding.Place{Path: path}, format, args...).AsWarning())
}

// lose reports a value that the twin has no place for.
func (m *move) lose(path, reason string) {
	if m.world.AllowLoss {
		m.warn(finding.ValueLost, path, "%s, so the twin lacks this value", reason)
	} else {
		m.find(finding.ValueLost, path, "%s; remove the value, or drop it with --allow-loss", reason)
	}
}

// identify finds the object's counterparts, and reports whether that left no doubt.
func (m *move) identify() bool {
	w, old, patch := m.world, m.old, ""
	if w.PatchedBy != nil {
		patch = w.PatchedBy(old.Node)
	}
	switch {
	case patch != "":
		m.find(finding.PatchedObject, "metadata.name", "a patch in %s may change this, and would not reach its twin; "+
			"write what it sets here and narrow or remove it, or migrate the output of kustomize build", patch)
	case old.kind.twin == nil:
		m.find(finding.UnknownKind, "kind", "the CRDs have no namespaced kind for %s; "+
			"give --crds a release that has one, or leave this file out", old.kind.Name())
	case old.schema() == nil:
		m.find(finding.UnknownVersion, "apiVersion", "%s has no version %q; use one of %s", old.kind.Name(),
			old.version, strings.Join(old.kind.Versions(), ", "))
	case old.name == "":
		m.find(finding.AmbiguousObject, "metadata.name", "without a name, each apply makes another object, "+
			"and another cloud resource; write the live object's name here, in place of generateName")
	case len(w.given.named(old.kind, old.name)) > 1:
		m.find(finding.AmbiguousObject, "metadata.name", "several documents define %s, and one external name cannot "+
			"be right for all; migrate the files of one cluster at a time, without patches", old)
	default:
		m.live = m.only(w.live.named(old.kind, old.name), "--objects")
		m.givenTwin = m.only(w.given.inNamespace(old.kind.twin, old.name, w.Namespace), "the files")
		m.liveTwin = m.only(w.live.inNamespace(old.kind.twin, old.name, w.Namespace), "--objects")
	}
	return !m.refused()
}

func (m *move) only(copies []*resource, where string) *resource {
	if len(copies) == 0 {
		return nil
	}
	for _, other := range copies[1:] {
		if !jsontree.Equal(other.Node, copies[0].Node) {
			m.find(finding.AmbiguousObject, "metadata.name",
				"%s is in %s more than once, and the copies differ; give one copy, of one cluster", other, where)
			break
		}
	}
	return copies[0]
}
