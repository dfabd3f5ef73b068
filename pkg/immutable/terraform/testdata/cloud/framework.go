package cloud

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
)

type (
	request  = resource.ModifyPlanRequest
	response = resource.ModifyPlanResponse
)

// Quiet forces nothing.
type Quiet struct{ resource.Resource }

func (Quiet) ModifyPlan(_ context.Context, _ request, r *response) {
	r.Diagnostics.AddWarning("a", "b")
}

// Appends has both usual forms, one of them in a promoted method.
type Appends struct {
	resource.Resource
	appender
}

type appender struct{}

func (appender) ModifyPlan(_ context.Context, _ request, r *response) {
	r.RequiresReplace = append(r.RequiresReplace, path.Root(sizeKey))
	requireAt(r, path.Root("rule").AtListIndex(0).AtName("port"))
}

func requireAt(r *response, at path.Path) { r.RequiresReplace.Append(at) }

// Lends the list to another function.
type Lends struct{ resource.Resource }

func (Lends) ModifyPlan(_ context.Context, _ request, r *response) { fill(&r.RequiresReplace) }

func fill(*path.Paths) { panic("no cloud") }

// Wraps a resource that is only known at run time.
type Wraps struct {
	resource.ResourceWithModifyPlan
}

// OnShrink does not say in its name that it replaces.
type OnShrink struct{ planmodifier.Describer }

func (OnShrink) PlanModifyString(_ context.Context, q planmodifier.StringRequest, r *planmodifier.StringResponse) {
	r.RequiresReplace = q.PlanValue.ValueString() < q.StateValue.ValueString()
}

// KeepsOld plans the old value.
type KeepsOld struct{ planmodifier.Describer }

func (KeepsOld) PlanModifyString(_ context.Context, q planmodifier.StringRequest, r *planmodifier.StringResponse) {
	r.PlanValue = q.StateValue
}
