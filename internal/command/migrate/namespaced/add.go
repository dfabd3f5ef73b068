package namespaced

import (
	"cmp"
	"slices"
	"time"

	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/policy"
)

const (
	createPrefix     = "crossplane.io/external-create-"
	pausedKey        = "crossplane.io/paused"
	connectionSecret = "writeConnectionSecretToRef"
)

var externalNamePath = fieldpath.Join("metadata.annotations", record.ExternalNameKey)

func onlyObserves(object *jsontree.Node) bool {
	return policycheck.Of(object).Equal(policy.Set{policy.Observe})
}

func (m *move) addNew() {
	// The API server would prune the older field from a version that lacks it.
	pruned := m.old.Get("spec").Get("managementPolicy") != nil &&
		m.old.schema().Field("spec").Field("managementPolicy") == nil
	if m.givenNew != nil && onlyObserves(m.old.Node) && !pruned {
		m.matchExternalName(m.givenNew, m.named())
		return
	}
	m.checkState(m.old, "this object")
	m.checkState(m.live, "the live object")
	m.reportMissingLive()
	source := m.named()
	switch {
	case m.refused():
	case externalName(source) == "":
		m.find(finding.NoExternalName, externalNamePath, "without the external name the counterpart would create a "+
			"second cloud resource; give the live object with --objects, or write the annotation")
	case m.givenNew != nil:
		m.matchExternalName(m.givenNew, source)
		m.matchSettings(source)
	case m.liveNew != nil:
		m.find(finding.NameTaken, "metadata.name", "the cluster already has %s, and these files do not; "+
			"name its file too, or choose another namespace", m.liveNew)
	default:
		m.makeNew(source)
	}
	if !m.refused() {
		m.makeObserveOnly()
	}
}

// checkState refuses an object that someone else drives, or that is not at rest.
func (m *move) checkState(r *managed, subject string) {
	switch {
	case r == nil:
	case metadata(r.Node, "ownerReferences").Len() > 0,
		metadata(r.Node, "labels").Get("crossplane.io/composite") != nil:
		m.find(finding.HasOwner, "metadata.ownerReferences", "%s has an owner, "+
			"which would undo the change or make it again; migrate the owner and its Composition instead", subject)
	case metadata(r.Node, "deletionTimestamp") != nil:
		m.find(finding.ObjectBusy, "metadata.deletionTimestamp",
			"%s is being deleted, and a counterpart would create the cloud resource again; "+
				"remove the document", subject)
	case annotation(r.Node, pausedKey) == "true":
		m.find(finding.ObjectBusy, fieldpath.Join("metadata.annotations", pausedKey),
			"%s is paused, so it can neither hand over nor be deleted; resume it first", subject)
	case len(policycheck.Of(r.Node)) == 0:
		m.find(finding.ObjectBusy, policycheck.Path,
			"%s is paused by its empty policies, so it can neither hand over nor be deleted; resume it first", subject)
	case isCreateIncomplete(r.Node):
		m.find(finding.ObjectBusy, externalNamePath, "%s has begun a create whose result is not recorded, "+
			"so its external name may be wrong; let it finish first", subject)
	}
}

func isCreateIncomplete(object *jsontree.Node) bool {
	when := func(event string) time.Time {
		parsed, _ := time.Parse(time.RFC3339, annotation(object, createPrefix+event))
		return parsed
	}
	return when("pending").After(when("succeeded")) && when("pending").After(when("failed"))
}

// named returns a copy of the old object that has the live one's external name. Versions
// may spell that differently, so the two meet at the manifest's.
func (m *move) named() *jsontree.Node {
	source := m.old.Clone()
	source.Set("status", nil)
	ours, theirs := externalName(source), externalName(m.at(m.live, m.old.version))
	if ours != "" && theirs != "" && ours != theirs {
		m.find(finding.ExternalNameDiffers, externalNamePath, "this is %q, and the live object has %q; "+
			"write the name of the cloud resource that you mean in both", ours, theirs)
	}
	if name := cmp.Or(ours, theirs); name != "" {
		annotate(source, record.ExternalNameKey, name)
	}
	return source
}

// matchExternalName requires that a new object which exists stands for the source's cloud resource.
func (m *move) matchExternalName(next *managed, source *jsontree.Node) {
	ours, theirs := externalName(m.paired(m.old.with(source))), externalName(m.paired(next))
	switch {
	case m.refused():
	case theirs == "":
		m.find(finding.NoExternalName, externalNamePath,
			"its counterpart %s has no external name, and would create a second cloud resource; "+
				"give it this object's", next)
	case ours != "" && ours != theirs:
		m.find(finding.ExternalNameDiffers, externalNamePath, "this is %q, and %s has %q, "+
			"so that is another cloud resource; correct or rename it, or choose another namespace", ours, next, theirs)
	}
}

// checkDuplicates refuses a new object for a cloud resource that has moved already, to
// another namespace or name. Equal external names alone prove nothing: regions reuse them.
func (m *move) checkDuplicates() {
	same := key{kind: m.old.kind.newKind, externalName: externalName(m.New)}
	for _, other := range slices.Concat(m.files[same], m.cluster[same]) {
		independent := onlyObserves(other.Node) || onlyObserves(m.New) && other.name != m.old.name
		if !independent && configName(other.Node) == configName(m.New) &&
			contradictions("", forProvider(m.New), forProvider(other.Node)) == nil {
			m.find(finding.NameTaken, externalNamePath, "%s already manages this cloud resource; "+
				"move to its namespace and name, or make one of the two observe-only and remove it", other)
			return
		}
	}
}

// makeObserveOnly makes the old object observe-only, and leaves the connection secret to the new object.
func (m *move) makeObserveOnly() {
	old := m.old.Clone()
	spec, fields := old.Block("spec"), m.old.schema().Field("spec")
	single, observeOnly := fields.Field("managementPolicy"), jsontree.NewString(string(policy.ObserveOnly))
	switch {
	case fields.Field("managementPolicies") != nil:
		spec.Set("managementPolicy", nil)
		if !onlyObserves(old) {
			spec.Set("managementPolicies", jsontree.NewStrings(policy.Set{policy.Observe}))
		}
	case single != nil && !allows(single, observeOnly):
		m.find(finding.NoObserveOnly, "spec.managementPolicy", "%s has no value ObserveOnly; "+
			"migrate the object to a version that has managementPolicies first", m.old.version)
	case single != nil:
		spec.Set("managementPolicies", nil)
		spec.Set("managementPolicy", observeOnly)
	default:
		m.find(finding.NoObserveOnly, "apiVersion", "%s has no management policies, "+
			"so the object cannot be made observe-only; migrate it to a version that has them first", m.old.version)
	}
	next := m.New
	if next == nil {
		next = m.givenNew.Node
	}
	ours, theirs := spec.Get(connectionSecret), next.Get("spec").Get(connectionSecret)
	name := ours.Get("name")
	if name != nil && jsontree.Equal(name, theirs.Get("name")) && ours.Get("namespace").Text() == m.Namespace {
		spec.Set(connectionSecret, nil)
		m.warn(finding.SecretOwned, "spec."+connectionSecret, "the counterpart cannot sync while the old object owns "+
			"this Secret; after applying, %s", releaseAdvice(m.Namespace+"/"+name.Text()))
	}
	if !jsontree.Equal(old, m.old.Node) {
		m.Old = old
		m.validateOld()
	}
}

func releaseAdvice(secret string) string {
	return "remove metadata.ownerReferences from the Secret " + secret
}
