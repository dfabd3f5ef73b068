package crd

import (
	"weak"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Definition decodes the whole of it, for callers that will not change it. They
// share the result until it is collected: it is several times the size of its text.
func (c *CRD) Definition() (*apiextensionsv1.CustomResourceDefinition, error) {
	if earlier := c.decoded.Load(); earlier != nil {
		if definition := earlier.Value(); definition != nil {
			return definition, nil
		}
	}
	definition, err := c.Decode()
	c.decoded.Store(new(weak.Make(definition)))
	return definition, err
}

// Decode is Definition with a result of the caller's own.
func (c *CRD) Decode() (*apiextensionsv1.CustomResourceDefinition, error) {
	definition, ok := decodeInParts(c.JSON)
	if !ok {
		definition = new(apiextensionsv1.CustomResourceDefinition)
		if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(c.JSON), definition); err != nil {
			return nil, c.Errorf("%s is not a valid CRD: %w; fix that field", c.Name, err)
		}
	}
	if c.managed {
		definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		definition.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	}
	return definition, nil
}

// decodeInParts walks the schemas itself, since the library scans a list's items
// again for each list around them. It gives up on anything odd, for the library to name.
func decodeInParts(text string) (*apiextensionsv1.CustomResourceDefinition, bool) {
	parser := jsontree.Borrow()
	defer parser.Return()
	root, _ := parser.Parse(text) // documents hold only valid JSON
	var schemas []*jsontree.Node
	for _, version := range root.Get("spec").Get("versions").Items() {
		schemas = append(schemas, version.Get("schema").Get("openAPIV3Schema"))
		version.Get("schema").Set("openAPIV3Schema", jsontree.NewObject())
	}
	definition := new(apiextensionsv1.CustomResourceDefinition)
	ok := kjson.UnmarshalCaseSensitivePreserveInts(root.Append(nil), definition) == nil
	for i, schema := range schemas {
		ok = ok && decodeSchema(schema, definition.Spec.Versions[i].Schema.OpenAPIV3Schema)
	}
	return definition, ok
}

// decodeSchema takes out of n the members that nearly every schema has, and leaves the rest to the library.
func decodeSchema(n *jsontree.Node, props *apiextensionsv1.JSONSchemaProps) bool {
	ok := n.Kind() == jsontree.Object
	for name, value := range n.Members() {
		switch kind := value.Kind(); {
		case name == "description" && kind == jsontree.String:
			props.Description = value.Text()
		case name == "type" && kind == jsontree.String:
			props.Type = value.Text()
		case name == "items" && kind == jsontree.Object:
			props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(apiextensionsv1.JSONSchemaProps)}
			ok = ok && decodeSchema(value, props.Items.Schema)
		case name == "properties" && kind == jsontree.Object:
			ok = ok && decodeProperties(value, props)
		default:
			continue
		}
		n.Set(name, nil)
	}
	return ok && (n.Len() == 0 || kjson.UnmarshalCaseSensitivePreserveInts(n.Append(nil), props) == nil)
}

func decodeProperties(n *jsontree.Node, props *apiextensionsv1.JSONSchemaProps) bool {
	props.Properties = make(map[string]apiextensionsv1.JSONSchemaProps, n.Len())
	field := new(apiextensionsv1.JSONSchemaProps)
	for name, value := range n.Members() {
		if !decodeSchema(value, field) {
			return false
		}
		props.Properties[name], *field = *field, apiextensionsv1.JSONSchemaProps{}
	}
	return true
}
