package namespaced

import (
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// isSecretReference goes by shape too, since a reference to a managed resource may have such a name.
func isSecretReference(name string, field *schema.Node) bool {
	return strings.HasSuffix(name, "Ref") && field.Item().Field("name") != nil && field.Item().Field("policy") == nil
}

// prune takes out of a value what the new kind's schema has no place for, and reports that.
func (m *move) prune(path, name string, value *jsontree.Node, field *schema.Node) {
	newKind := m.old.kind.newKind.Name()
	switch {
	case field == nil && path == "spec.publishConnectionDetailsTo":
		m.lose(path, "namespaced kinds write connection details only to the Secret that "+connectionSecret+" names")
	case field == nil:
		m.lose(path, newKind+" has no such field")
	case field.IsScalar() && validation.HasPlaceholder(value.Text()):
	case !(&shape.Shape{Type: field.Type}).Admits(value):
		m.find(finding.InvalidValue, path, "%s takes %s here; write one", newKind, field.Describe())
	case !allows(field, value):
		m.find(finding.InvalidValue, path,
			"%s does not allow %s here; write a value that it does", newKind, value.Canonical())
	case field.IsList():
		for i, item := range value.Items() {
			m.prune(indexed(path, i), name, item, field.Items)
		}
	case field.IsObject():
		if isSecretReference(name, field) && field.Field("namespace") == nil {
			m.localize(path, value)
		}
		m.pruneMembers(path, value, field)
	}
}

func (m *move) pruneMembers(path string, object *jsontree.Node, fields *schema.Node) {
	for name, member := range object.Members() {
		field := fields.Member(name)
		if member.Kind() != jsontree.Null {
			m.prune(fieldpath.Join(path, name), name, member, field)
		}
		if member.Kind() == jsontree.Null || field == nil {
			object.Set(name, nil)
		}
	}
	for _, name := range fields.Props.Required {
		field := fields.Field(name)
		if !m.incomplete && object.Get(name) == nil && field != nil && field.Props.Default == nil {
			m.find(finding.InvalidValue, fieldpath.Join(path, name), "%s requires this; set it",
				m.old.kind.newKind.Name())
		}
	}
}

// localize drops a secret's namespace. No flag allows reading from another one: a provider
// that misses its password's Secret may generate a new password.
func (m *move) localize(path string, reference *jsontree.Node) {
	secret := "the Secret"
	if name := reference.Get("name").Text(); name != "" { // a patch may give it
		secret += " " + strconv.Quote(name)
	}
	switch namespace := reference.Get("namespace"); {
	case namespace == nil || namespace.Text() == m.Namespace:
	case path == "spec."+connectionSecret:
		m.warn(finding.SecretNamespace, path+".namespace",
			"the counterpart writes %s in %s instead of %s; point its readers there before removing the old object",
			secret, m.Namespace, namespace.Text())
	default:
		m.find(finding.SecretNamespace, path+".namespace", "a namespaced object can use only Secrets in its own "+
			"namespace; have %s in %s instead of %s, and say so here", secret, m.Namespace, namespace.Text())
	}
	reference.Set("namespace", nil)
}

func allows(field *schema.Node, value *jsontree.Node) bool {
	enum := field.Props.Enum
	return len(enum) == 0 || slices.ContainsFunc(enum, func(allowed apiextensionsv1.JSON) bool {
		parsed, err := jsontree.Parse(string(allowed.Raw))
		return err == nil && jsontree.Equal(parsed, value)
	})
}
