package openstack

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	ujcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/metrics"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	fwprovider "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	networking "github.com/convgen/convgen/examples/openstack/apis/cluster/networking/v1beta2"
	"github.com/convgen/convgen/examples/openstack/internal/conversions"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/replace"
	"github.com/convgen/convgen/pkg/upjet"
)

// frameworkNetwork is neutron as a resource of Terraform's plugin framework.
type frameworkNetwork struct{ *neutron }

type networkModel struct {
	ID       types.String `tfsdk:"id"`
	Name     types.String `tfsdk:"name"`
	TenantID types.String `tfsdk:"tenant_id"`
}

func (frameworkNetwork) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = networkType
}

func (frameworkNetwork) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":        schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":      schema.StringAttribute{Required: true},
		"tenant_id": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	}
}

func (n frameworkNetwork) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var model networkModel
	response.Diagnostics.Append(request.Plan.Get(ctx, &model)...)
	name := model.Name.ValueString()
	n.calls[name] = append(n.calls[name], "create")
	model.ID = types.StringValue(fmt.Sprint(name, "-", len(n.calls[name])))
	n.networks[model.ID.ValueString()] = map[string]string{"tenant_id": model.TenantID.ValueString()}
	response.Diagnostics.Append(response.State.Set(ctx, model)...)
}

func (n frameworkNetwork) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var model networkModel
	response.Diagnostics.Append(request.State.Get(ctx, &model)...)
	found := n.networks[model.ID.ValueString()]
	if found == nil {
		response.State.RemoveResource(ctx)
		return
	}
	model.TenantID = types.StringValue(found["tenant_id"])
	response.Diagnostics.Append(response.State.Set(ctx, model)...)
}

func (frameworkNetwork) Update(_ context.Context, _ resource.UpdateRequest, response *resource.UpdateResponse) {
	response.Diagnostics.AddError("no update is expected", "")
}

func (n frameworkNetwork) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	var model networkModel
	response.Diagnostics.Append(request.State.Get(ctx, &model)...)
	n.calls[model.Name.ValueString()] = append(n.calls[model.Name.ValueString()], "delete")
	delete(n.networks, model.ID.ValueString())
}

type frameworkProvider struct{ network frameworkNetwork }

func (frameworkProvider) Metadata(context.Context, fwprovider.MetadataRequest, *fwprovider.MetadataResponse) {
}
func (frameworkProvider) Schema(context.Context, fwprovider.SchemaRequest, *fwprovider.SchemaResponse) {
}
func (frameworkProvider) Configure(context.Context, fwprovider.ConfigureRequest, *fwprovider.ConfigureResponse) {
}
func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.network }}
}

// synchronous sets up a controller as the template does for a resource without UseAsync.
func synchronous(framework bool) controllerSetup {
	return func(mgr manager.Manager, o ujcontroller.Options, cloud *neutron) error {
		kube, r, kind := mgr.GetClient(), o.Provider.Resources[networkType], networking.NetworkV2_GroupVersionKind
		r.UseAsync, r.TerraformPluginFrameworkResource = false, frameworkNetwork{cloud}
		setup := func(context.Context, client.Client, xpresource.Managed) (terraform.Setup, error) {
			return terraform.Setup{FrameworkProvider: frameworkProvider{frameworkNetwork{cloud}}}, nil
		}
		recorder := metrics.NewMetricRecorder(kind, mgr, o.PollInterval)
		var connector managed.ExternalConnector = ujcontroller.NewTerraformPluginSDKConnector(kube, setup, r, o.OperationTrackerStore,
			ujcontroller.WithTerraformPluginSDKLogger(o.Logger), ujcontroller.WithTerraformPluginSDKMetricRecorder(recorder))
		if framework {
			connector = ujcontroller.NewTerraformPluginFrameworkConnector(kube, setup, r, o.OperationTrackerStore,
				ujcontroller.WithTerraformPluginFrameworkLogger(o.Logger), ujcontroller.WithTerraformPluginFrameworkMetricRecorder(recorder))
		}
		options := replace.Options{Immutable: conversions.ImmutableFields, Settle: time.Millisecond}
		return builder.ControllerManagedBy(mgr).For(&networking.NetworkV2{}).WithEventFilter(xpresource.DesiredStateChanged()).
			Complete(managed.NewReconciler(mgr, xpresource.ManagedKind(kind),
				managed.WithExternalConnector(upjet.Replacing(kube, o.OperationTrackerStore, r, options, connector)),
				managed.WithManagementPolicies(), managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()),
				managed.WithInitializers(), managed.WithCreationGracePeriod(0),
			))
	}
}

func TestUpjetsSynchronousClientsReplace(t *testing.T) {
	t.Parallel()
	for name, framework := range map[string]bool{"sdk": false, "framework": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, network := startUpjet(t, synchronous(framework)), named(name)
			network.Spec.ManagementPolicies = xpv2.ManagementPolicies{"*", replace.Action}
			network.Spec.ForProvider = networking.NetworkV2Parameters{Name: &name, TenantID: new("a")}
			testkit.Must(t, w.kube.Create(t.Context(), network))
			w.await(t, name, "create", inTenant("a", name+"-1"))

			w.patch(t, name, `{"spec":{"forProvider":{"tenantId":"b"}}}`)
			w.await(t, name, "create delete create", inTenant("b", name+"-3"))
			testkit.Must(t, w.kube.Delete(t.Context(), network))
			w.await(t, name, "create delete create delete", func(n *networking.NetworkV2) bool { return n == nil })
		})
	}
}
