// Package validator treats an object as the API server does, with the API server's own code: it prunes,
// defaults and validates, CEL and ratcheting included. It does not judge an object's own metadata.
package validator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Object is an object as sigs.k8s.io/json decodes it, with whole numbers as int64.
type Object = map[string]any

// Validator is one version of a CRD. It is safe for concurrent use.
type Validator struct {
	structural *structural.Structural
	openAPI    validation.SchemaValidator
	// Compiling rules is most of the cost, and pruning and defaulting do not need them.
	rules func() *cel.Validator
}

// New returns the validator of a version's openAPIV3Schema.
func New(schema *apiextensionsv1.JSONSchemaProps) (*Validator, error) {
	if schema == nil {
		return nil, errors.New("there is no schema.openAPIV3Schema")
	}
	internal := new(apiextensions.JSONSchemaProps)
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, internal, nil)
	if err != nil {
		return nil, err
	}
	s, err := structural.NewStructural(internal)
	if err != nil {
		return nil, fmt.Errorf("the schema is not structural: %w", err)
	}
	if err := defaulting.PruneDefaults(s); err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(internal)
	if err != nil {
		return nil, err
	}
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(s, true, celconfig.PerCallLimit) })
	return &Validator{structural: s, openAPI: openAPI, rules: rules}, nil
}

// Result is what the API server makes of a request.
type Result struct {
	// Object is a pruned and defaulted copy.
	Object Object
	// Pruned are the unknown fields. The API server also drops a null that the schema does not allow, unlisted.
	Pruned []string
	// Errors is empty if the request is accepted.
	Errors field.ErrorList
	// RulesSkipped says that Errors has one after which the API server runs no CEL rule.
	RulesSkipped bool
}

// Read prunes and defaults, as every read and write does. It does not validate.
func (v *Validator) Read(object Object) Result {
	r := Result{Object: runtime.DeepCopyJSON(object)}
	r.Pruned = pruning.PruneWithOptions(r.Object, v.structural, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(r.Object, v.structural)
	malformed, unknown := objectmeta.CoerceWithOptions(nil, r.Object, v.structural, false,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if malformed != nil {
		r.Errors = field.ErrorList{malformed}
	}
	r.Pruned = append(r.Pruned, unknown...)
	defaulting.Default(r.Object, v.structural)
	return r
}

// Create validates a new object. Where status is a subresource, the caller leaves it out, as the API server does.
func (v *Validator) Create(object Object) Result {
	r := v.Read(object)
	r.Errors = slices.Concat(r.Errors,
		validation.ValidateCustomResource(nil, r.Object, v.openAPI),
		objectmeta.Validate(nil, r.Object, v.structural, false),
		listtype.ValidateListSetsAndMaps(nil, v.structural, r.Object))
	return v.runRules(r, nil)
}

// Update validates a change to a stored object. Transition rules apply, and ratcheting spares what is unchanged.
func (v *Validator) Update(stored, object Object) Result {
	r, old := v.Read(object), v.Read(stored).Object
	correlated := common.NewCorrelatedObject(r.Object, old, &model.Structural{Structural: v.structural})
	r.Errors = slices.Concat(r.Errors,
		validation.ValidateCustomResourceUpdate(nil, r.Object, old, v.openAPI, validation.WithRatcheting(correlated)),
		objectmeta.Validate(nil, r.Object, v.structural, false))
	if len(listtype.ValidateListSetsAndMaps(nil, v.structural, old)) == 0 {
		r.Errors = append(r.Errors, listtype.ValidateListSetsAndMaps(nil, v.structural, r.Object)...)
	}
	return v.runRules(r, old, cel.WithRatcheting(correlated))
}

// old is an interface since the API server tells a create by an untyped nil.
func (v *Validator) runRules(r Result, old any, options ...cel.Option) Result {
	rules := v.rules()
	if rules == nil {
		return r
	}
	r.RulesSkipped = slices.ContainsFunc(r.Errors, func(err *field.Error) bool {
		return slices.Contains(beforeRules, err.Type)
	})
	if !r.RulesSkipped {
		failed, _ := rules.Validate(context.Background(), nil, v.structural, r.Object, old,
			celconfig.RuntimeCELCostBudget, options...)
		r.Errors = append(r.Errors, failed...)
	}
	return r
}

// A rule's type and cost assume that the object has none of these errors.
var beforeRules = []field.ErrorType{
	field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany,
	field.ErrorTypeTypeInvalid,
}

// ChecksFormat reports whether the API server checks strings of that format. It ignores one that it does not know.
func ChecksFormat(name string) bool {
	s := spec.StrFmtProperty(name)
	return name != "" && validation.GetUnrecognizedFormats(s, environment.DefaultCompatibilityVersion()) == nil
}
