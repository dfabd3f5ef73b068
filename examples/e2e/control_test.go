package e2e

import (
	"encoding/json"
	"net/http"
	"path"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/pkg/conversion"
)

// The control: with the annotation alone, the same scenarios lose the value.
// If this fails, they no longer prove that the rules for API servers work.
func TestServerSideApplyLosesTheValueWithoutTheRules(t *testing.T) {
	t.Parallel()
	widget.forEachStorageVersionWith(t, plainWebhook{widget.converter(t)}, func(t *testing.T, widgets kind) {
		topLevel := widgetMoves[0]
		for _, s := range scenarios(widget.versions) {
			t.Run(s.String(), func(t *testing.T) {
				_, after := s.prepare(t, widgets, topLevel)
				widgets.apply(t, after)
				expect(t, widgets.get(t, v1beta2, after.GetName()), "spec.forProvider.zone", absent)
			})
		}
	})
}

// plainWebhook converts as if its caller were not an API server.
type plainWebhook struct {
	converter *conversion.Converter
}

func (p plainWebhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, given := range review.Request.Objects {
		converted, err := p.convert(given.Raw, review.Request.DesiredAPIVersion)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: converted})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response})
}

func (p plainWebhook) convert(given []byte, apiVersion string) (*object, error) {
	raw, err := p.converter.Convert(given, path.Base(apiVersion))
	if err != nil {
		return nil, err
	}
	converted := &object{}
	if err := converted.UnmarshalJSON(raw); err != nil {
		return nil, err
	}
	// The API server rejects an answer without metadata, and the control is about silent loss.
	if converted.Object["metadata"] == nil {
		converted.Object["metadata"] = map[string]any{}
	}
	return converted, nil
}
