package upgrade

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// versions are what one release has of a kind.
type versions struct {
	// Both go from the oldest to the newest.
	all, served []string
	storage     string
}

func versionsOf(c *crd.CRD, d *apiextensionsv1.CustomResourceDefinition) versions {
	isServed := func(version string) bool { return apihelpers.HasServedCRDVersion(d, version) }
	return versions{c.Versions, xslices.Filter(c.Versions, isServed), crd.StorageVersion(d)}
}

func (v versions) has(version string) bool { return slices.Contains(v.all, version) }

func (v versions) serves(version string) bool { return slices.Contains(v.served, version) }

func (v versions) newest() string { return v.all[len(v.all)-1] }

// precedes is false for a version that the release lacks.
func (v versions) precedes(a, b string) bool {
	return v.has(a) && slices.Index(v.all, a) < slices.Index(v.all, b)
}

// kind is one that both the cluster and the package have.
type kind struct {
	// name is Kind.group.
	name      string
	resource  schema.GroupResource
	now, next versions
	stored    []string
	// isSame says that the package changes nothing of it.
	isSame bool
	// hasWebhook is of the cluster, and getsWebhook of the package.
	hasWebhook, getsWebhook bool
	// changed is when its CRD's spec was last written, or zero if the CRD does not tell.
	changed time.Time

	objects int
	hasHook bool
	// pending has, by version, the findings that retiring it mends. The blockers need a person.
	pending  map[string]finding.List
	blockers finding.List
	// retired are the versions that this run has retired.
	retired []string
}

func newKind(now, next *crd.CRD) (*kind, error) {
	old, err := now.Definition()
	if err != nil {
		return nil, err
	}
	release, err := next.Definition()
	if err != nil {
		return nil, err
	}
	k := &kind{
		name: now.KindName(), resource: schema.GroupResource{Group: now.Group, Resource: old.Spec.Names.Plural},
		now: versionsOf(now, old), next: versionsOf(next, release),
		hasWebhook: crd.UsesWebhook(old), getsWebhook: crd.UsesWebhook(release),
		stored: old.Status.StoredVersions, pending: map[string]finding.List{},
	}
	differs := func(name string) bool {
		a, b := crd.Version(old, name), crd.Version(release, name)
		return !isSameSchema(a.Schema, b.Schema) || !reflect.DeepEqual(a.Subresources, b.Subresources)
	}
	k.isSame = k.hasSameVersions() && now.Name == next.Name && old.Spec.Scope == release.Spec.Scope &&
		k.hasWebhook == k.getsWebhook && maps.Equal(now.Stamps, next.Stamps) &&
		!slices.ContainsFunc(k.now.all, differs)
	for _, entry := range old.ManagedFields {
		if entry.Subresource == "" && entry.Time != nil && entry.Time.After(k.changed) {
			k.changed = entry.Time.Time
		}
	}
	return k, nil
}

// isSameSchema also compares them as JSON, since a default keeps the white space of its file.
func isSameSchema(a, b *apiextensionsv1.CustomResourceValidation) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

func (k *kind) crdName() string { return k.resource.String() }

func (k *kind) at(path string) finding.Place {
	return finding.Place{Kind: k.name, Subject: k.crdName(), Path: path}
}

func (k *kind) in(object, path string) finding.Place {
	return finding.Place{Kind: k.name, Name: object, Subject: k.crdName() + " " + object, Path: path}
}

func (k *kind) hasSameVersions() bool { return reflect.DeepEqual(k.now, k.next) }

func (k *kind) losesVersion() bool {
	return slices.ContainsFunc(k.now.all, func(v string) bool { return !k.next.has(v) })
}

// losesNewest is true of a rollback that takes away the version through which the provider writes.
func (k *kind) losesNewest() bool {
	now, next := k.now.newest(), k.next.newest()
	return !k.next.has(now) && (k.now.has(next) || apiversion.ByAge(next, now) < 0)
}

func (k *kind) goesBack() bool {
	return k.losesNewest() || k.next.precedes(k.next.storage, k.now.storage) ||
		k.next.precedes(k.next.all[0], k.now.all[0])
}

// leaving returns the versions to retire. Once the package is installed those are all before the storage version:
// merely trimming status.storedVersions would let a later release remove one while managedFields name it.
func (k *kind) leaving(isInstalled bool) []string {
	if at := slices.Index(k.now.all, k.now.storage); isInstalled && k.hasWebhook && at > 0 {
		return k.now.all[:at]
	}
	return xslices.Filter(k.now.all, func(v string) bool {
		hides := !isInstalled && !k.next.serves(v) && slices.Contains(k.stored, v) && v != k.now.storage
		return !k.next.has(v) || hides
	})
}

// isOutdated reports whether manifests have to leave a version now.
func (k *kind) isOutdated(version string, isInstalled bool) bool {
	return k.now.serves(version) && (!k.next.serves(version) || isInstalled && version != k.target())
}

// target is the version for manifests: the newest that is served both now and with the package, or "".
func (k *kind) target() string {
	both := xslices.Filter(k.now.served, k.next.serves)
	if len(both) == 0 {
		return ""
	}
	return both[len(both)-1]
}

// movesBack is true if manifests have to go to an older version, which convgen migrate does not do.
func (k *kind) movesBack() bool {
	return k.target() != "" && k.target() != k.now.served[len(k.now.served)-1]
}

// risks warns of what the install makes harder, and no release between avoids.
func (k *kind) risks() (found finding.List) {
	now, next := k.now.storage, k.next.storage
	if next != now && !k.now.serves(next) {
		found = append(found, finding.RollbackBlocked.At(k.at("spec.versions"),
			"the package stores "+next+", which is not served now, so there is no way back",
			"if a release serves it and stores "+now+", install that first").AsWarning())
	}
	if next != now && k.next.has(now) && !k.next.serves(now) && k.objects > 0 {
		found = append(found, finding.NotValidated.At(k.at("spec.versions"),
			"the package does not serve "+now+", in which the objects are stored, and that may hold their migration up",
			"if a release serves it and stores "+next+", install that first").AsWarning())
	}
	return found
}

// toRetire returns the versions that something still names.
func (k *kind) toRetire() []string {
	return xslices.Filter(k.now.all, func(v string) bool { return len(k.pending[v]) > 0 })
}

// change says what the package does to the kind, or is "".
func (k *kind) change() string {
	var parts []string
	say := func(verb string, versions []string, is func(string) bool) {
		if found := xslices.Filter(versions, is); len(found) > 0 {
			parts = append(parts, verb+" "+strings.Join(found, " and "))
		}
	}
	say("serves", k.next.served, func(v string) bool { return !k.now.serves(v) })
	say("stores", k.next.all, func(v string) bool { return v == k.next.storage && v != k.now.storage })
	say("stops serving", k.now.served, func(v string) bool { return k.next.has(v) && !k.next.serves(v) })
	say("removes", k.now.all, func(v string) bool { return !k.next.has(v) })
	if parts == nil && !k.isSame {
		return "changes the definition"
	}
	return strings.Join(parts, ", ")
}
