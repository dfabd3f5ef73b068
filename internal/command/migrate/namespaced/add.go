package namespaced

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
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

var externalNamePath = fieldpath.Join("metadata.annotations", externalNameKey)

func onlyObserves(object *jsontree.Node) bool {
	return policycheck.Of(object).Equal(policy.Set{policy.Observe})
}

func (m *move) addTwin() {
	// The API server would prune the older field from a version that lacks it.
	pruned := m.old.Get("spec").Get("managementPolicy") != nil && m.old.schema().Field("spec").Field("managementPolicy") == nil
	if m.givenTwin != nil && onlyObserves(m.old.Node) && !pruned {
		m.matchTwin(m.givenTwin, m.named())
		return
	}
	m.checkState(m.old, "this object")
	m.checkState(m.live, "the live object")
	m.missLive()
	source := m.named()
	switch {
	case m.refused():
	case externalName(source) == "":
		m.find(finding.NoExternalName, externalNamePath, "without the external name the twin would create a second "+
			"cloud resource; give the live object with --objects, or write the annotation")
	case m.givenTwin != nil:
		m.matchTwin(m.givenTwin, source)
		m.matchSettings(source)
	case m.liveTwin != nil:
		m.find(finding.NameTaken, "metadata.name", "the cluster already has %s, and these files do not; "+
			"name its file too, or choose another namespace", m.liveTwin)
	default:
		m.makeTwin(source)
	}
	if !m.refused() {
		m.stepBack()
	}
}

// checkState refuses an object that someone else drives, or that is not at rest.
func (m *move) checkState(r *resource, subject string) {
	switch {
	case r == nil:
	case metadata(r.Node, "ownerReferences").Len() > 0 || metadata(r.Node, "labels").Get("crossplane.io/composite") != nil:
		m.find(finding.HasOwner, "metadata.ownerReferences", "%s has an owner, "+
			"which would undo the change or make it again; migrate the owner and its Composition instead", subject)
	case metadata(r.Node, "deletionTimestamp") != nil:
		m.find(finding.ObjectBusy, "metadata.deletionTimestamp",
			"%s is being deleted, and a twin would create the cloud resource again; remove the document", subject)
	case annotation(r.Node, pausedKey) == "true":
		m.find(finding.ObjectBusy, fieldpath.Join("metadata.annotations", pausedKey),
			"%s is paused, so it can neither hand over nor be deleted; resume it first", subject)
	case len(policycheck.Of(r.Node)) == 0:
		m.find(finding.ObjectBusy, policycheck.Path,
			"%s is paused by its empty policies, so it can neither hand over nor be deleted; resume it first", subject)
	case creationIsOpen(r.Node):
		m.find(finding.ObjectBusy, externalNamePath, "%s has begun a create whose result is not recorded, "+
			"so its external name may be wrong; let it finish first", subject)
	}
}

func creationIsOpen(object *jsontree.Node) bool {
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
		block(block(source, "metadata"), "annotations").Set(externalNameKey, jsontree.NewString(name))
	}
	return source
}

// matchTwin requires that a twin which exists stands for the source's cloud resource.
func (m *move) matchTwin(twin *resource, source *jsontree.Node) {
	k := m.old.kind
	ours := externalName(m.at(&resource{source, k, m.old.version, "", m.old.name}, k.pairedVersion))
	switch theirs := externalName(m.at(twin, k.twinVersion)); {
	case m.refused():
	case theirs == "":
		m.find(finding.NoExternalName, externalNamePath,
			"its twin %s has no external name, and would create a second cloud resource; give it this object's", twin)
	case ours != "" && ours != theirs:
		m.find(finding.ExternalNameDiffers, externalNamePath, "this is %q, and %s has %q, "+
			"so that is another cloud resource; correct or rename it, or choose another namespace", ours, twin, theirs)
	}
}

// checkRivals refuses a twin for a cloud resource that has moved already, to
// another namespace or name. Equal external names alone prove nothing: regions reuse them.
func (m *move) checkRivals() {
	w, same := m.world, key{kind: m.old.kind.twin, externalName: externalName(m.Twin)}
	for _, other := range slices.Concat(w.given[same], w.live[same]) {
		independent := onlyObserves(other.Node) || onlyObserves(m.Twin) && other.name != m.old.name
		if !independent && configName(other.Node) == configName(m.Twin) &&
			contradictions("", forProvider(m.Twin), forProvider(other.Node)) == nil {
			m.find(finding.NameTaken, externalNamePath, "%s already manages this cloud resource; "+
				"move to its namespace and name, or make one of the two observe-only and remove it", other)
			return
		}
	}
}

func lacksObserveOnly(single *schema.Node) bool {
	return single != nil && len(single.Props.Enum) > 0 && !slices.ContainsFunc(single.Props.Enum, func(value apiextensionsv1.JSON) bool {
		return string(value.Raw) == strconv.Quote(string(policy.ObserveOnly))
	})
}

// stepBack makes the old object observe-only, and leaves the connection secret to the twin.
func (m *move) stepBack() {
	old := m.old.Clone()
	spec, fields := block(old, "spec"), m.old.schema().Field("spec")
	switch {
	case fields.Field("managementPolicies") != nil:
		spec.Set("managementPolicy", nil)
		if !onlyObserves(old) {
			spec.Set("managementPolicies", listOf(policy.Set{policy.Observe}))
		}
	case lacksObserveOnly(fields.Field("managementPolicy")):
		m.find(finding.NoObserveOnly, "spec.managementPolicy", "%s has no value ObserveOnly; "+
			"migrate the object to a version that has managementPolicies first", m.old.version)
	case fields.Field("managementPolicy") != nil:
		spec.Set("managementPolicies", nil)
		spec.Set("managementPolicy", jsontree.NewString(string(policy.ObserveOnly)))
	default:
		m.find(finding.NoObserveOnly, "apiVersion", "%s has no management policies, "+
			"so the object cannot be made observe-only; migrate it to a version that has them first", m.old.version)
	}
	twin := m.Twin
	if twin == nil {
		twin = m.givenTwin.Node
	}
	secret := spec.Get(connectionSecret)
	if name := secret.Get("name"); name != nil && jsontree.Equal(name, twin.Get("spec").Get(connectionSecret).Get("name")) && secret.Get("namespace").Text() == m.world.Namespace {
		spec.Set(connectionSecret, nil)
		m.warn(finding.SecretOwned, "spec."+connectionSecret, "the twin cannot sync while the old object owns this "+
			"Secret; after applying, %s", releaseAdvice(m.world.Namespace+"/"+name.Text()))
	}
	if !jsontree.Equal(old, m.old.Node) {
		m.Old = old
	}
}

func releaseAdvice(secret string) string {
	return "remove metadata.ownerReferences from the Secret " + secret
}

func listOf(set policy.Set) *jsontree.Node {
	list := jsontree.NewArray()
	for _, action := range set {
		list.Push(jsontree.NewString(string(action)))
	}
	return list
}
