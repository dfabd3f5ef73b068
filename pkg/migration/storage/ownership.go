package storage

import (
	"bytes"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/internal/format/record"
)

const (
	// fieldManager is who convgen writes as. It keeps no entry of its own.
	fieldManager = "convgen-storage"
	// overflowManager is where the API server puts the oldest updaters of more than ten.
	overflowManager = "ancient-changes"
)

var (
	metadataField    = smdpath.MakePathOrDie("metadata")
	annotationsField = smdpath.MakePathOrDie("metadata", "annotations")
	recordsField     = smdpath.MakePathOrDie("metadata", "annotations", record.Key)
)

// entry is one of an object's managedFields, decoded.
type entry struct {
	metav1.ManagedFieldsEntry
	fields *smdpath.Set
}

func readEntries(o metav1.Object) ([]entry, error) {
	var entries []entry
	for _, managed := range o.GetManagedFields() {
		fields := smdpath.NewSet()
		if managed.FieldsV1 != nil && fields.FromJSON(bytes.NewReader(managed.FieldsV1.Raw)) != nil {
			return nil, fmt.Errorf("the managedFields entry of %s does not parse", managed.Manager)
		}
		entries = append(entries, entry{managed, fields})
	}
	return entries, nil
}

func (e entry) applied() bool { return e.Operation == metav1.ManagedFieldsOperationApply }

// sameManager is the API server's idea of identity. Of two such entries it keeps only the last.
func (e entry) sameManager(other entry) bool {
	return e.Manager == other.Manager && e.Operation == other.Operation && e.Subresource == other.Subresource &&
		(e.applied() || e.APIVersion == other.APIVersion)
}

func (e entry) ownsSpec() bool {
	spec := smdpath.MakePathOrDie("spec")
	_, inside := e.fields.Children.Get(spec[0])
	return inside || e.fields.Has(spec)
}

// merged joins the entries of each manager, and drops those that own nothing.
func merged(entries []entry) (result []entry) {
	for _, e := range entries {
		switch at := slices.IndexFunc(result, e.sameManager); {
		case e.fields.Empty():
		case at < 0:
			result = append(result, e)
		default:
			result[at].fields = result[at].fields.Union(e.fields)
			if result[at].Time.Before(e.Time) {
				result[at].Time = e.Time
			}
		}
	}
	return result
}

func encodeEntries(entries []entry) ([]metav1.ManagedFieldsEntry, error) {
	if len(entries) == 0 {
		return make([]metav1.ManagedFieldsEntry, 1), nil // how a request says "none"
	}
	encoded := make([]metav1.ManagedFieldsEntry, len(entries))
	for i, e := range entries {
		raw, err := e.fields.ToJSON()
		if err != nil {
			return nil, err
		}
		encoded[i] = e.ManagedFieldsEntry
		encoded[i].FieldsV1 = &metav1.FieldsV1{Raw: raw}
	}
	return encoded, nil
}

// managersThatLost returns the managers that own less of a written object than they should.
func managersThatLost(want []entry, written metav1.Object) (managers []string, err error) {
	got, err := readEntries(written)
	if err != nil {
		return nil, err
	}
	for _, wanted := range want {
		missing := wanted.fields.Difference(smdpath.NewSet(annotationsField, recordsField))
		for _, e := range got {
			isOverflow := e.Manager == overflowManager && !wanted.applied() && e.APIVersion == wanted.APIVersion
			if e.sameManager(wanted) || isOverflow {
				// A block that has become atomic stands for all that is in it.
				missing = missing.Difference(e.fields).RecursiveDifference(e.fields.Leaves())
			}
		}
		if !missing.Leaves().Empty() && !slices.Contains(managers, wanted.Manager) {
			managers = append(managers, wanted.Manager)
		}
	}
	return managers, nil
}
