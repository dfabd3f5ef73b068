package validation

import (
	"cmp"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func failedRules(version *resource.Version, object validator.Object, errs field.ErrorList) (found []violation) {
	for _, err := range errs {
		path := locate(object, err.Field)
		found = append(found, violation{path: path, err: err, operands: operandsOf(version, path, err)})
	}
	return found
}

// operandsOf finds the rule by its message, since an error does not name it. It can be any whose message is computed.
func operandsOf(version *resource.Version, path fieldpath.Path, err *field.Error) []celrule.Operand {
	var named, computed []celrule.Operand
	for end := range len(path) + 1 {
		node := version.Schema.Exactly(path[:end])
		if node == nil {
			break
		}
		for _, rule := range node.Props.XValidations {
			switch {
			case end < len(path) && rule.FieldPath == "":
			case strings.HasSuffix(err.Detail, strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))):
				named = append(named, celrule.Operands(rule.Rule, path[:end])...)
			case rule.MessageExpression != "":
				computed = append(computed, celrule.Operands(rule.Rule, path[:end])...)
			}
		}
	}
	switch {
	case named != nil:
		return named
	case computed != nil:
		return computed
	}
	return []celrule.Operand{{Path: path}}
}

func (v violation) isTransition() bool {
	return slices.ContainsFunc(v.operands, func(o celrule.Operand) bool { return o.Old })
}

// failedTransitions applies a manifest to each live object. That keeps the fields that only the live one has.
func failedTransitions(version *resource.Version, m Manifest) (found []violation) {
	for _, live := range m.Live {
		manifest := m.Value.Clone()
		if version.StatusSubresource {
			manifest.Set("status", nil)
		}
		merged, errMerge := jsonpatch.MergePatch(live.Append(nil), manifest.Append(nil))
		stored, errStored := unmarshal(live.Append(nil))
		applied, errApplied := unmarshal(merged)
		if cmp.Or(errMerge, errStored, errApplied) != nil {
			continue // the API server has never held such an object
		}
		stored, applied = version.Read(stored).Object, version.Read(applied).Object
		failed := failedRules(version, applied, version.RuleErrors(stored, applied))
		found = append(found, slices.DeleteFunc(failed, func(v violation) bool { return !v.isTransition() })...)
	}
	return found
}

// place is the violation's path, or for a rule the innermost field that has all its operands.
func (v violation) place() fieldpath.Path {
	var common fieldpath.Path
	for i, operand := range v.operands {
		if i == 0 {
			common = operand.Path
		}
		for !operand.Path.StartsWith(common) || slices.Contains(common, fieldpath.EveryItem) {
			common = common[:len(common)-1]
		}
	}
	if common.StartsWith(v.path) {
		return common
	}
	return v.path
}
