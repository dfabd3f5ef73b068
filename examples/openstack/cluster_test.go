package openstack

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/openstack/internal/conversions"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/webhook"
)

const oldVersion, newVersion = "v1beta1", "v1beta2"

var provider struct {
	once    sync.Once
	manager manager.Manager
	err     error
}

// providerManager is never started: the tests serve its handlers themselves.
func providerManager(t *testing.T) manager.Manager {
	t.Helper()
	provider.once.Do(func() {
		log.SetLogger(logr.Discard())
		if provider.manager, provider.err = manager.New(&rest.Config{}, manager.Options{Scheme: runtime.NewScheme()}); provider.err == nil {
			provider.err = SetupWebhook(t.Context(), provider.manager)
		}
	})
	testkit.Must(t, provider.err)
	return provider.manager
}

type withServer struct {
	manager.Manager
	server crwebhook.Server
}

func (m withServer) GetWebhookServer() crwebhook.Server { return m.server }

// throughTheAdapter passes every kind on to controller-runtime's handler, and so to
// upjet's ConvertTo and ConvertFrom, as if each had converters of the provider's own.
func throughTheAdapter(t *testing.T, mgr manager.Manager) http.Handler {
	t.Helper()
	server, converter := crwebhook.NewServer(crwebhook.Options{}), conversions.Converter()
	testkit.Must(t, webhook.Register(withServer{mgr, server}, converter.Without(converter.Kinds()...)))
	return server.WebhookMux()
}

// scope is the cluster-scoped or the namespaced kinds on one API server.
type scope struct {
	client               client.Client
	rootGroup, namespace string
}

// forEachSetup runs a test with either handler, either storage version and either scope.
func forEachSetup(t *testing.T, test func(*testing.T, scope)) {
	t.Helper()
	mgr := providerManager(t)
	for name, handler := range map[string]http.Handler{
		"convgen's handler": mgr.GetWebhookServer().WebhookMux(),
		"the adapter":       throughTheAdapter(t, mgr),
	} {
		for _, storage := range []string{oldVersion, newVersion} {
			t.Run(name+", stored as "+storage, func(t *testing.T) {
				t.Parallel()
				kube := startCluster(t, handler, storage)
				t.Run("cluster", func(t *testing.T) { test(t, scope{kube, "openstack.convgen.dev", ""}) })
				t.Run("namespaced", func(t *testing.T) { test(t, scope{kube, "openstack.m.convgen.dev", "team"}) })
			})
		}
	}
}

func startCluster(t *testing.T, handler http.Handler, storage string) client.Client {
	t.Helper()
	certs, err := apiserver.WriteCerts(t.TempDir())
	testkit.Must(t, err)
	hook, err := apiserver.ServeWebhook(handler, certs)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, hook.Stop()) })
	server, err := apiserver.Start(t.Context())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, server.Stop()) })

	crds, err := apiserver.LoadCRDs(os.DirFS("package/crds"), "*.yaml")
	testkit.Must(t, err)
	for _, crd := range crds {
		for i, version := range crd.Spec.Versions {
			crd.Spec.Versions[i].Storage = version.Name == storage
		}
	}
	testkit.Must(t, server.Install(t.Context(), hook.Webhook, crds...))
	kube, err := client.New(server.Config(), client.Options{Scheme: providerManager(t).GetScheme(), Mapper: apiserver.RESTMapper(crds...)})
	testkit.Must(t, err)
	return kube
}

// kind takes a name such as SubnetV2.networking.
func (s scope) kind(name, version string) schema.GroupVersionKind {
	return schema.ParseGroupKind(name + "." + s.rootGroup).WithVersion(version)
}

// manifest makes an object from its spec in YAML, where SECRET(name) refers to a secret.
func (s scope) manifest(t *testing.T, kind, version, name, spec string) *unstructured.Unstructured {
	t.Helper()
	reference := "{key: password, "
	if s.namespace == "" {
		reference += "namespace: team, "
	}
	spec = strings.NewReplacer("SECRET(", reference+"name: ", ")", "}").Replace(spec)
	object := &unstructured.Unstructured{Object: testkit.Object{"spec": testkit.Decode(t, spec)}}
	object.SetGroupVersionKind(s.kind(kind, version))
	object.SetNamespace(s.namespace)
	object.SetName(name)
	return object
}

func (s scope) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.namespace, Name: name}
}
