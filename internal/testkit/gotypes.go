package testkit

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/shape"
)

// WriteAPIs writes Go types in upjet's style for the CRDs at a path that have
// several versions, under dir/apis. It writes no deep-copy methods.
func WriteAPIs(t testing.TB, dir, crdPath string) {
	t.Helper()
	crds, err := crd.Load(crdPath)
	Must(t, err)
	for _, c := range slices.DeleteFunc(crds, func(c *crd.CRD) bool { return len(c.Versions) < 2 }) {
		definition, err := c.Decode()
		Must(t, err)
		for _, version := range c.Versions {
			root, err := schema.FromVersion(crd.Version(definition, version))
			Must(t, err)
			folder := fmt.Sprintf("apis/%s/%s/", strings.ReplaceAll(c.Group, ".", ""), version)
			Write(t, dir, folder+"doc.go", fmt.Sprintf("// +groupName=%s\npackage %s\n", c.Group, version))
			var w typeWriter
			w.declare(c.Kind, root, "metav1.TypeMeta `json:\",inline\"`\n"+
				"metav1.ObjectMeta `json:\"metadata,omitempty\"`\n")
			Write(t, dir, folder+"zz_"+strings.ToLower(c.Kind)+"_types.go",
				fmt.Sprintf(typesFile, version, strings.Join(w.declarations, "\n")))
		}
	}
}

const typesFile = `package %s

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var _, _, _ = extv1.JSON{}, intstr.IntOrString{}, resource.Quantity{}

%s`

type typeWriter struct{ declarations []string }

func (w *typeWriter) declare(name string, block *schema.Node, embedded string) {
	fields := embedded
	for _, field := range block.Names() {
		goName := strings.ToUpper(field[:1]) + field[1:]
		goType := w.typeOf(name, goName, block.Fields[field])
		// upjet's own blocks are never absent, and nor are some of its secret references.
		if slices.Contains([]string{"spec", "status", "forProvider", "initProvider", "atProvider"}, field) ||
			strings.HasSuffix(field, "0SecretRef") {
			goType = strings.TrimPrefix(goType, "*")
		}
		fields += fmt.Sprintf("%s %s `json:\"%s,omitempty\"`\n", goName, goType, field)
	}
	w.declarations = append(w.declarations, fmt.Sprintf("type %s struct {\n%s}\n", name, fields))
}

func (w *typeWriter) typeOf(parent, field string, n *schema.Node) string {
	switch {
	case field == "Quantity":
		return "*resource.Quantity"
	case n.IsList():
		item := w.typeOf(parent, field, n.Items)
		if n.Items.IsObject() {
			item = strings.TrimPrefix(item, "*")
		}
		return "[]" + item
	case n.IsMap() && n.Others != schema.Anything:
		return "map[string]" + w.typeOf(parent, field, n.Others)
	case n.Others != nil:
		return "*extv1.JSON"
	case n.IsObject():
		hash := fnv.New32a() // deep paths would make names too long
		fmt.Fprint(hash, parent)
		name := fmt.Sprintf("%s%x", field, hash.Sum32())
		w.declare(name, n, "")
		return "*" + name
	}
	return map[shape.Type]string{
		shape.String: "*string", shape.Bytes: "[]byte", shape.Time: "*metav1.Time",
		shape.Number: "*float64", shape.Int: "*int64",
		shape.Int32: "*int32", shape.Bool: "*bool", shape.IntOrString: "*intstr.IntOrString", shape.Any: "*extv1.JSON",
	}[n.Type]
}
