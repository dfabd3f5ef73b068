// Package namespaced decides how cluster-scoped managed resources move to the
// namespaced kinds of Crossplane v2.
//
// The move has two phases, since GitOps deletes the object of a document that is
// gone. [AddNew] makes each old object observe-only, and adds a new, namespaced
// one with the same external name, its counterpart. Once the cluster shows
// that, [RemoveOld] lets the old one go. Whatever could delete or duplicate a cloud
// resource is a finding.
package namespaced

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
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
	// AllowLoss makes it a warning that a new object has no place for a value.
	AllowLoss bool
}

// Outcome is what becomes of one object. One that has findings stays as it is.
type Outcome struct {
	// Old replaces the object, at the same version. It is nil if nothing changes.
	Old *jsontree.Node
	// New is an object to add, or nil.
	New *jsontree.Node
	// Remove says that the object's document can go.
	Remove bool

	// Their paths are in the manifest, which may lack them, or have them in another version's shape.
	Findings, Warnings finding.List
}

// AddNew is the first phase. It takes all the objects in the user's files, of
// any kinds, changes none of them, and returns an outcome for each.
func AddNew(objects []*jsontree.Node, options Options) ([]Outcome, error) {
	return decide(objects, options, (*move).addNew, (*inventory).requireTargets)
}

// RemoveOld is the second phase. It takes and returns what AddNew does.
func RemoveOld(objects []*jsontree.Node, options Options) ([]Outcome, error) {
	return decide(objects, options, (*move).removeOld, (*inventory).keepTargets)
}

// decide judges each object alone, and then the references between them.
func decide(objects []*jsontree.Node, options Options, each func(*move), all func(*inventory)) ([]Outcome, error) {
	if len(validation.IsDNS1123Label(options.Namespace)) > 0 {
		return nil, fmt.Errorf("%q is no name for a namespace; "+
			"use up to 63 lower-case letters, digits and inner hyphens", options.Namespace)
	}
	inv, err := newInventory(objects, options)
	if err != nil {
		return nil, err
	}
	for _, m := range inv.moves {
		m.identify()
		if !m.refused() {
			each(m)
		}
	}
	all(inv)
	outcomes := make([]Outcome, len(objects))
	for _, m := range inv.moves {
		outcomes[m.index] = m.Outcome
		if m.refused() {
			outcomes[m.index] = Outcome{Findings: m.Findings}
		}
	}
	return outcomes, nil
}

// move is the work on one cluster-scoped managed resource in the files.
type move struct {
	Outcome
	*inventory
	index int
	old   *managed
	// live is the cluster's copy of old. It and the new objects are nil where there is none.
	live              *managed
	givenNew, liveNew *managed
	// incomplete says that patches add to it.
	incomplete bool
}

func (m *move) refused() bool { return len(m.Findings) > 0 }

func (m *move) find(code finding.Code, path, format string, args ...any) {
	m.Findings = append(m.Findings, code.Atf(finding.Place{Path: path}, format, args...))
}

func (m *move) warn(code finding.Code, path, format string, args ...any) {
	m.Warnings = append(m.Warnings, code.Atf(finding.Place{Path: path}, format, args...).AsWarning())
}

// lose reports a value that the new object has no place for.
func (m *move) lose(path, reason string) {
	if m.AllowLoss {
		m.warn(finding.ValueLost, path, "%s, so the counterpart lacks this value", reason)
	} else {
		m.find(finding.ValueLost, path, "%s; remove the value, or drop it with --allow-loss", reason)
	}
}

// identify finds the object's counterparts, or refuses it if there is a doubt.
func (m *move) identify() {
	old, patch := m.old, ""
	if m.PatchedBy != nil {
		patch = m.PatchedBy(old.Node)
	}
	switch {
	case patch != "":
		m.find(finding.PatchedObject, "metadata.name", "a patch in %s may change this, and would not reach its "+
			"counterpart; "+
			"write what it sets here and narrow or remove it, or migrate the output of kustomize build", patch)
	case old.kind.newKind == nil:
		m.find(finding.UnknownKind, "kind", "the CRDs have no namespaced kind for %s; "+
			"give --crds a release that has one, or leave this file out", old.kind.Name())
	case old.schema() == nil:
		m.find(finding.UnknownVersion, "apiVersion", "%s has no version %q; use one of %s", old.kind.Name(),
			old.version, strings.Join(old.kind.Versions(), ", "))
	case old.name == "":
		m.find(finding.AmbiguousObject, "metadata.name", "without a name, each apply makes another object, "+
			"and another cloud resource; write the live object's name here, in place of generateName")
	case len(m.files.named(old.kind, old.name)) > 1:
		m.find(finding.AmbiguousObject, "metadata.name", "several documents define %s, and one external name cannot "+
			"be right for all; migrate the files of one cluster at a time, without patches", old)
	default:
		m.live = m.only(m.cluster.named(old.kind, old.name), "--objects")
		m.givenNew = m.only(m.files.inNamespace(old.kind.newKind, old.name, m.Namespace), "the files")
		m.liveNew = m.only(m.cluster.inNamespace(old.kind.newKind, old.name, m.Namespace), "--objects")
	}
}

func (m *move) only(copies []*managed, where string) *managed {
	if len(copies) == 0 {
		return nil
	}
	differs := func(r *managed) bool { return !jsontree.Equal(r.Node, copies[0].Node) }
	if other := xslices.Find(copies, differs); other != nil {
		m.find(finding.AmbiguousObject, "metadata.name",
			"%s is in %s more than once, and the copies differ; give one copy, of one cluster", other, where)
	}
	return copies[0]
}
