package migration

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
)

// FromDefinitions is Load for CRDs that were read from a cluster. A kind that the
// config does not name has the rules that are stamped into its CRD. Crossplane leaves those
// on the ManagedResourceDefinition or the XRD: first copy its annotations to the CRD.
func FromDefinitions(definitions []*apiextensionsv1.CustomResourceDefinition, configPath string) (*Project, error) {
	return LoadDefinitions(definitions, Sources{Config: configPath})
}

// LoadDefinitions is [FromDefinitions] with the other sources too. The definitions take the place of their CRDs.
func LoadDefinitions(definitions []*apiextensionsv1.CustomResourceDefinition, sources Sources) (*Project, error) {
	return loadProject(sources, func(...string) ([]*crd.CRD, error) { return crdsOf(definitions) })
}

func crdsOf(definitions []*apiextensionsv1.CustomResourceDefinition) ([]*crd.CRD, error) {
	documents := make([]document.Document, len(definitions))
	for i, definition := range definitions {
		var err error
		documents[i], err = crd.AsDocument(definition, document.Position{File: "the cluster's " + definition.Name})
		if err != nil {
			return nil, err
		}
	}
	crds, err := crd.FromDocuments(documents)
	if err != nil {
		return nil, err
	}
	return crd.Unique(crds)
}
