package crd

import (
	"weak"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"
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
	definition := new(apiextensionsv1.CustomResourceDefinition)
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(c.JSON), definition); err != nil {
		return nil, c.Errorf("%s is not a valid CRD: %w; fix that field", c.Name, err)
	}
	if c.managed {
		definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		definition.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	}
	return definition, nil
}
