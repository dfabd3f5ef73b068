package namespaced

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

var allExamples = flag.Bool("all-examples", false, "move every example file of a large provider, not a sample")

// TestRealExamples takes each file through both phases, as if its objects were live and had external names.
func TestRealExamples(t *testing.T) {
	testkit.Providers(t, []string{"aws", "azuread"}, func(t *testing.T, _, root string) {
		catalog, err := migration.Open(migration.Sources{CRDs: []string{filepath.Join(root, "crds")}})
		testkit.Must(t, err)
		files, err := document.Files(filepath.Join(root, "examples"))
		testkit.Must(t, err)
		var added, refused, removed int
		for i, file := range files {
			if !*allExamples && i%(1+len(files)/300) != 0 {
				continue
			}
			objects := exampleObjects(file)
			options := Options{Catalog: catalog, Namespace: "upbound-system", Live: asLive(objects)}
			outcomes := run(t, AddNew, objects, options)
			for _, o := range outcomes {
				if o.New != nil {
					added++
					checkAgainstCRD(t, catalog, file, o.New)
				}
				refused += min(1, len(o.Findings))
				for _, finding := range o.Findings {
					t.Log(strings.TrimPrefix(file, root), finding)
				}
			}
			after := applied(objects, outcomes)
			options.Live = asLive(after)
			if again := applied(after, run(t, AddNew, after, options)); fmt.Sprint(again) != fmt.Sprint(after) {
				t.Errorf("%s: a second run changed it", file)
			}
			removed += len(after) - len(applied(after, run(t, RemoveOld, after, options)))
		}
		t.Logf("%d counterparts, %d objects refused, %d old objects removed", added, refused, removed)
		if added <= refused || removed <= added/2 || removed > added {
			t.Error("most objects should move")
		}
	})
}

// exampleObjects skips the few files that are no YAML until a test tool has filled them in.
func exampleObjects(file string) (objects nodes) {
	documents, _ := document.Load(file)
	for _, d := range document.Objects(documents) {
		if object, _ := jsontree.Parse(d.JSON); object.Kind() == jsontree.Object {
			objects = append(objects, object)
		}
	}
	return objects
}

func asLive(objects nodes) (live nodes) {
	for _, object := range objects {
		object = object.Clone()
		if externalName(object) == "" {
			object.Block("metadata").Block("annotations").Set(record.ExternalNameKey, jsontree.NewString("id-"+metadata(object, "name").Text()))
		}
		status, _ := jsontree.Parse(`{"conditions": [{"type": "Synced", "status": "True"}]}`)
		object.Set("status", status)
		live = append(live, object)
	}
	return live
}

func checkAgainstCRD(t *testing.T, catalog *migration.Catalog, file string, next *jsontree.Node) {
	group, version, _ := strings.Cut(next.Get("apiVersion").Text(), "/")
	kind, err := catalog.Kind(next.Get("kind").Text() + "." + group)
	testkit.Must(t, err)
	definition, err := kind.Definition()
	testkit.Must(t, err)
	var props apiextensions.JSONSchemaProps
	testkit.Must(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Version(definition, version).Schema.OpenAPIV3Schema, &props, nil))
	schema, err := structural.NewStructural(&props)
	testkit.Must(t, err)
	var decoded map[string]any
	testkit.Must(t, json.Unmarshal(next.Append(nil), &decoded))
	if pruned := pruning.PruneWithOptions(decoded, schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); len(pruned) > 0 {
		t.Errorf("%s: %s loses %v", file, kind.Name(), pruned)
	}
	if err := validate.AgainstSchema(schema.ToKubeOpenAPI(), decoded, strfmt.Default); err != nil || definition.Spec.Scope != apiextensionsv1.NamespaceScoped {
		t.Errorf("%s: %s: %v", file, kind.Name(), err)
	}
}
