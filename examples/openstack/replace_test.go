package openstack

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/feature"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpmeta "github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	ujcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/convgen/convgen/examples/internal/apiserver"
	networking "github.com/convgen/convgen/examples/openstack/apis/cluster/networking/v1beta2"
	"github.com/convgen/convgen/examples/openstack/config"
	"github.com/convgen/convgen/examples/openstack/internal/controller/cluster/networking/networkv2"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/replace"
)

const networkType = "openstack_networking_network_v2"

// neutron stands behind the real network schema. It picks the IDs, and logs each call by the network's name.
type neutron struct {
	mutex    sync.Mutex
	networks map[string]map[string]string
	calls    map[string][]string
	// stuck names the network whose create makes it, and then does not return until the test ends.
	stuck string
}

func (n *neutron) serve(t *testing.T, r *schema.Resource) {
	locked := func(call func(d *schema.ResourceData, name string)) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			n.mutex.Lock()
			name := d.Get("name").(string)
			call(d, name)
			stuck := n.stuck == name
			n.mutex.Unlock()
			if stuck && d.IsNewResource() {
				<-t.Context().Done()
			}
			return nil
		}
	}
	r.CreateContext = locked(func(d *schema.ResourceData, name string) {
		n.calls[name] = append(n.calls[name], "create")
		d.SetId(fmt.Sprint(name, "-", len(n.calls[name])))
		n.networks[d.Id()] = map[string]string{"name": name, "tenant_id": d.Get("tenant_id").(string)}
	})
	r.ReadContext = locked(func(d *schema.ResourceData, _ string) {
		if n.networks[d.Id()] == nil {
			d.SetId("")
		}
		for attribute, value := range n.networks[d.Id()] {
			_ = d.Set(attribute, value)
		}
		for _, computed := range []string{"all_tags", "availability_zone_hints", "segments"} {
			_ = d.Set(computed, nil)
		}
	})
	r.UpdateContext = locked(func(*schema.ResourceData, string) {})
	r.DeleteContext = locked(func(d *schema.ResourceData, name string) {
		n.calls[name] = append(n.calls[name], "delete")
		delete(n.networks, d.Id())
	})
}

type controllerSetup func(manager.Manager, ujcontroller.Options, *neutron) error

// upjetWorld runs one controller for networks on an API server.
type upjetWorld struct {
	neutron
	server *apiserver.Server
	mapper meta.RESTMapper
	kube   client.Client
	setup  controllerSetup
	stop   func()
}

func startUpjet(t *testing.T, setup controllerSetup) *upjetWorld {
	t.Helper()
	w := &upjetWorld{neutron: neutron{networks: map[string]map[string]string{}, calls: map[string][]string{}}, setup: setup, stop: func() {}}
	var err error
	w.server, err = apiserver.Start(t.Context())
	testkit.Must(t, err)
	t.Cleanup(func() { w.stop(); testkit.Must(t, w.server.Stop()) })
	crds, err := apiserver.LoadCRDs(os.DirFS("package/crds"), "networking.openstack.convgen.dev_networkv2s.yaml")
	testkit.Must(t, err)
	network := &crds[0].Spec
	network.Conversion, network.Versions = nil, network.Versions[len(network.Versions)-1:]
	network.Versions[0].Storage = true
	testkit.Must(t, w.server.Install(t.Context(), apiserver.Webhook{}, crds...))
	w.mapper = apiserver.RESTMapper(crds...)
	w.kube, err = client.New(w.server.Config(), client.Options{Scheme: providerManager(t).GetScheme(), Mapper: w.mapper})
	testkit.Must(t, err)
	w.restart(t)
	return w
}

func (w *upjetWorld) restart(t *testing.T) {
	t.Helper()
	w.stop()
	provider, _, err := config.Providers(t.Context())
	testkit.Must(t, err)
	w.serve(t, provider.Resources[networkType].TerraformResource)
	mgr, err := manager.New(w.server.Config(), manager.Options{
		Scheme: w.kube.Scheme(), Metrics: metrics.Options{BindAddress: "0"}, Controller: crconfig.Controller{SkipNameValidation: ptr.To(true)},
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return w.mapper, nil },
	})
	testkit.Must(t, err)
	flags := &feature.Flags{}
	flags.Enable(feature.EnableBetaManagementPolicies)
	testkit.Must(t, w.setup(mgr, ujcontroller.Options{
		Options: xpcontroller.Options{
			Logger: logging.NewNopLogger(), GlobalRateLimiter: ratelimiter.NewGlobal(1000), PollInterval: time.Second, MaxConcurrentReconciles: 4, Features: flags,
		},
		Provider: provider, OperationTrackerStore: ujcontroller.NewOperationStore(logging.NewNopLogger()),
		SetupFn: func(context.Context, client.Client, resource.Managed) (terraform.Setup, error) {
			return terraform.Setup{}, nil
		},
	}, &w.neutron))
	running, cancel := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(running) }()
	w.stop = sync.OnceFunc(func() { cancel(); testkit.Must(t, <-stopped) })
}

func named(name string) *networking.NetworkV2 {
	network := &networking.NetworkV2{}
	network.Name = name
	return network
}

func (w *upjetWorld) patch(t *testing.T, name, patch string) {
	t.Helper()
	testkit.Must(t, w.kube.Patch(t.Context(), named(name), client.RawPatch(types.MergePatchType, []byte(patch))))
}

// await waits for an object, which is nil once it is gone, and for the calls to be as given.
// Each look nudges the controller, whose own pauses grow to a minute.
func (w *upjetWorld) await(t *testing.T, name, calls string, done func(*networking.NetworkV2) bool) {
	t.Helper()
	var network *networking.NetworkV2
	var got string
	if err := wait.PollUntilContextTimeout(t.Context(), 400*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		network = named(name)
		nudge := fmt.Appendf(nil, `{"metadata":{"labels":{"looked":"%d"}}}`, time.Now().UnixNano())
		if err := w.kube.Patch(ctx, network, client.RawPatch(types.MergePatchType, nudge)); apierrors.IsNotFound(err) {
			network = nil
		} else if err != nil {
			return false, err
		}
		w.mutex.Lock()
		defer w.mutex.Unlock()
		got = strings.Join(w.calls[name], " ")
		return got == calls && done(network), nil
	}); err != nil {
		t.Fatalf("%s: %v after the calls %q, want %q, with %s", name, err, got, calls, testkit.JSON(t, network))
	}
}

func inTenant(tenant, id string) func(*networking.NetworkV2) bool {
	return func(n *networking.NetworkV2) bool {
		return ptr.Deref(n.Status.AtProvider.TenantID, "") == tenant && xpmeta.GetExternalName(n) == id &&
			strings.Contains(n.Annotations[replace.StateAnnotation], "tenantId") && !strings.Contains(n.Annotations[replace.StateAnnotation], "phase")
	}
}

func because(reason xpv2.ConditionReason) func(*networking.NetworkV2) bool {
	return func(n *networking.NetworkV2) bool { return n.GetCondition(replace.ConditionType).Reason == reason }
}

// toTenantB also spares the half minute that the reconciler would wait out from the first create.
const toTenantB = `{"metadata":{"annotations":{"crossplane.io/external-create-succeeded":null,"crossplane.io/external-create-pending":null}},` +
	`"spec":{"forProvider":{"tenantId":"b"}}}`

// This controller is what upjet generated from convgen's template.
func TestUpjetsAsynchronousClientReplaces(t *testing.T) {
	t.Parallel()
	w := startUpjet(t, func(mgr manager.Manager, o ujcontroller.Options, _ *neutron) error { return networkv2.Setup(mgr, o) })
	policies := map[string]xpv2.ManagementPolicies{
		"asked-later": {"*"}, "no-late-init": {"Observe", "Create", "Update", "Delete", replace.Action}, "cut-off": {"*", replace.Action},
	}
	for name, policy := range policies {
		network := named(name)
		network.Spec.ManagementPolicies, network.Spec.ForProvider = policy, networking.NetworkV2Parameters{Name: &name, TenantID: ptr.To("a")}
		testkit.Must(t, w.kube.Create(t.Context(), network))
	}
	for name := range policies {
		w.await(t, name, "create", inTenant("a", name+"-1"))
	}
	w.mutex.Lock()
	w.stuck = "cut-off"
	w.mutex.Unlock()
	for name := range policies {
		w.patch(t, name, toTenantB)
	}
	w.await(t, "asked-later", "create", because(replace.ReasonNotAllowed))
	w.patch(t, "asked-later", `{"spec":{"managementPolicies":["*","Replace"]}}`)
	for _, name := range []string{"no-late-init", "asked-later"} {
		w.await(t, name, "create delete create", inTenant("b", name+"-3"))
	}

	// upjet remembers that it has deleted once, and would leave the new network behind.
	w.patch(t, "asked-later", `{"metadata":{"annotations":{"crossplane.io/external-create-succeeded":null,"crossplane.io/external-create-pending":null}}}`)
	testkit.Must(t, w.kube.Delete(t.Context(), named("asked-later")))
	w.await(t, "asked-later", "create delete create delete", func(n *networking.NetworkV2) bool { return n == nil })

	// A restart loses the ID of a network that is being created, so a person must say it.
	w.await(t, "cut-off", "create delete create", func(n *networking.NetworkV2) bool {
		return strings.Contains(n.Annotations[replace.StateAnnotation], "creator")
	})
	w.restart(t)
	w.await(t, "cut-off", "create delete create", because(replace.ReasonRefused))
	w.patch(t, "cut-off", `{"metadata":{"annotations":{"crossplane.io/external-name":"cut-off-3"}}}`)
	w.await(t, "cut-off", "create delete create", inTenant("b", "cut-off-3"))
	w.await(t, "no-late-init", "create delete create", inTenant("b", "no-late-init-3"))
}

// upjet keeps the ID of a create that fails late only while it knows no other.
func TestACreateThatFailsLateIsNotRepeated(t *testing.T) {
	t.Parallel()
	w := startUpjet(t, func(mgr manager.Manager, o ujcontroller.Options, _ *neutron) error {
		r := o.Provider.Resources[networkType].TerraformResource
		create := r.CreateContext
		r.CreateContext = func(ctx context.Context, d *schema.ResourceData, settings any) diag.Diagnostics {
			create(ctx, d, settings)
			time.Sleep(time.Second) // so that a pass of the reconciler meets it
			return diag.Errorf("the network has not become active")
		}
		return networkv2.Setup(mgr, o)
	})
	network := named("net")
	network.Spec.ManagementPolicies = xpv2.ManagementPolicies{"*", replace.Action}
	network.Spec.ForProvider = networking.NetworkV2Parameters{Name: ptr.To("net"), TenantID: ptr.To("a")}
	testkit.Must(t, w.kube.Create(t.Context(), network))
	w.await(t, "net", "create", inTenant("a", "net-1"))
	w.patch(t, "net", toTenantB)
	w.await(t, "net", "create delete create", inTenant("b", "net-3"))
}
