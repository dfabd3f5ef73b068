package roundtrip

import (
	"encoding/base64"
	"fmt"
	"math"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// version knows what fits one version of a CRD.
type version struct {
	name       string
	schema     *schema.Node
	structural *structural.Structural
	// planned is the schema as a plan's types have it. The two differ only in `additionalProperties: true`,
	// which keeps any key and any scalar, but no key inside a value.
	planned     *structural.Structural
	hasNullable bool
}

func newVersion(source *apiextensionsv1.CustomResourceDefinitionVersion) (*version, error) {
	if source.Schema == nil || source.Schema.OpenAPIV3Schema == nil {
		return nil, fmt.Errorf("version %s has no schema", source.Name)
	}
	root, err := schema.FromVersion(source)
	if err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(root.Props, &internal, nil)
	if err != nil {
		return nil, err
	}
	pruner, err := structural.NewStructural(&internal)
	if err != nil {
		return nil, fmt.Errorf("version %s: %w", source.Name, err)
	}
	return &version{source.Name, root, pruner, asPlanned(pruner), root.Shape().HasNullable()}, nil
}

// prune removes the fields that the API server would prune, and those of the wrong type.
func (v *version) prune(o object) { v.pruneBy(v.structural, o) }

// pruneBy also lists them.
func (v *version) pruneBy(s *structural.Structural, o object) (problems []string) {
	options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	for _, path := range pruning.PruneWithOptions(o, s, true, options) {
		problems = append(problems, path+": "+v.name+" would prune it")
	}
	checkTypes(o, v.schema, make(fieldpath.Path, 0, 16), &problems)
	return problems
}

// checkTypes reports whether a value can stay. Null fits only nullable fields and free-form content.
func checkTypes(value any, n *schema.Node, path fieldpath.Path, problems *[]string) bool {
	if n == nil || n.Type == shape.Any || value == nil && n.IsNullable() {
		return true
	}
	if !hasType(value, n.Type) {
		*problems = append(*problems, fmt.Sprintf("%s: %.80s is no %s", path, encode(value), n.Describe()))
		return false
	}
	fits := true
	switch value := value.(type) {
	case object:
		for _, name := range sortedKeys(value) {
			stays := checkTypes(value[name], n.Member(name), append(path, fieldpath.Segment{Name: name}), problems)
			if !stays {
				delete(value, name)
			}
		}
	case []any:
		for i, item := range value {
			fits = checkTypes(item, n.Items, path.Item(i), problems) && fits
		}
	}
	return fits
}

func hasType(value any, want shape.Type) bool {
	switch value := value.(type) {
	case object:
		return want == shape.Object
	case []any:
		return want == shape.List
	case bool:
		return want == shape.Bool
	case float64:
		return want == shape.Number
	case int64:
		return want == shape.Number || want == shape.Int ||
			(want == shape.Int32 || want == shape.IntOrString) && value >= math.MinInt32 && value <= math.MaxInt32
	case string:
		return hasFormat(value, want)
	}
	return false
}

func hasFormat(text string, want shape.Type) bool {
	var err error
	switch want {
	case shape.Time:
		_, err = time.Parse(time.RFC3339, text)
	case shape.Bytes:
		_, err = base64.StdEncoding.DecodeString(text)
	default:
		return want == shape.String || want == shape.IntOrString
	}
	return err == nil
}
