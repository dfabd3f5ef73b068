package restate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	ujregistry "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/pkg/migration"
)

// object is JSON as the API server holds it.
type object = map[string]any

func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is JSON already, or an API type
	return bytes.TrimSpace(text.Bytes())
}

// kind is a subject with its CRD. It is not safe for concurrent use.
type kind struct {
	subject
	planned    *migration.Kind
	definition *apiextensionsv1.CustomResourceDefinition
	scheme     *runtime.Scheme
	// versions are those that the converters serve, the oldest first.
	versions []*version
	hubAt    int
}

type version struct {
	kschema.GroupVersionKind
	schema    *schema.Node
	validator *validator.Validator
}

func newKind(s subject, planned *migration.Kind, names []string, scheme *runtime.Scheme) (*kind, error) {
	definition, err := planned.Definition()
	if err != nil {
		return nil, err
	}
	k := &kind{subject: s, planned: planned, definition: definition, scheme: scheme, hubAt: slices.Index(names, s.hub)}
	if k.hubAt < 0 { // it is a bump's, and the adapter then takes the last of the provider's own
		k.hubAt = len(names) - 1
	}
	for _, name := range names {
		v, source := new(version), crd.Version(definition, name)
		v.Group, v.Version, v.Kind = definition.Spec.Group, name, definition.Spec.Names.Kind
		if v.schema, err = schema.FromVersion(source); err != nil {
			return nil, err
		}
		if v.validator, err = validator.New(withoutRules(source.Schema.OpenAPIV3Schema.DeepCopy())); err != nil {
			return nil, fmt.Errorf("version %s: %w", name, err)
		}
		k.versions = append(k.versions, v)
	}
	return k, nil
}

// withoutRules removes CEL rules. upjet's only ask for fields, which would hide what happens without those.
func withoutRules(props *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	if props == nil {
		return nil
	}
	props.XValidations = nil
	for name, field := range props.Properties {
		props.Properties[name] = *withoutRules(&field)
	}
	if props.Items != nil {
		withoutRules(props.Items.Schema)
	}
	if props.AdditionalProperties != nil {
		withoutRules(props.AdditionalProperties.Schema)
	}
	return props
}

// checkTypes fails unless upjet can run the converters on every version.
func (k *kind) checkTypes() error {
	scope := &registry.cluster
	if k.isNamespaced() {
		scope = &registry.namespaced
	}
	for _, v := range k.versions {
		typed, err := k.empty(v)
		if err != nil {
			return err
		}
		if scope.Resources[typed.GetTerraformResourceType()] != k.registered {
			return errors.New("upjet does not find its converters by its scope and its Terraform resource")
		}
	}
	return nil
}

func (k *kind) isNamespaced() bool { return k.definition.Spec.Scope == apiextensionsv1.NamespaceScoped }

func (k *kind) empty(v *version) (resource.Terraformed, error) {
	made, err := k.scheme.New(v.GroupVersionKind)
	if err != nil {
		return nil, fmt.Errorf("the scheme has no Go type for %s", v.Version)
	}
	typed, ok := made.(resource.Terraformed)
	if !ok {
		return nil, fmt.Errorf("the Go type of %s lacks upjet's methods", v.Version)
	}
	typed.GetObjectKind().SetGroupVersionKind(v.GroupVersionKind)
	return typed, nil
}

func (k *kind) typed(v *version, text []byte) (resource.Terraformed, error) {
	typed, err := k.empty(v)
	if err != nil {
		return nil, err
	}
	return typed, kjson.UnmarshalCaseSensitivePreserveInts(text, typed)
}

// shown returns a value of a version's Go type as the API server would then serve it: pruned and defaulted.
func (v *version) shown(typed resource.Terraformed) (object, error) {
	var o object
	if err := kjson.UnmarshalCaseSensitivePreserveInts(encode(typed), &o); err != nil {
		return nil, err
	}
	return v.validator.Read(o).Object, nil
}

// failure is an error or a panic in upjet's conversion. Its converter is nil if none of them was running.
type failure struct {
	error
	converter *converter
}

// byUpjet converts as the provider's webhook does: between two versions that are not the hub, by way of it.
func (k *kind) byUpjet(source object, from, to int) (result object, failed *failure) {
	k.running = nil
	defer func() {
		if cause := recover(); cause != nil {
			result, failed = nil, &failure{fmt.Errorf("panic: %v", cause), k.running}
		}
	}()
	stops := []int{to}
	if from != k.hubAt && to != k.hubAt {
		stops = []int{k.hubAt, to}
	}
	current, err := k.typed(k.versions[from], encode(source))
	for i := 0; err == nil && i < len(stops); i++ {
		previous := current
		if current, err = k.empty(k.versions[stops[i]]); err == nil {
			err = ujregistry.RoundTrip(current, previous)
		}
	}
	if err == nil {
		result, err = k.versions[to].shown(current)
	}
	if err != nil {
		return nil, &failure{err, k.running}
	}
	return result, nil
}
