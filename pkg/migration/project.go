// Package migration compares the versions of CRDs, and derives from their
// changes and from convgen.yaml the plans that package conversion runs.
package migration

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
	_ "github.com/convgen/convgen/pkg/conversion/cel" // cel rules are checked when they are planned
)

// Sources say where a project is.
type Sources struct {
	// CRDs are files and folders. A ManagedResourceDefinition counts as a CRD.
	CRDs []string
	// Config is the path of convgen.yaml, or "" for none. A kind that it does not
	// name has the rules that are stamped into its CRD.
	Config string
	// Lock is the path of convgen.lock, or "" for none. Its pairs of versions stay neighbours.
	Lock string
	// Earlier has the versions of plans that may be in use, by Kind.group and the oldest
	// first. They keep that order, unless the config or a stamp lists them.
	Earlier map[string][]string
	// IgnoreStamps leaves stamped rules out, for a caller that will write them anew.
	IgnoreStamps bool
	// Warn, unless it is nil, is told when the sources may lack the provider's rules.
	Warn func(message string)
}

// Project is a provider's kinds with their plans.
type Project struct {
	// Kinds are sorted by the names of their CRDs.
	Kinds []*Kind
}

// Kind is one CRD.
type Kind struct {
	// Plan is nil if the kind has only one version.
	Plan *conversion.Plan
	// Changes are those between neighbouring versions.
	Changes []Change
	// Rules are the kind's rules as a CRD's annotation holds them, or "" if it has none.
	Rules string
	// Typed says that the config asks for typed functions.
	Typed bool
	// Incomplete says which management policies the plan cannot translate, or is nil.
	// They would only observe, so no webhook should serve such a plan.
	Incomplete error

	crd *crd.CRD
	// outcomes has an entry for each rule that names the kind: nil if it applied, or why it did not.
	outcomes map[*config.Rule]error
}

// Name returns Kind.group.
func (k *Kind) Name() string { return k.crd.KindName() }

// CRDName returns plural.group.
func (k *Kind) CRDName() string { return k.crd.Name }

// Versions returns the kind's versions, from the oldest to the newest.
func (k *Kind) Versions() []string { return slices.Clone(k.crd.Versions) }

// Source returns where the CRD is.
func (k *Kind) Source() (file string, line int) { return k.crd.File, k.crd.Line }

// Annotation returns one of the CRD's annotations, without decoding its schemas.
func (k *Kind) Annotation(key string) string {
	return k.crd.Value().Get("metadata").Get("annotations").Get(key).Text()
}

// Definition returns the CRD, which the caller must not change.
func (k *Kind) Definition() (*apiextensionsv1.CustomResourceDefinition, error) {
	return k.crd.Definition()
}

// Load reads a project and plans its conversions. It reports every mistake
// that it finds, each with its file and line.
func Load(sources Sources) (*Project, error) { return loadProject(sources, crd.Load) }

func loadProject(sources Sources, load loader) (*Project, error) {
	catalog, err := read(sources, load)
	if err != nil {
		return nil, err
	}
	kinds, err := catalog.plan(func(*crd.CRD) bool { return true })
	if err != nil {
		return nil, err
	}
	return &Project{Kinds: kinds}, nil
}

// Kind returns the kind of that name, Kind.group, or nil.
func (p *Project) Kind(name string) *Kind {
	return xslices.Find(p.Kinds, func(k *Kind) bool { return k.Name() == name })
}

// Planned returns the kinds that have a plan.
func (p *Project) Planned() []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool { return k.Plan == nil })
}

// Converter returns a converter for the kinds that have a plan.
func (p *Project) Converter() *conversion.Converter {
	return conversion.New(xslices.Map(p.Planned(), func(k *Kind) *conversion.Plan { return k.Plan })...)
}

// Changes returns the changes between the versions of every kind.
func (p *Project) Changes() []Change {
	return xslices.FlatMap(p.Kinds, func(k *Kind) []Change { return k.Changes })
}
