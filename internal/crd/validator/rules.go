package validator

import "k8s.io/apimachinery/pkg/util/validation/field"

// RuleErrors runs the CEL rules alone, also where another error would keep the API server from running them.
// It takes objects as Read returns them. stored is nil for a new object, and nothing is ratcheted.
func (v *Validator) RuleErrors(stored, object Object) field.ErrorList {
	if stored == nil {
		return v.runRules(Result{Object: object}, nil).Errors
	}
	return v.runRules(Result{Object: object}, stored).Errors
}
