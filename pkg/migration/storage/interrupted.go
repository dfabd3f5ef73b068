package storage

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/finding"
)

// interrupted finds an object, or a dependent, that a killed run left between its two writes. Nothing
// else may show that: status.storedVersions is trimmed already if an older version was retired first.
func interrupted(targets []target, resource resourceID, o *objectMeta) finding.List {
	isOurs := func(e metav1.ManagedFieldsEntry) bool { return e.Manager == fieldManager }
	if !slices.ContainsFunc(o.ManagedFields, isOurs) {
		return nil
	}
	name := resource.GroupResource().String()
	for _, t := range targets {
		isOwner := func(owner metav1.OwnerReference) bool {
			group, _ := apiversion.Split(owner.APIVersion)
			return group == t.installed.Spec.Group && owner.Kind == t.shortName()
		}
		if name == t.name || slices.ContainsFunc(o.OwnerReferences, isOwner) {
			return finding.List{t.heldBy(finding.RetiredManager.At(at(name, nameOf(o), "metadata.managedFields"),
				"a migration was interrupted before it gave back the fields that it wrote", runRetire(t.version)))}
		}
	}
	return nil
}
