package terraform

import (
	"context"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const frameworkModule = "github.com/hashicorp/terraform-plugin-framework/"

// modifiersOf returns those of an attribute, a block, or the element of either, and the method that runs them.
func modifiersOf(owner tftypes.AttributePathStepper) (modifiers []planmodifier.Describer, method string) {
	switch owner := owner.(type) {
	case interface{ BoolPlanModifiers() []planmodifier.Bool }:
		return describers(owner.BoolPlanModifiers()), "PlanModifyBool"
	case interface{ DynamicPlanModifiers() []planmodifier.Dynamic }:
		return describers(owner.DynamicPlanModifiers()), "PlanModifyDynamic"
	case interface{ Float32PlanModifiers() []planmodifier.Float32 }:
		return describers(owner.Float32PlanModifiers()), "PlanModifyFloat32"
	case interface{ Float64PlanModifiers() []planmodifier.Float64 }:
		return describers(owner.Float64PlanModifiers()), "PlanModifyFloat64"
	case interface{ Int32PlanModifiers() []planmodifier.Int32 }:
		return describers(owner.Int32PlanModifiers()), "PlanModifyInt32"
	case interface{ Int64PlanModifiers() []planmodifier.Int64 }:
		return describers(owner.Int64PlanModifiers()), "PlanModifyInt64"
	case interface{ ListPlanModifiers() []planmodifier.List }:
		return describers(owner.ListPlanModifiers()), "PlanModifyList"
	case interface{ MapPlanModifiers() []planmodifier.Map }:
		return describers(owner.MapPlanModifiers()), "PlanModifyMap"
	case interface{ NumberPlanModifiers() []planmodifier.Number }:
		return describers(owner.NumberPlanModifiers()), "PlanModifyNumber"
	case interface{ ObjectPlanModifiers() []planmodifier.Object }:
		return describers(owner.ObjectPlanModifiers()), "PlanModifyObject"
	case interface{ SetPlanModifiers() []planmodifier.Set }:
		return describers(owner.SetPlanModifiers()), "PlanModifySet"
	case interface{ StringPlanModifiers() []planmodifier.String }:
		return describers(owner.StringPlanModifiers()), "PlanModifyString"
	default:
		return nil, ""
	}
}

func describers[Modifier planmodifier.Describer](modifiers []Modifier) (all []planmodifier.Describer) {
	for _, modifier := range modifiers {
		all = append(all, modifier)
	}
	return all
}

func (s frameworkSchema) addModifiers(ctx context.Context, at string, owner tftypes.AttributePathStepper) {
	modifiers, method := modifiersOf(owner)
	for _, modifier := range modifiers {
		switch value := reflect.ValueOf(modifier); {
		case !value.IsValid():
		case isPlainRequiresReplace(value):
			s.raise(at, replaces)
		case strings.HasPrefix(value.Type().PkgPath(), frameworkModule):
			if strings.HasPrefix(value.Type().Name(), "requiresReplace") {
				s.raise(at, mayReplace)
			}
		default:
			// A provider's own modifier may plan the old value in place of the new.
			s.normalized[at] = true
			if code := s.code.Method(ctx, value.Type(), method); code.Unclear != "" || code.Forced != nil {
				s.raise(at, mayReplace)
			}
		}
	}
}

// isPlainRequiresReplace goes by the file that the modifier's condition was written
// in. All forms share one Go type, providers copy the plain form's description for
// conditions of their own, and inlining changes a function's name and address.
func isPlainRequiresReplace(modifier reflect.Value) bool {
	home := modifier.Type().PkgPath()
	if modifier.Kind() != reflect.Struct || !strings.HasPrefix(home, frameworkModule) {
		return false
	}
	condition := modifier.FieldByName("ifFunc")
	if condition.Kind() != reflect.Func || condition.IsNil() {
		return false
	}
	file, _ := runtime.FuncForPC(condition.Pointer()).FileLine(condition.Pointer())
	return strings.HasSuffix(file, "/resource/schema/"+path.Base(home)+"/requires_replace.go")
}
