package namespaced

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

const (
	clusterProviderConfig = "ClusterProviderConfig"
	defaultProviderConfig = "default"
)

func (m *move) makeNew(source *jsontree.Node) {
	k, live := m.old.kind, m.paired(m.live)
	m.adoptLiveSettings(source.Block("spec"), live.Get("spec"))
	source = m.keepDefaults(source)
	next, lost, err := k.convert(source, k.pairedVersion)
	if err != nil {
		m.find(finding.NotConvertible, "apiVersion",
			"the namespaced kind has the fields of %s, and this does not convert to it: %s", k.pairedVersion, err)
		return
	}
	for _, loss := range lost {
		m.reportLoss(loss)
	}
	m.checkPlaceholders(source)
	m.compareWithLive(source, next, live)
	m.keepIdentity(source, next, live)

	next.Set("apiVersion", jsontree.NewString(k.newKind.Group+"/"+k.newVersion))
	next.Set("metadata", m.newMetadata(next))
	spec := next.Block("spec")
	if policycheck.HasValue(source.Get("spec").Get("initProvider")) && !policycheck.HasValue(spec.Get("initProvider")) {
		spec.Set("initProvider", nil)
	}
	m.adaptSpec(source, spec)
	if !m.refused() {
		m.validateNew(source, next)
	}
	if !m.refused() {
		m.New = next
		m.checkDuplicates()
	}
}

// adaptSpec spells the settings as the namespaced kind does.
func (m *move) adaptSpec(source, spec *jsontree.Node) {
	m.setPolicies(source, spec)
	if config := spec.Get("providerConfigRef"); config.Kind() == jsontree.Object {
		// The policy of this reference has never had an effect.
		config.Set("policy", nil)
		config.Set("kind", jsontree.NewString(clusterProviderConfig))
	}
	k := m.old.kind
	m.prune("spec", "spec", spec, k.newKind.Schemas[k.newVersion].Field("spec"))
}

// adoptLiveSettings covers what an overlay, a webhook or a hand has set on the old
// object only. The new object would not get it, and might delete, or act in another account.
func (m *move) adoptLiveSettings(spec, live *jsontree.Node) {
	defaults := []string{`["*"]`, `"Delete"`, `"default"`}
	for i, name := range []string{"managementPolicies", "deletionPolicy", "providerConfigRef"} {
		ours, theirs := spec.Get(name), live.Get(name)
		if single := spec.Get("managementPolicy"); single != nil && name == "managementPolicies" {
			set, _ := policy.Single(single.Text()).Set()
			ours = jsontree.NewStrings(set)
		}
		nameOrValue := func(value *jsontree.Node) *jsontree.Node { return cmp.Or(value.Get("name"), value) }
		switch {
		case theirs == nil:
		case ours == nil && nameOrValue(theirs).Canonical() != defaults[i]:
			spec.Set(name, theirs.Clone())
			m.warn(finding.CopiedFromLive, "spec."+name,
				"the counterpart follows the live object, which has %s", theirs.Canonical())
		case ours != nil && !slices.Equal(scalars(nameOrValue(ours)), scalars(nameOrValue(theirs))):
			m.find(finding.DiffersFromLive, "spec."+name,
				"the live object has %s; make the two agree first", theirs.Canonical())
		}
	}
}

// compareWithLive finds the parameters that would make the new object change the cloud resource, or miss it.
func (m *move) compareWithLive(source, converted, live *jsontree.Node) {
	const path = "spec.forProvider"
	differing := contradictions(path, forProvider(converted), forProvider(live))
	for _, path := range differing {
		m.find(finding.DiffersFromLive, path, "the live object has another value; make the two agree first, "+
			"or the counterpart could change the cloud resource, or create a second one")
	}
	if source.Get("spec").Get("initProvider") == nil {
		return
	}
	k := m.old.kind
	before, err := observed.Unmoved(source, func(object *jsontree.Node) (*jsontree.Node, error) {
		paired, _, err := k.convert(object, k.pairedVersion)
		return paired, err
	})
	if err != nil {
		m.find(finding.NotConvertible, "spec.initProvider", "without this the object does not convert: %s", err)
		return
	}
	change := observed.Change{
		Schema: k.Schemas[k.pairedVersion], Before: before, After: observed.SpecOf(converted),
		// The new object is a new object, so the live spec only says what references resolve to.
		Live: observed.Spec{InitProvider: observed.SpecOf(live).Merged()}, AtProvider: observed.AtProvider.In(live),
	}
	for _, d := range change.Differences() {
		switch origin := observed.In(observed.InitProvider, d.Field).String(); {
		case change.AtProvider == nil:
			m.warn(finding.LiveUnchecked, origin, "the counterpart has this in forProvider, which enforces it; "+
				"whether the cloud resource has this value is unchecked without the live object")
		case !slices.Contains(differing, d.Path.String()):
			m.find(finding.ForDifference(d), origin,
				"%s; the counterpart %s change the cloud resource; %s", d.Problem(), d.Modal(), d.Remedy())
		}
	}
}

// oldAnnotations are prefixes of those that record the old object's own history.
var oldAnnotations = []string{
	record.UpjetKey, createPrefix,
	"kubectl.kubernetes.io/last-applied-configuration", "argocd.argoproj.io/tracking-id",
}

func isHistory(key string) bool {
	return strings.HasPrefix(key, "convgen.dev/") && key != immutability.AnnotationKey && key != importedIDKey ||
		slices.ContainsFunc(oldAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func (m *move) newMetadata(converted *jsontree.Node) *jsontree.Node {
	kept := jsontree.NewObject()
	for name, value := range converted.Get("metadata").Members() {
		if name == "name" || name == "labels" || name == "annotations" {
			kept.Set(name, value)
		}
		if name == "name" {
			kept.Set("namespace", jsontree.NewString(m.Namespace))
		}
	}
	for key := range kept.Get("annotations").Members() {
		if isHistory(key) {
			kept.Get("annotations").Set(key, nil)
		}
	}
	return kept
}

func (m *move) setPolicies(source, spec *jsontree.Node) {
	settings := source.Get("spec")
	set, single := policycheck.Of(source), settings.Get("managementPolicy")
	deletion := policy.DeletionDelete
	if stated := settings.Get("deletionPolicy"); stated != nil {
		deletion = policy.Deletion(stated.Text())
	}
	spec.Set("managementPolicy", nil)
	spec.Set("deletionPolicy", nil)
	_, known := policy.Single(single.Text()).Set()
	switch merged, ok := set.Namespaced(deletion); {
	case single != nil && (!known || settings.Get("managementPolicies") != nil):
		m.find(finding.UnclearPolicy, "spec.managementPolicy",
			"what this allows is in doubt; write managementPolicies alone")
	case deletion != policy.DeletionDelete && deletion != policy.DeletionOrphan:
		m.find(finding.UnclearPolicy, "spec.deletionPolicy", "this must be Delete or Orphan")
	case set.Support() == policy.Unsupported:
		m.find(finding.UnsupportedPolicies, policycheck.Path, "%s", policycheck.Unsupported(source))
	case !ok:
		m.find(finding.UnclearPolicy, policycheck.Path, "the namespaced kind has no deletionPolicy, "+
			"and no policies say both Replace and Orphan; remove one of the two")
	case spec.Get("managementPolicies") != nil || !merged.Equal(policy.Set{policy.All}):
		spec.Set("managementPolicies", jsontree.NewStrings(merged))
	}
	if deletion == policy.DeletionOrphan && set.Deletes(deletion) {
		m.warn(finding.OrphanIgnored, "spec.deletionPolicy", "Orphan has no effect, since managementPolicies names "+
			"Delete, so the counterpart deletes too; remove Delete from the counterpart to keep the cloud resource")
	}
}

// remindOfProviderConfig warns once for each config that the run has not seen.
func (m *move) remindOfProviderConfig() {
	name, group := configName(m.New), m.old.kind.newKind.Group
	for _, candidate := range m.kinds.groups[clusterProviderConfig] {
		if strings.HasSuffix("."+group, "."+candidate) {
			group = candidate
		}
	}
	if config := (providerConfig{group, name}); !m.configs[config] {
		m.configs[config] = true
		m.warn(finding.ProviderConfigNeeded, "spec.providerConfigRef", "counterparts use the ClusterProviderConfig "+
			"%q; before applying, create it for the same account as the ProviderConfig of that name", name)
	}
}
