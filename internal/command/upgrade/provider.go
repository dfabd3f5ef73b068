package upgrade

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

const (
	packageGroup = "pkg.crossplane.io"
	// parentLabel has the name of a revision's Provider.
	parentLabel = packageGroup + "/package"
)

// packageObject has what is needed of a Provider or a ProviderRevision.
type packageObject struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Package      string `json:"package"`
		Image        string `json:"image"`
		DesiredState string `json:"desiredState"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		ObjectRefs []struct {
			Name string `json:"name"`
		} `json:"objectRefs"`
	} `json:"status"`
}

func (o *packageObject) isActive() bool { return o.Spec.DesiredState == "Active" }

// objects returns the names of what a revision has installed.
func (o *packageObject) objects() map[string]bool {
	names := map[string]bool{}
	for _, reference := range o.Status.ObjectRefs {
		names[reference.Name] = true
	}
	return names
}

// provider is a Provider with its active revision, which is nil if it has none.
type provider struct{ own, active *packageObject }

// running returns the package of the active revision, or "".
func (p *provider) running() string {
	if p == nil || p.active == nil {
		return ""
	}
	return p.active.Spec.Image
}

// isHealthy also asks the revision, since the Provider shows the one before until Crossplane has looked again.
func (p *provider) isHealthy() bool {
	isOff := func(c metav1.Condition) bool {
		return strings.HasSuffix(c.Type, "Healthy") && c.Status != metav1.ConditionTrue
	}
	return meta.IsStatusConditionTrue(p.own.Status.Conditions, "Healthy") && p.active != nil &&
		len(p.active.Status.ObjectRefs) > 0 && !slices.ContainsFunc(p.active.Status.Conditions, isOff)
}

func (r *run) listPackages(ctx context.Context, resource string) (all []*packageObject, _ error) {
	listed := schema.GroupVersionResource{Group: packageGroup, Version: "v1", Resource: resource}
	err := r.each(ctx, listed, func(o *object) error {
		all = append(all, new(packageObject))
		return runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, all[len(all)-1])
	})
	if err != nil && !apierrors.IsNotFound(err) { // CRDs can be installed without Crossplane
		return nil, fmt.Errorf("list %s, to find the provider that has the kinds: %w", listed.GroupResource(), err)
	}
	return all, nil
}

func (s *standing) findProvider(ctx context.Context) error {
	revisions, err := s.listPackages(ctx, "providerrevisions")
	if err != nil || len(revisions) == 0 {
		return err
	}
	providers, err := s.listPackages(ctx, "providers")
	if err != nil {
		return err
	}
	owners := xslices.Filter(revisions, func(o *packageObject) bool {
		objects := o.objects()
		return s.some(func(k *kind) bool { return objects[k.crdName()] })
	})
	// During an install, only the inactive revision lists them.
	if active := xslices.Filter(owners, (*packageObject).isActive); len(active) > 0 {
		owners = active
	}
	names := xslices.SortedSet(xslices.Map(owners, func(o *packageObject) string { return o.Labels[parentLabel] }))
	if len(names) > 1 && s.IsReference { // a folder may have the CRDs of a whole family
		s.add(finding.ForeignPackage.At(finding.Place{Subject: s.Package},
			"its kinds belong to several Providers: "+plural.Some(names, mostAlike, "Provider"),
			"name the next release of one of them"))
	}
	if len(names) != 1 {
		return nil
	}
	if own := xslices.Find(providers, func(o *packageObject) bool { return o.Name == names[0] }); own != nil {
		s.provider = &provider{own, xslices.Find(revisions, func(o *packageObject) bool {
			return o.isActive() && o.Labels[parentLabel] == own.Name
		})}
	}
	return nil
}

// hasPackage goes by the CRDs where no reference tells.
func (s *standing) hasPackage() bool {
	if s.provider != nil && s.IsReference {
		return s.provider.running() == s.Package && !s.some(func(k *kind) bool { return !k.hasSameVersions() })
	}
	hasAll := s.added == 0
	if s.provider.running() != "" { // a kind that is not activated has no CRD
		objects := s.provider.active.objects()
		hasAll = !slices.ContainsFunc(s.release, func(c *crd.CRD) bool { return !objects[c.Name] })
	}
	return hasAll && !s.some(func(k *kind) bool { return !k.isSame })
}

// goesBack asks the tags first, since a later release may take one kind's version back.
func (s *standing) goesBack() bool {
	running, now := nameAndVersion(s.provider.running())
	name, next := nameAndVersion(s.Package)
	if s.IsReference && name == running && now != "" && next != "" && now != next {
		return semver.Compare(next, now) < 0
	}
	return s.some((*kind).goesBack)
}

// nameAndVersion returns the last part of a repository, which a mirror keeps, and the tag if that is a release's.
func nameAndVersion(reference string) (name, version string) {
	tagged, _, _ := strings.Cut(reference, "@")
	name, tag, _ := strings.Cut(path.Base(tagged), ":")
	if version = "v" + strings.TrimPrefix(tag, "v"); semver.Canonical(version) != version ||
		semver.Prerelease(version) != "" {
		version = ""
	}
	return name, version
}

// checkProvider finds an install that is under way. One that is merely unhealthy may need the package to recover.
func (s *standing) checkProvider() {
	if s.provider == nil {
		return
	}
	wanted := s.provider.own.Spec.Package
	place := finding.Place{Kind: "Provider." + packageGroup, Name: s.provider.own.Name}
	place.Subject = "Provider " + place.Name
	now, _ := nameAndVersion(wanted)
	if next, _ := nameAndVersion(s.Package); s.IsReference && next != now {
		s.add(finding.ForeignPackage.At(place, fmt.Sprintf("it has %s, and the package is named %s", now, next),
			"see that the one is meant to replace the other").AsWarning())
	}
	isWanted := wanted == s.Package || !s.IsReference && s.isInstalled
	refused := xslices.Find(s.kinds, func(k *kind) bool {
		return slices.ContainsFunc(k.stored, func(v string) bool { return !k.next.has(v) })
	})
	switch {
	case isWanted && refused != nil:
		s.add(finding.StoredVersionMissing.At(place,
			"it was given the package too early: that lacks a stored version of "+refused.name+
				", so the API server refuses the CRD", "set spec.package back to the release before, and run again"))
	case isWanted && !s.isInstalled && wanted == s.provider.running() && s.provider.isHealthy():
		s.add(finding.InstallPending.At(place, "Crossplane has not finished installing "+wanted+", or the tag has moved",
			"wait; if it stays so, name the release by its version or digest"))
	case isWanted && (!s.isInstalled || !s.provider.isHealthy()), !isWanted && wanted != s.provider.running():
		s.add(finding.InstallPending.At(place, "Crossplane has not finished installing "+wanted,
			"wait; if it stays so, read the conditions of the Provider and its revision, or set spec.package back"))
	}
}
