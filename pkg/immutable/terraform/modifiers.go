package terraform

import (
	"context"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

const frameworkModule = "github.com/hashicorp/terraform-plugin-framework/"

// modifiersOf returns those of an attribute, a block, or the element of either, and the method that runs them.
// The framework has a pair of names for each type, as in BoolPlanModifiers and PlanModifyBool.
func modifiersOf(owner tftypes.AttributePathStepper) (modifiers []reflect.Value, method string) {
	for declared, get := range reflect.ValueOf(owner).Methods() {
		name, ok := strings.CutSuffix(declared.Name, "PlanModifiers")
		if ok && get.Type().String() == "func() []planmodifier."+name {
			for _, modifier := range get.Call(nil)[0].Seq2() {
				modifiers = append(modifiers, modifier.Elem())
			}
			return modifiers, "PlanModify" + name
		}
	}
	return nil, ""
}

func (s frameworkSchema) addModifiers(ctx context.Context, at string, owner tftypes.AttributePathStepper) {
	modifiers, method := modifiersOf(owner)
	for _, value := range modifiers {
		switch {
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
			code := s.code.Method(ctx, value.Type(), method)
			if code.Unclear != "" || code.Forced != nil {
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
	return strings.HasSuffix(fileOf(condition), "/resource/schema/"+path.Base(home)+"/requires_replace.go")
}

func fileOf(function reflect.Value) string {
	file, _ := runtime.FuncForPC(function.Pointer()).FileLine(function.Pointer())
	return file
}
