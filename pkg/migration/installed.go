package migration

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
)

// FromDefinitions is Load for CRDs that were read from a cluster. A kind that the
// config does not name has the rules that are stamped into its CRD. Crossplane v2 leaves
// those on the ManagedResourceDefinition: first copy its annotations to the CRD.
func FromDefinitions(definitions []*apiextensionsv1.CustomResourceDefinition, configPath string) (*Project, error) {
	return loadProject(Sources{Config: configPath}, func(...string) ([]*crd.CRD, error) { return crdsOf(definitions) })
}

func crdsOf(definitions []*apiextensionsv1.CustomResourceDefinition) ([]*crd.CRD, error) {
	documents := make([]document.Document, len(definitions))
	for i, definition := range definitions {
		typed := *definition // a client strips the type from what it lists
		typed.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		text, err := json.Marshal(&typed)
		if err != nil {
			return nil, err
		}
		documents[i].File, documents[i].JSON = "the cluster's "+typed.Name, string(text)
	}
	crds, err := crd.FromDocuments(documents)
	if err != nil {
		return nil, err
	}
	return crd.Unique(crds)
}
