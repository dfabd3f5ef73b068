package storage

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/xslices"
)

// edit is a change to one object's metadata. convgen never sends spec or status.
type edit struct {
	read    metav1.Object
	entries []entry
	patch   metadataPatch
	changed bool
}

type metadataPatch struct {
	UID             types.UID                   `json:"uid"`
	ResourceVersion string                      `json:"resourceVersion"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	OwnerReferences []metav1.OwnerReference     `json:"ownerReferences,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

// The API server gives a changed owner reference to whoever changed it, whatever the
// request says, so a second write has to give it back. In between, its managers own
// an annotation that does not exist, named for it. So a run that is killed there
// leaves the next one all that it needs.
const claimPrefix = "convgen.dev/owns-reference-"

func claimField(uid types.UID) smdpath.Path {
	return smdpath.MakePathOrDie("metadata", "annotations", claimPrefix+string(uid))
}

func referenceField(uid types.UID) smdpath.Path {
	return smdpath.MakePathOrDie("metadata", "ownerReferences", smdpath.KeyByFields("uid", string(uid)))
}

// newEdit starts with what an earlier write left to do.
func newEdit(o metav1.Object) (*edit, error) {
	entries, err := readEntries(o)
	if err != nil {
		return nil, err
	}
	e := &edit{read: o}
	e.entries = slices.DeleteFunc(entries, func(own entry) bool { return own.Manager == fieldManager })
	e.changed = len(e.entries) < len(entries)
	for _, reference := range o.GetOwnerReferences() {
		e.swap(claimField(reference.UID), referenceField(reference.UID))
	}
	return e, nil
}

// swap makes the managers of one field own another instead.
func (e *edit) swap(from, to smdpath.Path) {
	for i, owner := range e.entries {
		if owner.fields.Has(from) {
			e.entries[i].fields = owner.fields.RecursiveDifference(smdpath.NewSet(from)).Union(smdpath.NewSet(to))
			e.changed = true
		}
	}
}

// repoint makes the owner references to a version of the kinds name their storage versions.
func (e *edit) repoint(kinds []*kind, version string) {
	references := slices.Clone(e.read.GetOwnerReferences())
	for i, reference := range references {
		if k := kindOf(kinds, version, reference.APIVersion, reference.Kind); k != nil {
			references[i].APIVersion = k.apiVersion(k.storage)
			e.swap(referenceField(reference.UID), claimField(reference.UID))
			e.patch.OwnerReferences, e.changed = references, true
		}
	}
}

// kindOf returns the kind that a reference names at the version, or nil.
func kindOf(kinds []*kind, version, apiVersion, name string) *kind {
	return xslices.Find(kinds, func(k *kind) bool {
		return name == k.installed.Spec.Names.Kind && apiVersion == k.apiVersion(version)
	})
}

func (e *edit) carryEntries(c *carrier, from, to string) error {
	for i, old := range e.entries {
		if old.APIVersion != from {
			continue
		}
		fields, err := c.carry(old.fields, old.applied())
		if err != nil {
			return err
		}
		e.entries[i].APIVersion, e.entries[i].fields, e.changed = to, fields, true
	}
	e.entries = merged(e.entries)
	return nil
}

func (e *edit) clearRecords(version string) error {
	annotations := e.read.GetAnnotations()
	records := record.Parse(annotations[record.Key])
	_, found := records.Retire(version)
	if !found {
		return nil
	}
	text, err := records.Encode(record.SizeOfOthers(annotations))
	if err != nil {
		return err
	}
	e.patch.Annotations = map[string]*string{record.Key: nil}
	if text != "" {
		e.patch.Annotations[record.Key] = &text
	}
	e.changed = true
	return nil
}

// mergePatch fails at the server if the object has changed since it was read.
func (e *edit) mergePatch() (text []byte, err error) {
	patch := e.patch
	patch.UID, patch.ResourceVersion = e.read.GetUID(), e.read.GetResourceVersion()
	if len(e.entries) > 0 || len(e.read.GetManagedFields()) > 0 {
		patch.ManagedFields, err = encodeEntries(e.entries)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(map[string]metadataPatch{"metadata": patch})
}
