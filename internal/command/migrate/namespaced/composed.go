package namespaced

import (
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

// The settings that a Composition may patch or compute.
var (
	DeletionPath = fieldpath.Of("spec", "deletionPolicy")
	ConfigPath   = fieldpath.Of("spec", "providerConfigRef")
	SecretPath   = fieldpath.Of("spec", connectionSecret)
	policiesPath = fieldpath.Of("spec", "managementPolicies")
)

// Pairs finds the namespaced kinds of composed resources. It is safe for concurrent use.
type Pairs struct {
	mutex sync.Mutex
	inv   *inventory
}

// NewPairs needs no live objects, since a Composition names none.
func NewPairs(options Options) *Pairs {
	return &Pairs{inv: &inventory{Options: options, kinds: newKinds(options.Catalog)}}
}

// Pair is the namespaced type of a cluster-scoped kind.
type Pair struct {
	resource.Type
	Schema *schema.Node
	// From is the cluster-scoped version that has its fields.
	From string

	pairs *Pairs
	kind  *kind
}

// Find takes Kind.group. It returns nil unless that is a cluster-scoped managed resource with a namespaced kind.
func (all *Pairs) Find(name string) (*Pair, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	k, err := all.inv.kinds.find(name)
	if k == nil || k.newKind == nil {
		return nil, err
	}
	return &Pair{
		Type:   resource.Type{Group: k.newKind.Group, Version: k.newVersion, Kind: k.ShortName},
		Schema: k.newKind.Schemas[k.newVersion], From: k.pairedVersion, pairs: all, kind: k,
	}, nil
}

// Counterpart takes a composed resource at the version From, and the paths whose values come from elsewhere.
// A deletionPolicy among those must arrive as [PoliciesByDeletion] has it.
func (p *Pair) Counterpart(base *jsontree.Node, open []fieldpath.Path) (*jsontree.Node, finding.List) {
	p.pairs.mutex.Lock()
	defer p.pairs.mutex.Unlock()
	m := &move{inventory: p.pairs.inv, old: &managed{Node: base, kind: p.kind, version: p.From}, incomplete: true}
	isOpen := func(setting fieldpath.Path) bool {
		return slices.ContainsFunc(open, func(path fieldpath.Path) bool { return path.StartsWith(setting) })
	}
	mayOrphan := isOpen(DeletionPath) || DeletionPath.In(base).Text() == string(policy.DeletionOrphan)
	if mayOrphan && isOpen(policiesPath) ||
		isOpen(DeletionPath) && !policycheck.Of(base).Equal(policy.Set{policy.All}) {
		m.find(finding.UnclearPolicy, policycheck.Path, "the namespaced kind has no deletionPolicy, and what that "+
			"means beside these policies depends on the composite; say it all in managementPolicies")
	}
	next := base.Clone()
	next.Set("apiVersion", jsontree.NewString(p.Group+"/"+p.Version))
	next.Block("metadata").Set("namespace", jsontree.NewString(m.Namespace))
	if spec := next.Get("spec"); spec != nil || isOpen(ConfigPath) {
		spec = next.Block("spec")
		if spec.Get("providerConfigRef") == nil && isOpen(ConfigPath) { // the patch gives no kind
			spec.Block("providerConfigRef").Set("name", jsontree.NewString(defaultProviderConfig))
		}
		m.adaptSpec(base, spec)
	}
	return next, slices.Concat(m.Findings, m.Warnings)
}

// PoliciesByDeletion has the managementPolicies that mean what each deletionPolicy does beside the default ones.
func PoliciesByDeletion() *jsontree.Node {
	all := jsontree.NewObject()
	for _, deletion := range []policy.Deletion{policy.DeletionDelete, policy.DeletionOrphan} {
		set, _ := policy.Set{policy.All}.Namespaced(deletion)
		all.Set(string(deletion), jsontree.NewStrings(set))
	}
	return all
}
