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
	ujresource "github.com/crossplane/upjet/v2/pkg/resource"
	ujterraform "github.com/crossplane/upjet/v2/pkg/terraform"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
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
	"github.com/convgen/convgen/examples/upjet/terraform"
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
	// addressed makes a zone's domain, or a database's region, part of its address.
	addressed bool
	// asSet makes a database's networks a set.
	asSet bool
	// restarts gives each pass after the edit a new provider.
	async, restarts bool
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
		database = "region: a, size: 10, snapshot: s, labels: {tier: a}, storage: {type: a, iops: 1}, " +
			"network: [{subnet: a, alias: a}]"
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
		"a leaf in a list":              {kind: "Database", after: "network: [{subnet: b, alias: a}]", writes: replaced},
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

		"the same, with restarts": {kind: "Zone", restarts: true, before: "skipDestroy: true", after: "domain: b.org",
			condition: "NotDeleted: gave up"},
		"an address": {kind: "Database", addressed: true, after: "region: b", writes: replaced},
		"an address, and a field unset": {kind: "Database", addressed: true, after: "region: b, snapshot: null",
			writes: replaced},
		"an address's spelling, and an update": {kind: "Zone", addressed: true, before: "description: x",
			adds: "description", after: "domain: a.org., description: z", condition: "Refused: the same"},
		"an exempt address, and an update": {kind: "Database", addressed: true, adds: "size, -region",
			after: "region: b, size: 20", condition: "Refused: none of the changes"},
		"an exempt address, and ForceNew": {kind: "Database", addressed: true, adds: "-region",
			after: "region: b, storage: {type: b}", writes: replaced},
		"a list's mutable leaf": {kind: "Database", adds: "network", after: "network: [{subnet: a, alias: b}]",
			writes: "PUT"},
		"the same in a set": {kind: "Database", asSet: true, adds: "network", after: "network: [{subnet: a, alias: b}]",
			writes: replaced},
		"in a set, and not listed": {kind: "Database", asSet: true, after: "network: [{subnet: a, alias: b}]",
			condition: "Refused: Terraform requires"},
		"a key with a dot": {kind: "Database", before: "parameters: {a.b: c}", after: "parameters: {a.b: d}",
			writes: replaced},
	} {
		c.before = befores[c.kind] + ", " + c.before
		if c.writes == replaced {
			c.condition = string(replace.ReasonNotNeeded)
		}
		t.Run(name, c.run)
		c.async = true
		t.Run(name+", asynchronous", c.run)
	}
}

func (c replacement) run(t *testing.T) {
	t.Parallel()
	server, elsewhere, scheme := &cloud.Server{}, &cloud.Server{}, runtime.NewScheme()
	first, second := httptest.NewServer(server), httptest.NewServer(elsewhere)
	t.Cleanup(first.Close)
	t.Cleanup(second.Close)
	testkit.Must(t, v1beta2.AddToScheme(scheme))
	kind := v1beta2.CRDGroupVersion.WithKind(c.kind)
	object := resource.MustCreateObject(kind, scheme).(resource.Managed)
	testkit.Must(t, yaml.Unmarshal(fmt.Appendf(nil, `{metadata: {name: it, uid: it, annotations: {%s: %q}},
		spec: {managementPolicies: [Observe, Create, Update, Delete, Replace], forProvider: {%s}}}`, replace.ChangesAnnotation, c.adds, c.before), object))
	kube := fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(object).WithObjects(object).Build()
	var reconciler *managed.Reconciler
	var trackers *ujcontroller.OperationTrackerStore
	start := func() {
		trackers = ujcontroller.NewOperationStore(logging.NewNopLogger())
		reconciler = managed.NewReconciler(&xpfake.Manager{Client: kube, Scheme: scheme}, resource.ManagedKind(kind),
			managed.WithExternalConnector(c.connector(t, kube, trackers, first.URL, second.URL)),
			managed.WithInitializers(), managed.WithCreationGracePeriod(0), managed.WithManagementPolicies(),
			managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()))
	}
	settle := func(restarts bool) {
		for range 10 {
			if restarts {
				start()
			}
			_, err := reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			testkit.Must(t, err)
			for trackers.Tracker(object.(ujresource.Terraformed)).LastOperation.IsRunning() {
				time.Sleep(time.Millisecond)
			}
		}
	}
	start()
	settle(false)
	patch, err := yaml.YAMLToJSON([]byte("spec: {forProvider: {" + c.after + "}}"))
	testkit.Must(t, err)
	testkit.Must(t, kube.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
	settle(c.restarts)

	testkit.Must(t, kube.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	var methods []string
	for _, write := range append(server.Writes(), elsewhere.Writes()...) {
		methods = append(methods, write.Method)
	}
	got := object.GetCondition(replace.ConditionType)
	reason, message, _ := strings.Cut(c.condition, ": ")
	if strings.Join(methods, " ") != strings.TrimSpace("POST "+c.writes) || string(got.Reason) != reason || !strings.Contains(got.Message, message) {
		t.Errorf("got %v, want POST %s and %s, with %s", methods, c.writes, cmp.Or(c.condition, "no condition"), testkit.JSON(t, object))
	}
}

// noCallbacks stands for what asks for another pass once an operation has ended.
type noCallbacks struct{}

var ignore ujterraform.CallbackFn = func(error, context.Context) error { return nil }

func (noCallbacks) Create(types.NamespacedName, bool) ujterraform.CallbackFn  { return ignore }
func (noCallbacks) Update(types.NamespacedName, bool) ujterraform.CallbackFn  { return ignore }
func (noCallbacks) Destroy(types.NamespacedName, bool) ujterraform.CallbackFn { return ignore }

func hasFirstAddress(object resource.Managed) bool {
	if zone, isZone := object.(*v1beta2.Zone); isZone {
		return *zone.Spec.ForProvider.Domain == "a.org"
	}
	return *object.(*v1beta2.Database).Spec.ForProvider.Region == "a"
}

// makeNetworksASet keeps the resource's own Create, which reads a list.
func makeNetworksASet(t *testing.T, database *sdk.Resource) {
	withList := terraform.SDK().ResourcesMap[terraform.Database]
	database.Schema["network"].Type = sdk.TypeSet
	database.CreateContext = func(ctx context.Context, d *sdk.ResourceData, meta any) diag.Diagnostics {
		data := withList.Data(nil)
		for name := range withList.Schema {
			value := d.Get(name)
			if set, isSet := value.(*sdk.Set); isSet {
				value = set.List()
			}
			if err := data.Set(name, value); err != nil {
				t.Error(err)
			}
		}
		diagnostics := withList.CreateContext(ctx, data, meta)
		d.SetId(data.Id())
		return diagnostics
	}
}

func (c replacement) connector(
	t *testing.T, kube client.Client, trackers *ujcontroller.OperationTrackerStore, url, otherURL string,
) managed.ExternalConnector {
	provider, _, err := config.Providers(t.Context())
	testkit.Must(t, err)
	r, log := provider.Resources["loopback_"+strings.ToLower(c.kind)], logging.NewNopLogger()
	r.UseAsync = c.async
	if c.asSet {
		makeNetworksASet(t, r.TerraformResource)
	}
	setup := func(ctx context.Context, kube client.Client, object resource.Managed) (ujterraform.Setup, error) {
		if c.addressed && !hasFirstAddress(object) {
			return config.Setup(otherURL)(ctx, kube, object)
		}
		return config.Setup(url)(ctx, kube, object)
	}
	recorder := metrics.NewMetricRecorder(v1beta2.CRDGroupVersion.WithKind(c.kind), nil, time.Minute)
	var inner managed.ExternalConnector
	switch isFramework := r.ShouldUseTerraformPluginFrameworkClient(); {
	case isFramework && c.async:
		inner = ujcontroller.NewTerraformPluginFrameworkAsyncConnector(kube, trackers, setup, r,
			ujcontroller.WithTerraformPluginFrameworkAsyncLogger(log),
			ujcontroller.WithTerraformPluginFrameworkAsyncMetricRecorder(recorder),
			ujcontroller.WithTerraformPluginFrameworkAsyncCallbackProvider(noCallbacks{}))
	case isFramework:
		inner = ujcontroller.NewTerraformPluginFrameworkConnector(kube, setup, r, trackers,
			ujcontroller.WithTerraformPluginFrameworkLogger(log),
			ujcontroller.WithTerraformPluginFrameworkMetricRecorder(recorder))
	case c.async:
		inner = ujcontroller.NewTerraformPluginSDKAsyncConnector(kube, trackers, setup, r,
			ujcontroller.WithTerraformPluginSDKAsyncLogger(log),
			ujcontroller.WithTerraformPluginSDKAsyncMetricRecorder(recorder),
			ujcontroller.WithTerraformPluginSDKAsyncCallbackProvider(noCallbacks{}))
	default:
		inner = ujcontroller.NewTerraformPluginSDKConnector(kube, setup, r, trackers,
			ujcontroller.WithTerraformPluginSDKLogger(log), ujcontroller.WithTerraformPluginSDKMetricRecorder(recorder))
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
