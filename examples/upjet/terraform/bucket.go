package terraform

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/convgen/convgen/examples/upjet/cloud"
)

type bucket struct{ client cloud.Client[cloud.Bucket] }

type bucketModel struct {
	cloud.Bucket
	ID types.String `tfsdk:"id"`
}

func (bucket) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = Bucket
}

func (bucket) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	kept := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	immutable := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":             schema.StringAttribute{Computed: true, PlanModifiers: kept},
		"location":       schema.StringAttribute{Required: true, PlanModifiers: immutable},
		"retention_days": schema.Int64Attribute{Optional: true},
		"description":    schema.StringAttribute{Optional: true},
		"placement": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			PlanModifiers: []planmodifier.Map{mapplanmodifier.RequiresReplace()},
		},
	}
	response.Schema.Blocks = map[string]schema.Block{
		"encryption": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{
			Attributes: map[string]schema.Attribute{
				"algorithm": schema.StringAttribute{Optional: true, PlanModifiers: immutable},
				"key":       schema.StringAttribute{Optional: true},
			},
		}},
	}
}

// ModifyPlan lets retention only grow.
func (bucket) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if request.State.Raw.IsNull() || request.Plan.Raw.IsNull() {
		return
	}
	retention := path.Root("retention_days")
	var before, after types.Int64
	response.Diagnostics.Append(request.State.GetAttribute(ctx, retention, &before)...)
	response.Diagnostics.Append(request.Plan.GetAttribute(ctx, retention, &after)...)
	if after.ValueInt64() < before.ValueInt64() {
		response.RequiresReplace.Append(retention)
	}
}

func (b bucket) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	var model bucketModel
	response.Diagnostics.Append(request.Plan.Get(ctx, &model)...)
	id, err := b.client.Create(ctx, model.Bucket)
	if err != nil {
		response.Diagnostics.AddError("cannot create the bucket", err.Error())
		return
	}
	model.ID = types.StringValue(id)
	response.Diagnostics.Append(response.State.Set(ctx, model)...)
}

func (b bucket) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	var id types.String
	response.Diagnostics.Append(request.State.GetAttribute(ctx, path.Root("id"), &id)...)
	live, err := b.client.Read(ctx, id.ValueString())
	switch {
	case errors.Is(err, cloud.ErrNotFound):
		response.State.RemoveResource(ctx)
	case err != nil:
		response.Diagnostics.AddError("cannot read the bucket", err.Error())
	default:
		response.Diagnostics.Append(response.State.Set(ctx, bucketModel{live, id})...)
	}
}

func (b bucket) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	var model bucketModel
	response.Diagnostics.Append(request.Plan.Get(ctx, &model)...)
	if err := b.client.Update(ctx, model.ID.ValueString(), model.Bucket); err != nil {
		response.Diagnostics.AddError("cannot update the bucket", err.Error())
		return
	}
	response.Diagnostics.Append(response.State.Set(ctx, model)...)
}

func (b bucket) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	var id types.String
	response.Diagnostics.Append(request.State.GetAttribute(ctx, path.Root("id"), &id)...)
	if err := b.client.Delete(ctx, id.ValueString()); err != nil {
		response.Diagnostics.AddError("cannot delete the bucket", err.Error())
	}
}
