package upjet_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	crhandler "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/upjet"
	direct "github.com/convgen/convgen/pkg/upjet/spoke"
)

// thing has what upjet's RoundTrip calls of a managed resource.
type thing struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ForProvider  map[string]string `json:"forProvider,omitempty"`
		InitProvider map[string]string `json:"initProvider,omitempty"`
	} `json:"spec"`
	Unused `json:"-"`
}

type Unused struct{ resource.Terraformed }

func (*thing) GetTerraformResourceType() string { return resourceName }

func (t *thing) DeepCopyObject() runtime.Object {
	copied := new(thing)
	text, _ := json.Marshal(t)
	_ = json.Unmarshal(text, copied)
	return copied
}

// spoke and hub have the methods that upjet generates.
type spoke[Version any] struct {
	thing `json:",inline"`
}

type hub struct {
	thing `json:",inline"`
}

func (*hub) Hub() {}

// roundTrip is upjet's, or the one that generate puts in its place.
var roundTrip = ujconversion.RoundTrip

func (s *spoke[_]) ConvertTo(dst crconversion.Hub) error {
	return roundTrip(&dst.(*hub).thing, &s.thing)
}

func (s *spoke[_]) ConvertFrom(src crconversion.Hub) error {
	return roundTrip(&s.thing, &src.(*hub).thing)
}

type manager struct {
	scheme *runtime.Scheme
	server crwebhook.Server
}

func (m manager) GetWebhookServer() crwebhook.Server           { return m.server }
func (m manager) AddReadyzCheck(string, healthz.Checker) error { return nil }
func (m manager) GetScheme() *runtime.Scheme                   { return m.scheme }
func (m manager) GetConverterRegistry() crhandler.Registry     { return crhandler.NewRegistry() }

// One test, because upjet's registry can be set only once in a process.
func TestTheAdapterChainsWithAProvidersOwnConverters(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "{for: {name: str, zone: str}, init: {zone: str}}", "{for: {dbName: str, zone: str}, init: {zone: str}}", "{for: {dbName: str, zone: str, region: str}, init: {}}")
	const rules = "kinds: [{kind: '*', from: v1beta2, to: v1beta3, rules: [externalName: {template: '/regions/{{ .parameters.region }}/{{ .external_name }}', samples: [/regions/eu/a]}]}]"
	project, err := migration.Load(migration.Sources{CRDs: []string{testkit.Write(t, t.TempDir(), "crd.json", crd)}, Config: testkit.Write(t, t.TempDir(), "convgen.yaml", rules)})
	testkit.Must(t, err)
	scheme := runtime.NewScheme()
	for version, object := range map[string]runtime.Object{"v1beta1": &spoke[int]{}, "v1beta2": &spoke[bool]{}, "v1beta3": &hub{}} {
		scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: testkit.Group, Version: version, Kind: "Thing"}, object)
	}

	// The plan has no rule for the rename: only the provider's converters know it.
	provider, lock := providerConfig("convgen.dev", "v1beta2"), lockOf(2, "served")
	provider.Resources[resourceName].Conversions = []ujconfig.Conversion{
		ujconfig.NewIdentityConversionExpandPaths(ujconfig.AllVersions, ujconfig.AllVersions, ujconfig.DefaultPathPrefixes(), "name", "dbName"),
		ujconfig.NewFieldRenameConversion("v1beta1", "spec.forProvider.name", "v1beta2", "spec.forProvider.dbName"),
		ujconfig.NewFieldRenameConversion("v1beta2", "spec.forProvider.dbName", "v1beta1", "spec.forProvider.name"),
		ujconfig.NewFieldRenameConversion(ujconfig.AllVersions, "spec.forProvider.dbName", "v1beta3", "spec.forProvider.neverRuns"),
	}
	testkit.Must(t, upjet.ApplyLock(lock, provider))
	testkit.Must(t, ujconversion.RegisterConversions(provider, nil, scheme))
	mgr, settings := manager{scheme, crwebhook.NewServer(crwebhook.Options{})}, upjet.Provider{Converter: project.Converter(), Lock: lock, Cluster: provider}
	testkit.Must(t, upjet.Register(mgr, settings))

	ask := func(object, version string) string {
		review := `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"uid":"u","desiredAPIVersion":"demo.convgen.dev/` + version + `","objects":[` + object + `]}}`
		answer := httptest.NewRecorder()
		mgr.server.WebhookMux().ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/convert", strings.NewReader(review)))
		var decoded struct {
			Response struct{ ConvertedObjects []json.RawMessage }
		}
		if err := json.Unmarshal(answer.Body.Bytes(), &decoded); err != nil || len(decoded.Response.ConvertedObjects) != 1 {
			t.Fatalf("the answer is %s", answer.Body)
		}
		return string(decoded.Response.ConvertedObjects[0])
	}
	convert := func(object, version string) string {
		roundTrip = ujconversion.RoundTrip
		want := ask(object, version)
		roundTrip = direct.RoundTrip
		if got := ask(object, version); got != want {
			t.Errorf("package spoke gives %s, and upjet's RoundTrip %s", got, want)
		}
		return want
	}
	const oldest = `"spec":{"forProvider":{"name":"db"},"initProvider":{"zone":"a"}}`
	newest := convert(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Thing","metadata":{"name":"t","uid":"1"},`+oldest+`}`, "v1beta3")
	testkit.Contains(t, newest, `"spec":{"forProvider":{"dbName":"db","zone":"a"}}`, "convgen.dev/preserved")
	testkit.Contains(t, convert(newest, "v1beta2"), `"spec":{"forProvider":{"dbName":"db"},"initProvider":{"zone":"a"}}`)
	testkit.Contains(t, convert(newest, "v1beta1"), oldest)
	testkit.Contains(t, convert(`{"apiVersion":"demo.convgen.dev/v1beta3","kind":"Thing","spec":{"forProvider":{"zone":"a"}}}`, "v1beta1"),
		`"spec":{"forProvider":{"zone":"a"},"initProvider":{"zone":"a"}}`)
	shortened := convert(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Thing","metadata":{"annotations":{"crossplane.io/external-name":"/Regions/eu/a"}},"spec":{}}`, "v1beta3")
	testkit.Contains(t, shortened, `"crossplane.io/external-name":"a"`, `"spec":{"forProvider":{"region":"eu"}}`)
	testkit.Contains(t, convert(shortened, "v1beta1"), `"crossplane.io/external-name":"/Regions/eu/a"`, `"spec":{}`)

	late := ujconfig.NewFieldRenameConversion("v1beta2", "spec.forProvider.dbName", "v1beta3", "spec.forProvider.late")
	provider.Resources[resourceName].Conversions = append(provider.Resources[resourceName].Conversions, late)
	testkit.Contains(t, convert(`{"apiVersion":"demo.convgen.dev/v1beta2","kind":"Thing","spec":{"forProvider":{"dbName":"db"}}}`, "v1beta3"), `"late":"db"`)

	if err := upjet.Adapt(scheme, settings); err == nil || !strings.Contains(err.Error(), "once") {
		t.Errorf("a second call: %v", err)
	}
	settings.Converter, settings.Cluster = settings.Converter.Without(thingKind), providerConfig("convgen.dev", "v1beta2")
	if err := upjet.Adapt(scheme, settings); err == nil || !strings.Contains(err.Error(), "run convgen generate") {
		t.Errorf("a bumped kind without a plan: %v", err)
	}
	settings.Lock = nil
	if err := upjet.Register(mgr, settings); err == nil || !strings.Contains(err.Error(), "before the controllers") {
		t.Errorf("the path is taken: %v", err)
	}
}
