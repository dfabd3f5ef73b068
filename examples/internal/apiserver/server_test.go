package apiserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/examples/internal/apiserver"
)

const group = "test.convgen.dev"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noteCRD(t *testing.T) *apiserver.CRD {
	t.Helper()
	crds, err := apiserver.LoadCRDs(os.DirFS("testdata"), "*.yaml")
	must(t, err)
	if len(crds) != 1 {
		t.Fatalf("loaded %d CRDs, want 1", len(crds))
	}
	return crds[0]
}

func startWithNotes(t *testing.T) *apiserver.Server {
	t.Helper()
	server, err := apiserver.Start(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	must(t, server.Install(t.Context(), apiserver.Webhook{}, noteCRD(t)))
	return server
}

func notes(config *rest.Config, version string) dynamic.ResourceInterface {
	resource := schema.GroupVersionResource{Group: group, Version: version, Resource: "notes"}
	return dynamic.NewForConfigOrDie(config).Resource(resource).Namespace("default")
}

func note(name, field, value string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": group + "/v1beta1",
		"kind":       "Note",
		"metadata":   map[string]any{"name": name},
		"spec":       map[string]any{field: value},
	}}
}

func specField(object *unstructured.Unstructured, field string) string {
	value, _, _ := unstructured.NestedString(object.Object, "spec", field)
	return value
}

func TestServerSideApplyTracksOwners(t *testing.T) {
	client := notes(startWithNotes(t).Config(), "v1beta1")
	apply := func(manager, field, value string) (*unstructured.Unstructured, error) {
		return client.Apply(t.Context(), "n", note("n", field, value), metav1.ApplyOptions{FieldManager: manager})
	}

	_, err := apply("first", "title", "a")
	must(t, err)
	shared, err := apply("second", "text", "b")
	must(t, err)
	if specField(shared, "title") != "a" || specField(shared, "text") != "b" || len(shared.GetManagedFields()) != 2 {
		t.Errorf("want both fields and two managers, got %v", shared.Object)
	}
	if _, err := apply("second", "title", "c"); !apierrors.IsConflict(err) {
		t.Errorf("applying another manager's field: got %v, want a conflict", err)
	}
}

func TestAnUpdateIsInForceWhenInstallReturns(t *testing.T) {
	server := startWithNotes(t)
	for i := range 5 {
		field := fmt.Sprint("field", i)
		crd := noteCRD(t)
		crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties[field] = apiextensionsv1.JSONSchemaProps{Type: "string"}
		must(t, server.Install(t.Context(), apiserver.Webhook{}, crd))

		created, err := notes(server.Config(), "v1beta1").Create(t.Context(), note(field, field, "kept"), metav1.CreateOptions{})
		must(t, err)
		if specField(created, field) != "kept" {
			t.Fatalf("spec.%s was pruned by the earlier schema", field)
		}
	}
}

// reportPath is a conversion webhook that writes the path it was called at into spec.text.
func reportPath(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		object.Object["spec"] = map[string]string{"text": r.URL.Path}
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: object})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func TestInstallPointsAServiceReferenceAtTheWebhook(t *testing.T) {
	server := startWithNotes(t)
	certs, err := apiserver.WriteCerts(t.TempDir())
	must(t, err)
	webhook, err := apiserver.ServeWebhook(http.HandlerFunc(reportPath), certs)
	must(t, err)
	t.Cleanup(func() { must(t, webhook.Stop()) })

	crd := noteCRD(t)
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{Service: &apiextensionsv1.ServiceReference{Path: ptr.To("/notes")}},
		},
	}
	if err := server.Install(t.Context(), apiserver.Webhook{}, crd); err == nil || !strings.Contains(err.Error(), "no webhook") {
		t.Errorf("installing without a webhook: got %v", err)
	}
	must(t, server.Install(t.Context(), webhook.Webhook, crd))
	if crd.Spec.Conversion.Webhook.ClientConfig.URL != nil {
		t.Error("Install changed its argument")
	}

	_, err = notes(server.Config(), "v1beta1").Create(t.Context(), note("n", "title", "a"), metav1.CreateOptions{})
	must(t, err)
	converted, err := notes(server.Config(), "v1").Get(t.Context(), "n", metav1.GetOptions{})
	must(t, err)
	if got := specField(converted, "text"); got != "/notes" {
		t.Errorf("the webhook was called at %q, want /notes", got)
	}

	must(t, webhook.Stop())
	if _, err := notes(server.Config(), "v1").Get(t.Context(), "n", metav1.GetOptions{}); err == nil {
		t.Error("the stopped webhook still converts")
	}
}

func TestOnlyTheTokenGivesAccess(t *testing.T) {
	anonymous := rest.AnonymousClientConfig(startWithNotes(t).Config())
	if _, err := notes(anonymous, "v1").List(t.Context(), metav1.ListOptions{}); !apierrors.IsUnauthorized(err) {
		t.Errorf("got %v, want Unauthorized", err)
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	// Start would fail on this if it looked for a cluster.
	broken := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(broken, []byte("{"), 0o600))
	t.Setenv("KUBECONFIG", broken)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := apiserver.Start(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("starting with a cancelled context: got %v", err)
	}

	server := startWithNotes(t)
	watch, err := notes(server.Config(), "v1").Watch(t.Context(), metav1.ListOptions{})
	must(t, err)
	defer watch.Stop()
	must(t, server.Stop())

	if event, open := <-watch.ResultChan(); open && event.Type != "ERROR" {
		t.Errorf("the watch outlived the server: %v", event)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("files left: %v, %v", left, err)
	}
}

func TestRESTMapper(t *testing.T) {
	mapper := apiserver.RESTMapper(noteCRD(t))
	kind := schema.GroupKind{Group: group, Kind: "Note"}

	preferred, err := mapper.RESTMapping(kind)
	must(t, err)
	if preferred.Resource.Version != "v1" || preferred.Resource.Resource != "notes" || preferred.Scope != meta.RESTScopeNamespace {
		t.Errorf("got %v in scope %s, want namespaced v1 notes", preferred.Resource, preferred.Scope.Name())
	}
	if _, err := mapper.RESTMapping(kind, "v2"); !meta.IsNoMatchError(err) {
		t.Errorf("mapping a version that is not served: got %v", err)
	}
	_, err = mapper.RESTMapping(apiextensionsv1.Kind("CustomResourceDefinition"))
	must(t, err)
}

func TestLoadCRDsNamesTheCulprit(t *testing.T) {
	files := fstest.MapFS{"broken.yaml": {Data: []byte("kind: [")}, "empty.yaml": {}}
	for _, pattern := range []string{"broken.yaml", "empty.yaml", "missing.yaml"} {
		if _, err := apiserver.LoadCRDs(files, pattern); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}
