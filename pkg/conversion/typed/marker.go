package typed

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/pkg/conversion"
)

// hasMarkers reports whether the source has markers, or the result may get them. Only the engine handles those.
func (h *Hop) hasMarkers() bool {
	if h.source.Annotations[record.HiddenKey] != "" {
		return true
	}
	applied, atSource, atTarget := false, false, false
	for i := range h.source.ManagedFields {
		entry := &h.source.ManagedFields[i]
		_, version, _ := strings.Cut(entry.APIVersion, "/")
		applied = applied || entry.Operation == metav1.ManagedFieldsOperationApply
		atSource, atTarget = atSource || version == h.route.From, atTarget || version == h.route.To
	}
	apply := record.Apply{
		APIServer: true, HasUID: h.source.UID != "", HasManagedFields: len(h.source.ManagedFields) > 0,
		InApply: h.source.ResourceVersion != "" && applied, ManagedAtBoth: atSource && atTarget,
	}
	return apply.Marks() && conversion.NewOptions(h.options...).APIServer // which allocates
}
