// Package typed is what generated conversion functions call. They do the plain
// cases by assignment and share the engine's record through a [Hop]. Whatever
// is harder they hand to the engine, so no rule is written twice.
//
// Providers use [Function]; the rest is for generated code.
package typed

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/pkg/conversion"
)

// Route is a kind and two of its versions.
type Route struct {
	Group, Kind string
	From, To    string
	// Down says that To is the older version.
	Down bool
	// Merges says that the plan has a move into an existing field.
	Merges bool
}

// Hop is one conversion between neighbouring versions, under way.
type Hop struct {
	route              Route
	source             *metav1.ObjectMeta
	preserved          record.Annotation
	incoming, outgoing record.Record
	alwaysRecords      bool
	expectsPruning     bool
	needsEngine        bool
}

// Begin reads the record that the opposite hop left.
func Begin(route Route, source *metav1.ObjectMeta, options []conversion.Option) *Hop {
	h := &Hop{route: route, source: source, preserved: record.Parse(source.Annotations[record.Key])}
	apply := record.Apply{
		APIServer:        conversion.NewOptions(options...).APIServer,
		Merges:           route.Merges,
		Down:             route.Down,
		Recorded:         h.preserved.Consume(route.From, route.To, &h.incoming),
		HasUID:           source.UID != "",
		HasManagedFields: len(source.ManagedFields) > 0,
		Applied:          source.ResourceVersion != "" && slices.ContainsFunc(source.ManagedFields, isApply),
	}
	h.alwaysRecords, h.expectsPruning = apply.AlwaysRecords(), apply.ExpectsPruning()
	// Only the plan knows whether another record is that of two former neighbours.
	h.needsEngine = apply.IsPruned() || source.Annotations[record.UpjetKey] != "" || h.preserved.Len() > 0
	return h
}

func isApply(entry metav1.ManagedFieldsEntry) bool {
	return entry.Operation == metav1.ManagedFieldsOperationApply
}

// UseEngine says that the object has something that assignments do not cover.
func (h *Hop) UseEngine() {
	h.needsEngine = true
}

// End gives the result its metadata and the new record. It reports false if
// the engine must convert the object instead, which is also so when the
// incoming record has an entry that nothing asked for.
func (h *Hop) End(typeMeta *metav1.TypeMeta, meta *metav1.ObjectMeta) bool {
	if h.needsEngine || len(h.incoming.Remaining()) > 0 || h.expectsPruning && h.outgoing.Has(record.Moved) {
		return false
	}
	if h.outgoing.Len() > 0 || h.alwaysRecords {
		h.preserved.Leave(h.route.From, h.route.To, &h.outgoing)
	}
	text, err := h.preserved.Encode(record.SizeOfOthers(h.source.Annotations))
	if err != nil {
		return false // the engine's error names the object
	}
	typeMeta.APIVersion, typeMeta.Kind = h.route.Group+"/"+h.route.To, h.route.Kind
	h.source.DeepCopyInto(meta)
	switch _, had := meta.Annotations[record.Key]; {
	case text != "":
		metav1.SetMetaDataAnnotation(meta, record.Key, text)
	case had && len(meta.Annotations) == 1:
		meta.Annotations = nil
	default:
		delete(meta.Annotations, record.Key)
	}
	return true
}
