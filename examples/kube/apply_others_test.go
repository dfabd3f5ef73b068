//go:build e2e

package kube

import (
	"encoding/json"
	"net/http"
	"path"
	"testing"

	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/config/conversion"
	upjetconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/internal/testkit"
)

// minimalWebhook has nothing of convgen's. It wraps and unwraps the disk, and gives each field
// that only one version has an annotation of its own.
func minimalWebhook(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, given := range review.Request.Objects {
		o := &object{}
		if err := o.UnmarshalJSON(given.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		convertMinimally(o, review.Request.DesiredAPIVersion)
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: o})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response})
}

func convertMinimally(o *object, apiVersion string) {
	found, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "forProvider")
	fields, _ := found.(map[string]any)
	switch disk := fields["disk"].(type) {
	case []any:
		fields["disk"] = disk[0]
	case map[string]any:
		fields["disk"] = []any{disk}
	}
	meta := metav1.ObjectMeta{Annotations: o.GetAnnotations()}
	for field, version := range map[string]string{"legacyMode": v1beta1, "tier": v1beta2} {
		if value, isSet := fields[field].(string); isSet {
			metav1.SetMetaDataAnnotation(&meta, field, value)
			delete(fields, field)
		} else if value := meta.Annotations[field]; value != "" && version == path.Base(apiVersion) && fields != nil {
			fields[field] = value
			delete(meta.Annotations, field)
		}
	}
	if o.SetAnnotations(meta.Annotations); o.Object["metadata"] == nil {
		o.Object["metadata"] = map[string]any{}
	}
	o.SetAPIVersion(apiVersion)
}

// The API server removes only paths that the applier had in its last version, where the list is one atomic
// value. No answer of a webhook changes which paths those are.
func testAPIServerIsTheCause(t *testing.T, s *site) {
	s.installWidgets(t, v1beta2, http.HandlerFunc(minimalWebhook))
	const both, one = "{type: ssd, sizeGb: 1}", "{type: ssd}"
	apply := func(version, name, disk string) {
		s.apply(t, s.disk(t, version, name, "{forProvider: {region: eu, disk: "+disk+"}}"))
	}
	apply(v1beta1, "at-once", "["+both+"]")
	apply(v1beta2, "at-once", one)
	apply(v1beta2, "at-once", one) // nobody owns the size now, so applying again does not help
	s.expectSpec(t, v1beta2, "at-once", "{forProvider: {region: eu, disk: "+both+"}}")

	apply(v1beta1, "in-turn", "["+both+"]")
	apply(v1beta2, "in-turn", both)
	apply(v1beta2, "in-turn", one)
	s.expectSpec(t, v1beta2, "in-turn", "{forProvider: {region: eu, disk: "+one+"}}")
}

// Terraformed supplies the methods that upjet's types have and its conversions never call.
type Terraformed struct{ uncalled }

type uncalled struct{ resource.Terraformed }

// upjetDisk is the Go type of either version, which differ in forProvider.
type upjetDisk[Parameters any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Terraformed       `json:"-"`
	Spec              struct {
		ForProvider Parameters `json:"forProvider"`
	} `json:"spec"`
	Status struct {
		AtProvider map[string]string `json:"atProvider,omitempty"`
	} `json:"status,omitempty"`
}

// CommonParameters are those that both versions have.
type CommonParameters struct {
	Region    *string            `json:"region"`
	Zone      *string            `json:"zone,omitempty"`
	NetworkID *string            `json:"networkId,omitempty"`
	Replicas  *int64             `json:"replicas,omitempty"`
	Labels    map[string]*string `json:"labels,omitempty"`
	Subnets   []*string          `json:"subnets,omitempty"`
}

type diskParameters struct {
	Type   *string `json:"type,omitempty"`
	SizeGb *int64  `json:"sizeGb,omitempty"`
}

type oldParameters struct {
	CommonParameters `json:",inline"`
	Disk             []diskParameters `json:"disk,omitempty"`
	LegacyMode       *string          `json:"legacyMode,omitempty"`
}

type newParameters struct {
	CommonParameters `json:",inline"`
	Disk             *diskParameters `json:"disk,omitempty"`
	Tier             *string         `json:"tier,omitempty"`
}

type (
	upjetSpoke upjetDisk[oldParameters]
	upjetHub   upjetDisk[newParameters]
)

func (*upjetHub) Hub()                               {}
func (*upjetHub) GetTerraformResourceType() string   { return "disk" }
func (*upjetSpoke) GetTerraformResourceType() string { return "disk" }

func (h *upjetHub) DeepCopyObject() runtime.Object   { return deepCopy(h) }
func (s *upjetSpoke) DeepCopyObject() runtime.Object { return deepCopy(s) }

func deepCopy[T any](original *T) *T {
	copied := new(T)
	text, _ := json.Marshal(original) // it was decoded from JSON
	_ = json.Unmarshal(text, copied)
	return copied
}

func (s *upjetSpoke) ConvertTo(hub crconversion.Hub) error {
	return upjetconversion.RoundTrip(hub.(resource.Terraformed), s)
}

func (s *upjetSpoke) ConvertFrom(hub crconversion.Hub) error {
	return upjetconversion.RoundTrip(s, hub.(resource.Terraformed))
}

// upjetWebhook has upjet's conversions for a singleton list and for fields that only one version has.
func (s *site) upjetWebhook(t *testing.T) http.Handler {
	t.Helper()
	blocks, singletons := []string{"spec.forProvider"}, []string{"disk"}
	const legacyMode, tier = "spec.forProvider.legacyMode", "spec.forProvider.tier"
	provider := &upjetconfig.Provider{Resources: map[string]*upjetconfig.Resource{"disk": {Conversions: []conversion.Conversion{
		conversion.NewIdentityConversionExpandPaths(conversion.AllVersions, conversion.AllVersions, blocks, singletons...),
		conversion.NewSingletonListConversion(v1beta1, v1beta2, blocks, singletons, conversion.ToEmbeddedObject),
		conversion.NewSingletonListConversion(v1beta2, v1beta1, blocks, singletons, conversion.ToSingletonList),
		conversion.NewNewlyIntroducedFieldConversion(v1beta1, v1beta2, legacyMode, conversion.ToAnnotation),
		conversion.NewNewlyIntroducedFieldConversion(v1beta2, v1beta1, legacyMode, conversion.FromAnnotation),
		conversion.NewNewlyIntroducedFieldConversion(v1beta2, v1beta1, tier, conversion.ToAnnotation),
		conversion.NewNewlyIntroducedFieldConversion(v1beta1, v1beta2, tier, conversion.FromAnnotation),
	}}}}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: s.group, Version: v1beta1, Kind: "Disk"}, &upjetSpoke{})
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: s.group, Version: v1beta2, Kind: "Disk"}, &upjetHub{})
	testkit.Must(t, upjetconversion.RegisterConversions(provider, nil, scheme))
	return crwebhook.NewWebhookHandler(scheme, crwebhook.NewRegistry())
}

// upjet has no move, so all three get the sequences without one.
func testSequencesBesideOthers(t *testing.T, s *site) {
	counts := map[string]map[string]int{}
	for _, name := range []string{"convgen", "minimal", "upjet"} {
		t.Run(name, func(t *testing.T) {
			s, handler := s.newSite(t), http.Handler(nil)
			switch name {
			case "minimal":
				handler = http.HandlerFunc(minimalWebhook)
			case "upjet":
				handler = s.upjetWebhook(t)
			}
			counts[name] = s.count(t, handler, recipe{fields: plainFields})
			if counts[name][refused] > *applySequences {
				t.Errorf("the webhook does not work: %v", counts[name])
			}
		})
	}
	if own := counts["convgen"]; own[lost]+own[ignored] > 0 {
		t.Errorf("without a move, a value may only linger: %v", own)
	}
	s.installBoth(t) // for the site's cleanup
}
