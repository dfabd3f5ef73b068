package upjet

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpfake "github.com/crossplane/crossplane-runtime/v2/pkg/resource/fake"
	ujcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/metrics"
	ujterraform "github.com/crossplane/upjet/v2/pkg/terraform"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/examples/upjet/apis/cluster/cloud/v1beta2"
	"github.com/convgen/convgen/examples/upjet/cloud"
	"github.com/convgen/convgen/examples/upjet/config"
	"github.com/convgen/convgen/examples/upjet/internal/conversions"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/replace"
	"github.com/convgen/convgen/pkg/upjet"
)

// replacement is an edit of one object under upjet's real client.
type replacement struct {
	kind, before, after string
	// adds is the object's replace-on-changes annotation.
	adds string
	// wrap stands for what a provider puts around upjet's client.
	wrap func(managed.ExternalClient) managed.ExternalClient
	// addressed makes the zone's domain part of its address.
	addressed bool
	// writes follow the first create. condition is "Reason: part of the message".
	writes, condition string
}

type embedding struct{ managed.ExternalClient }

func embed(c managed.ExternalClient) managed.ExternalClient { return embedding{c} }

func hide(c managed.ExternalClient) managed.ExternalClient {
	return managed.ExternalClientFns{
		ObserveFn: c.Observe, CreateFn: c.Create, UpdateFn: c.Update, DeleteFn: c.Delete, DisconnectFn: c.Disconnect,
	}
}

func TestTerraformDecidesWhatIsReplaced(t *testing.T) {
	const (
		zone     = "domain: a.org, lifetime: 60s"
		database = "region: a, size: 10, snapshot: s, labels: {tier: a}, storage: {type: a, iops: 1}, network: [{subnet: a}]"
		bucket   = "location: a, retentionDays: 5, placement: {rack: a}, encryption: [{algorithm: a, key: a}]"
		replaced = "DELETE POST"
	)
	befores := map[string]string{"Zone": zone, "Database": database, "Bucket": bucket}
	for name, c := range map[string]replacement{
		"ForceNew":                      {kind: "Zone", after: "domain: b.org", writes: replaced},
		"a StateFunc":                   {kind: "Zone", after: "domain: a.org."},
		"a StateFunc, and an update":    {kind: "Zone", after: "domain: a.org., description: x", writes: "PUT"},
		"a DiffSuppressFunc":            {kind: "Zone", after: "lifetime: 1m, description: x", writes: "PUT"},
		"a spelling, and a real change": {kind: "Zone", after: "domain: a.org., lifetime: 2m", writes: replaced},
		"an added field that updates":   {kind: "Zone", before: "description: x", adds: "description", after: "description: z", writes: "PUT"},
		"a leaf of a block":             {kind: "Database", after: "storage: {type: b}", writes: replaced},
		"its mutable neighbour":         {kind: "Database", adds: "storage", after: "storage: {iops: 2}", writes: "PUT"},
		"a leaf in a list":              {kind: "Database", after: "network: [{subnet: b}]", writes: replaced},
		"a field never read back":       {kind: "Database", after: "snapshot: t", writes: replaced},
		"CustomizeDiff says update":     {kind: "Database", adds: "size", after: "size: 20", writes: "PUT"},
		"CustomizeDiff says replace":    {kind: "Database", adds: "size", after: "size: 5", writes: replaced},
		"an immutable key":              {kind: "Database", adds: "labels", after: "labels: {tier: b}", writes: replaced},
		"a mutable key":                 {kind: "Database", adds: "labels", after: "labels: {team: b}", writes: "PUT"},
		"a field that is not listed":    {kind: "Database", after: "size: 5", condition: "Refused: spec.forProvider.size: Terraform requires"},
		"only for another field":        {kind: "Database", adds: "storage", after: "size: 5, storage: {iops: 2}", condition: "Refused: size"},
		"RequiresReplace":               {kind: "Bucket", after: "location: b", writes: replaced},
		"RequiresReplace on a map":      {kind: "Bucket", after: "placement: {rack: b}", writes: replaced},
		"RequiresReplace in a block":    {kind: "Bucket", after: "encryption: [{algorithm: b, key: a}]", writes: replaced},
		"ModifyPlan says update":        {kind: "Bucket", adds: "retentionDays", after: "retentionDays: 9", writes: "PUT"},
		"ModifyPlan says replace":       {kind: "Bucket", adds: "retentionDays", after: "retentionDays: 1", writes: replaced},
		"a client in a wrapper":         {kind: "Zone", wrap: embed, after: "domain: b.org", writes: replaced},
		"a client out of reach":         {kind: "Zone", wrap: hide, after: "domain: b.org", condition: "Refused: diff cannot be read"},
		"an address with a StateFunc":   {kind: "Zone", addressed: true, after: "domain: a.org.", condition: "Refused: the same"},
		"a Delete that only abandons":   {kind: "Zone", before: "skipDestroy: true", after: "domain: b.org", condition: "NotDeleted: gave up"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.before = befores[c.kind] + ", " + c.before
			if c.writes == replaced {
				c.condition = string(replace.ReasonNotNeeded)
			}
			c.run(t)
		})
	}
}

func (c replacement) run(t *testing.T) {
	server, scheme := &cloud.Server{}, runtime.NewScheme()
	listener := httptest.NewServer(server)
	t.Cleanup(listener.Close)
	testkit.Must(t, v1beta2.AddToScheme(scheme))
	kind := v1beta2.CRDGroupVersion.WithKind(c.kind)
	object := resource.MustCreateObject(kind, scheme).(resource.Managed)
	testkit.Must(t, yaml.Unmarshal(fmt.Appendf(nil, `{metadata: {name: it, uid: it, annotations: {%s: %q}},
		spec: {managementPolicies: [Observe, Create, Update, Delete, Replace], forProvider: {%s}}}`, replace.ChangesAnnotation, c.adds, c.before), object))
	kube := fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(object).WithObjects(object).Build()
	reconciler := managed.NewReconciler(&xpfake.Manager{Client: kube, Scheme: scheme}, resource.ManagedKind(kind),
		managed.WithExternalConnector(c.connector(t, kube, listener.URL)), managed.WithInitializers(), managed.WithCreationGracePeriod(0),
		managed.WithManagementPolicies(), managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()))
	settle := func() {
		for range 10 {
			_, err := reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			testkit.Must(t, err)
		}
	}
	settle()
	patch, err := yaml.YAMLToJSON([]byte("spec: {forProvider: {" + c.after + "}}"))
	testkit.Must(t, err)
	testkit.Must(t, kube.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
	settle()

	testkit.Must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	var methods []string
	for _, write := range server.Writes() {
		methods = append(methods, write.Method)
	}
	got := object.GetCondition(replace.ConditionType)
	reason, message, _ := strings.Cut(c.condition, ": ")
	if strings.Join(methods, " ") != strings.TrimSpace("POST "+c.writes) || string(got.Reason) != reason || !strings.Contains(got.Message, message) {
		t.Errorf("got %v, want POST %s and %s, with %s", methods, c.writes, cmp.Or(c.condition, "no condition"), testkit.JSON(t, object))
	}
}

func (c replacement) connector(t *testing.T, kube client.Client, url string) managed.ExternalConnector {
	provider, _, err := config.Providers(t.Context())
	testkit.Must(t, err)
	r, log := provider.Resources["loopback_"+strings.ToLower(c.kind)], logging.NewNopLogger()
	r.UseAsync = false
	setup := func(ctx context.Context, kube client.Client, object resource.Managed) (ujterraform.Setup, error) {
		if c.addressed && *object.(*v1beta2.Zone).Spec.ForProvider.Domain != "a.org" {
			return config.Setup(url+"/elsewhere")(ctx, kube, object)
		}
		return config.Setup(url)(ctx, kube, object)
	}
	trackers, recorder := ujcontroller.NewOperationStore(log), metrics.NewMetricRecorder(v1beta2.CRDGroupVersion.WithKind(c.kind), nil, time.Minute)
	var inner managed.ExternalConnector = ujcontroller.NewTerraformPluginSDKConnector(kube, setup, r, trackers,
		ujcontroller.WithTerraformPluginSDKLogger(log), ujcontroller.WithTerraformPluginSDKMetricRecorder(recorder))
	if r.ShouldUseTerraformPluginFrameworkClient() {
		inner = ujcontroller.NewTerraformPluginFrameworkConnector(kube, setup, r, trackers,
			ujcontroller.WithTerraformPluginFrameworkLogger(log), ujcontroller.WithTerraformPluginFrameworkMetricRecorder(recorder))
	}
	wrapped := managed.ExternalConnectorFn(func(ctx context.Context, object resource.Managed) (managed.ExternalClient, error) {
		external, err := inner.Connect(ctx, object)
		if err != nil || c.wrap == nil {
			return external, err
		}
		return c.wrap(external), nil
	})
	options := replace.Options{Immutable: conversions.ImmutableFields, RetryDelete: time.Nanosecond, Settle: time.Nanosecond}
	return upjet.Replacing(kube, trackers, r, options, wrapped)
}
