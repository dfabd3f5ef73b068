package apiserver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// CRD is a CustomResourceDefinition.
type CRD = apiextensionsv1.CustomResourceDefinition

// LoadCRDs reads the CRDs in the YAML files that match a glob pattern. A file may
// hold several documents; those of other kinds are skipped.
func LoadCRDs(files fs.FS, pattern string) ([]*CRD, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	var crds []*CRD
	for _, name := range names {
		found, err := loadFile(files, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		crds = append(crds, found...)
	}
	if len(crds) == 0 {
		return nil, fmt.Errorf("no CRDs in %s", pattern)
	}
	return crds, nil
}

func loadFile(files fs.FS, name string) ([]*CRD, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var crds []*CRD
	for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
		crd := &CRD{}
		err := decoder.Decode(crd)
		if errors.Is(err, io.EOF) {
			return crds, nil
		}
		if err != nil {
			return nil, err
		}
		if crd.Kind == "CustomResourceDefinition" {
			crds = append(crds, crd)
		}
	}
}
