package terraform

import (
	"context"
	"path"
	"reflect"
	"regexp"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// effectOfModifiers examines an attribute, a block, or the element of either.
func effectOfModifiers(ctx context.Context, owner tftypes.AttributePathStepper) effect {
	switch owner := owner.(type) {
	case interface{ BoolPlanModifiers() []planmodifier.Bool }:
		return strongest(ctx, owner.BoolPlanModifiers())
	case interface{ DynamicPlanModifiers() []planmodifier.Dynamic }:
		return strongest(ctx, owner.DynamicPlanModifiers())
	case interface{ Float32PlanModifiers() []planmodifier.Float32 }:
		return strongest(ctx, owner.Float32PlanModifiers())
	case interface{ Float64PlanModifiers() []planmodifier.Float64 }:
		return strongest(ctx, owner.Float64PlanModifiers())
	case interface{ Int32PlanModifiers() []planmodifier.Int32 }:
		return strongest(ctx, owner.Int32PlanModifiers())
	case interface{ Int64PlanModifiers() []planmodifier.Int64 }:
		return strongest(ctx, owner.Int64PlanModifiers())
	case interface{ ListPlanModifiers() []planmodifier.List }:
		return strongest(ctx, owner.ListPlanModifiers())
	case interface{ MapPlanModifiers() []planmodifier.Map }:
		return strongest(ctx, owner.MapPlanModifiers())
	case interface{ NumberPlanModifiers() []planmodifier.Number }:
		return strongest(ctx, owner.NumberPlanModifiers())
	case interface{ ObjectPlanModifiers() []planmodifier.Object }:
		return strongest(ctx, owner.ObjectPlanModifiers())
	case interface{ SetPlanModifiers() []planmodifier.Set }:
		return strongest(ctx, owner.SetPlanModifiers())
	case interface{ StringPlanModifiers() []planmodifier.String }:
		return strongest(ctx, owner.StringPlanModifiers())
	default:
		return updates
	}
}

// A provider's own modifier can be judged only by its name and description.
var mentionsReplacement = regexp.MustCompile(`(?i)replace|re-?creat`)

func strongest[Modifier planmodifier.Describer](ctx context.Context, modifiers []Modifier) effect {
	found := updates
	for _, modifier := range modifiers {
		switch value := reflect.ValueOf(modifier); {
		case !value.IsValid():
		case isPlainRequiresReplace(value):
			return replaces
		case mentionsReplacement.MatchString(value.Type().String() + " " + modifier.Description(ctx)):
			found = mayReplace
		}
	}
	return found
}

// isPlainRequiresReplace goes by the file that the modifier's condition was written
// in. All forms share one Go type, providers copy the plain form's description for
// conditions of their own, and inlining changes a function's name and address.
func isPlainRequiresReplace(modifier reflect.Value) bool {
	home := modifier.Type().PkgPath()
	if modifier.Kind() != reflect.Struct || !strings.HasPrefix(home, "github.com/hashicorp/terraform-plugin-framework/") {
		return false
	}
	condition := modifier.FieldByName("ifFunc")
	if condition.Kind() != reflect.Func || condition.IsNil() {
		return false
	}
	file, _ := runtime.FuncForPC(condition.Pointer()).FileLine(condition.Pointer())
	return strings.HasSuffix(file, "/resource/schema/"+path.Base(home)+"/requires_replace.go")
}
