package upgrade

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

type object = unstructured.Unstructured

const (
	pausedKey = "crossplane.io/paused"
	// runtimeManagers apply for the provider, as when it resolves a reference. They have no manifest.
	runtimeManagers = "managed.crossplane.io/"
	// composedManagers go on with a hash of the composite's name.
	composedManagers = "apiextensions.crossplane.io/composed"
)

func (r *run) each(ctx context.Context, resource schema.GroupVersionResource, visit func(*object) error) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return r.client.Resource(resource).List(ctx, options)
	})
	pages.PageBufferSize = 0
	return pages.EachListItem(ctx, metav1.ListOptions{Limit: r.PageSize}, func(o runtime.Object) error {
		return visit(o.(*object))
	})
}

// eachOf reads the storage version if it can, which is the least likely to need the webhook.
func (r *run) eachOf(ctx context.Context, k *kind, visit func(*object) error) error {
	version := k.now.storage
	if !k.now.serves(version) && len(k.now.served) > 0 {
		version = k.now.served[0]
	}
	return r.each(ctx, k.resource.WithVersion(version), visit)
}

// checkObject finds what storage cannot know to be wrong, since that depends on the step of the upgrade.
func (s *standing) checkObject(k *kind, o *object) {
	k.objects++
	name := path.Join(o.GetNamespace(), o.GetName())
	for _, a := range appliersOf(o) {
		if k.isOutdated(a.version, s.isInstalled) {
			s.add(finding.OldManifest.At(k.in(name, ""), a.manager+" last applied it as "+a.version,
				"move its "+a.source+" to "+cmp.Or(k.target(), "a version that the package serves")+", and apply that"))
		}
	}
	for _, entry := range o.GetManagedFields() {
		if _, version := apiversion.Split(entry.APIVersion); !k.now.has(version) && !k.next.has(version) {
			f := finding.RetiredManager.At(k.in(name, "metadata.managedFields"),
				"an entry at "+version+", which was removed too early, blocks server-side apply",
				"run "+s.Shell.retire(k, version)+" --crds with a release that had it")
			if !s.isInstalled { // the package makes it no worse
				f = f.AsWarning()
			}
			s.add(f)
		}
	}
	if k.losesNewest() && mayBeWritten(o) {
		s.add(finding.NotPaused.At(k.in(name, ""),
			"the provider writes through "+k.now.newest()+", which the package lacks",
			"annotate it with "+pausedKey+"=true, and wait until Synced has the reason ReconcilePaused"))
	}
}

// applier is a manager that has a manifest.
type applier struct{ manager, source, version string }

// appliersOf goes by what the next apply replaces. The entry of an update stays after its manager has moved on.
func appliersOf(o *object) (all []applier) {
	for _, entry := range o.GetManagedFields() {
		if entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" &&
			!strings.HasPrefix(entry.Manager, runtimeManagers) {
			_, version := apiversion.Split(entry.APIVersion)
			a := applier{entry.Manager, "manifest", version}
			if strings.HasPrefix(entry.Manager, composedManagers) {
				a = applier{"its composite", "Composition", version}
			}
			all = append(all, a)
		}
	}
	var last metav1.TypeMeta
	text := o.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	// The annotation may have been copied from another object.
	if json.Unmarshal([]byte(text), &last) == nil &&
		last.GroupVersionKind().GroupKind() == o.GroupVersionKind().GroupKind() {
		all = append(all, applier{"a client-side apply", "manifest", last.GroupVersionKind().Version})
	}
	return all
}

// mayBeWritten is true of a managed resource until the provider has made its last write before a pause.
func mayBeWritten(o *object) bool {
	if _, isManaged, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "forProvider"); !isManaged {
		return false
	}
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	reasons := xslices.Map(conditions, func(condition any) string {
		fields, _ := condition.(map[string]any)
		return fmt.Sprint(fields["type"], " ", fields["reason"])
	})
	return o.GetAnnotations()[pausedKey] != "true" || !slices.Contains(reasons, "Synced ReconcilePaused")
}
