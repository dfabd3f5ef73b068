package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	smdpath "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/pkg/conversion/webhook"
)

var convgenBinary = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("go", "tool", "-n", "convgen").Output()
	return strings.TrimSpace(string(path)), err
})

// site is an API server with one fixture, for the real convgen binary to work on.
// The binary reaches it through a proxy, where a test can act at an exact request.
type site struct {
	kind
	server     *apiserver.Server
	fixture    fixture
	hook       *apiserver.WebhookServer
	hookFails  atomic.Bool
	kubeconfig string
	intercept  atomic.Pointer[interceptor]
	deny       atomic.Pointer[func(*http.Request) bool]
	process    atomic.Pointer[os.Process]
}

// interceptor calls forward to let a request through.
type interceptor func(r *http.Request, forward func())

func newSite(t *testing.T, f fixture) *site {
	t.Helper()
	server, err := apiserver.Start(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	s := &site{server: server, fixture: f}
	s.startWebhook(t)
	s.kind = newKind(t, server, s.release(t, v1beta1, f.versions...))

	target, err := url.Parse(server.Config().Host)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(server.Config())
	must(t, err)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if denies := s.deny.Load(); denies != nil && (*denies)(r) {
			http.Error(w, "forbidden", http.StatusForbidden)
		} else if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(r, func() { proxy.ServeHTTP(w, r) })
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	s.kubeconfig = writeFile(t, "kubeconfig", fmt.Appendf(nil,
		"{apiVersion: v1, kind: Config, current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}", front.URL))
	return s
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func (s *site) startWebhook(t *testing.T) {
	t.Helper()
	handler, err := webhook.NewHandler(s.fixture.converter(t))
	must(t, err)
	certs, err := apiserver.WriteCerts(t.TempDir())
	must(t, err)
	hook, err := apiserver.ServeWebhook(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hookFails.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(w, r)
	}), certs)
	must(t, err)
	t.Cleanup(func() { must(t, hook.Stop()) })
	s.hook = hook
}

// release returns the fixture's CRD with some of its versions.
func (s *site) release(t *testing.T, storage string, versions ...string) *apiserver.CRD {
	t.Helper()
	crds, err := apiserver.LoadCRDs(os.DirFS(filepath.Dir(s.fixture.crd)), filepath.Base(s.fixture.crd))
	must(t, err)
	crd := crds[0]
	crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !slices.Contains(versions, v.Name)
	})
	storeAs(crd, storage)
	if len(versions) > 1 {
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	}
	return crd
}

func (s *site) install(t *testing.T, storage string, versions ...string) {
	t.Helper()
	// The server refills its caches with a webhook call for each object, which for a
	// large fleet can outlast Install's patience. The same CRD again only waits on.
	for tries := *fleetSize / 1000; ; tries-- {
		err := s.server.Install(t.Context(), s.hook.Webhook, s.release(t, storage, versions...))
		if tries == 0 || !errors.Is(err, context.DeadlineExceeded) {
			must(t, err)
			return
		}
	}
}

// installFreeForm adds a kind of one version that takes any spec.
func (s *site) installFreeForm(t *testing.T, group, name string, scope apiextensionsv1.ResourceScope, categories ...string) kind {
	t.Helper()
	plural := strings.ToLower(name) + "s"
	crd := &apiserver.CRD{ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group}, Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: group, Scope: scope, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: name, Plural: plural, Categories: categories},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{
			OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
		}}},
	}}
	must(t, s.server.Install(t.Context(), apiserver.Webhook{}, crd))
	return newKind(t, s.server, crd)
}

const (
	killed = -1
	// unfinished is exit 1 or 2: how many objects an outage hits depends on the server's cache.
	unfinished = -2
)

// storage runs convgen storage, and returns all that it printed.
func (s *site) storage(t *testing.T, wantExit int, args ...string) string {
	t.Helper()
	return s.convgen(t, wantExit, append([]string{"storage"}, args...)...)
}

func (s *site) convgen(t *testing.T, wantExit int, args ...string) string {
	t.Helper()
	binary, err := convgenBinary()
	must(t, err)
	command := exec.CommandContext(t.Context(), binary, slices.Concat(args, []string{"--kubeconfig", s.kubeconfig, "--qps", "5000"})...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	must(t, command.Start())
	s.process.Store(command.Process)
	err = command.Wait()
	s.intercept.Store(nil)
	s.deny.Store(nil)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	if exit := command.ProcessState.ExitCode(); exit != wantExit && (wantExit != unfinished || exit < 1) {
		t.Fatalf("convgen %s: exit %d, want %d\n%.4000s", strings.Join(args, " "), exit, wantExit, &output)
	}
	return output.String()
}

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") }

// atWrite hands the next run's nth write to act.
func (s *site) atWrite(nth int, act func(forward func())) {
	var writes atomic.Int64
	s.intercept.Store(new(interceptor(func(r *http.Request, forward func()) {
		if isWrite(r) && writes.Add(1) == int64(nth) {
			act(forward)
		} else {
			forward()
		}
	})))
}

func (s *site) killAfterWrite(t *testing.T, nth int) {
	s.atWrite(nth, func(forward func()) {
		forward() // the answer stays in the proxy's buffer
		if err := s.process.Load().Kill(); err != nil {
			t.Error(err)
		}
	})
}

func (s *site) forbidWrites(t *testing.T) {
	s.intercept.Store(new(interceptor(func(r *http.Request, forward func()) {
		if isWrite(r) {
			t.Errorf("%s %s is a write", r.Method, r.URL)
		}
		forward()
	})))
}

func (s *site) expectStoredVersions(t *testing.T, want ...string) {
	t.Helper()
	client, err := clientset.NewForConfig(s.server.Config())
	must(t, err)
	crd, err := client.ApiextensionsV1().CustomResourceDefinitions().Get(t.Context(), s.crd.Name, metav1.GetOptions{})
	must(t, err)
	if got := slices.Sorted(slices.Values(crd.Status.StoredVersions)); !slices.Equal(got, want) {
		t.Fatalf("status.storedVersions is %v, want %v", got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in\n%s", part, text)
		}
	}
}

func expectNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("do not want %q in\n%s", part, text)
		}
	}
}

// ownership lists what each manager owns, keyed as "manager version subresource".
func ownership(t *testing.T, o *object) map[string][]string {
	t.Helper()
	owned := map[string][]string{}
	for _, entry := range o.GetManagedFields() {
		fields := smdpath.NewSet()
		must(t, fields.FromJSON(bytes.NewReader(entry.FieldsV1.Raw)))
		key := strings.TrimSpace(entry.Manager + " " + filepath.Base(entry.APIVersion) + " " + entry.Subresource)
		fields.Iterate(func(path smdpath.Path) { owned[key] = append(owned[key], path.String()) })
		slices.Sort(owned[key])
	}
	return owned
}

func expectSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
