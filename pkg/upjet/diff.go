package upjet

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/types/name"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// attribute is a path in a Terraform resource. It may have list indexes, set hashes and map keys.
type attribute []string

var errNoDiff = errors.New("the connector's client is not upjet's SDK or framework client, and wraps neither")

// requiresNew returns the attributes for which a client's Update would refuse after its last Observe.
func requiresNew(client managed.ExternalClient, r *config.Resource) ([]attribute, error) {
	if diff := heldBy[terraform.InstanceDiff](reflect.ValueOf(client), mostWrappers); diff != nil {
		return requiresNewInSDK(diff, r.TerraformResource), nil
	}
	plan := heldBy[tfprotov6.PlanResourceChangeResponse](reflect.ValueOf(client), mostWrappers)
	if plan == nil {
		return nil, errNoDiff
	}
	var attributes []attribute
	for _, path := range plan.RequiresReplace {
		var names attribute
		for _, step := range path.Steps() {
			if name, isName := step.(tftypes.AttributeName); isName {
				names = append(names, string(name))
			}
		}
		attributes = append(attributes, names)
	}
	return attributes, nil
}

// requiresNewInSDK takes a set's item as one value. A change to any of its fields
// makes it another item, and the SDK marks only those that have ForceNew.
func requiresNewInSDK(diff *terraform.InstanceDiff, resource *schema.Resource) (attributes []attribute) {
	marked := map[string]bool{}
	for key, change := range diff.Attributes {
		if change != nil && change.RequiresNew {
			marked[valueAround(key, resource)] = true
		}
	}
	for key, change := range diff.Attributes {
		if change != nil && marked[valueAround(key, resource)] && (change.RequiresNew || change.Old != change.New) {
			attributes = append(attributes, strings.Split(key, "."))
		}
	}
	return attributes
}

// valueAround returns the key of the outermost item of a set that holds an attribute, or else the attribute's own.
func valueAround(key string, block *schema.Resource) string {
	names := strings.Split(key, ".")
	for i := 0; block != nil && i+2 < len(names); i += 2 {
		field := block.SchemaMap()[names[i]]
		if field == nil {
			break
		}
		if field.Type == schema.TypeSet {
			return strings.Join(names[:i+2], ".")
		}
		block, _ = field.Elem.(*schema.Resource)
	}
	return key
}

// mostWrappers ends the search in clients that refer to each other.
const mostWrappers = 8

// heldBy returns the *T in a client, or in one that it wraps. upjet does not export
// its diff, and to compute another would be to guess at its merge and its filters.
func heldBy[T any](client reflect.Value, depth int) *T {
	for client.Kind() == reflect.Interface || client.Kind() == reflect.Pointer {
		client = client.Elem()
	}
	if client.Kind() != reflect.Struct || depth == 0 {
		return nil
	}
	for _, field := range client.Fields() {
		if field.Type() == reflect.TypeFor[*T]() {
			return (*T)(field.UnsafePointer())
		}
		if !field.Type().Implements(reflect.TypeFor[managed.ExternalClient]()) {
			continue
		}
		if held := heldBy[T](field, depth-1); held != nil {
			return held
		}
	}
	return nil
}

// normalized returns the SDK's attributes in which different values can mean the same.
func normalized(parent attribute, block *schema.Resource) (attributes []attribute) {
	if block == nil {
		return nil
	}
	normalizes := func(s *schema.Schema) bool { return s != nil && (s.StateFunc != nil || s.DiffSuppressFunc != nil) }
	for name, field := range block.SchemaMap() {
		path := append(slices.Clone(parent), name)
		element, _ := field.Elem.(*schema.Schema)
		if normalizes(field) || normalizes(element) {
			attributes = append(attributes, path)
		} else if nested, ok := field.Elem.(*schema.Resource); ok {
			attributes = append(attributes, normalized(path, nested)...)
		}
	}
	return attributes
}

// inAPI returns the attributes' paths under forProvider, by the tags of its Go type.
func inAPI(parameters reflect.Type, attributes []attribute) []fieldpath.Path {
	paths := make([]fieldpath.Path, len(attributes))
	for i, names := range attributes {
		paths[i] = pathIn(nil, parameters, names)
	}
	return paths
}

func pathIn(path fieldpath.Path, block reflect.Type, names attribute) fieldpath.Path {
	switch {
	case len(names) == 0:
		return path
	case block.Kind() == reflect.Pointer || block.Kind() == reflect.Slice:
		return pathIn(path, block.Elem(), names)
	case block.Kind() == reflect.Map && isBlock(block.Elem()):
		return pathIn(path.With(fieldpath.EveryKey), block.Elem(), names)
	case block.Kind() != reflect.Struct:
		return path
	case strings.Trim(names[0], "0123456789~#%") == "": // an index, a hash or a count
		return pathIn(path, block, names[1:])
	}
	secret := name.NewFromSnake(names[0]).LowerCamelComputed + "SecretRef"
	for field := range block.Fields() {
		inTerraform, _, _ := strings.Cut(field.Tag.Get("tf"), ",")
		inJSON, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if inJSON == secret {
			return path.Child(inJSON)
		}
		if inTerraform == names[0] {
			return pathIn(path.Child(inJSON), field.Type, names[1:])
		}
	}
	// forProvider lacks it. Its block must not stand in for it, or its neighbours would.
	return path.Child(names[0])
}

func isBlock(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct
}

// parametersOf returns the Go type of an object's forProvider.
func parametersOf(object reflect.Type) (reflect.Type, error) {
	if spec, found := object.Elem().FieldByName("Spec"); found {
		if parameters, found := spec.Type.FieldByName("ForProvider"); found {
			return parameters.Type, nil
		}
	}
	return nil, errors.New(object.String() + " has no field Spec.ForProvider")
}
