// Package observed says whether a provider has seen a setting in the cloud. A
// value that goes from initProvider to forProvider is enforced from then on, so
// every command that moves one asks here.
package observed

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
)

// The three blocks of a managed resource.
var (
	ForProvider  = fieldpath.Of("spec", "forProvider")
	InitProvider = fieldpath.Of("spec", "initProvider")
	AtProvider   = fieldpath.Of("status", "atProvider")
)

// In returns the same place in another of the three blocks.
func In(block, path fieldpath.Path) fieldpath.Path { return block.With(path[len(block):]...) }

// IsSetting is true for a member that is a scalar, or a list of scalars, which moves whole.
func IsSetting(path fieldpath.Path, value *jsontree.Node) bool {
	if value.Kind() == jsontree.Array {
		value = value.Item(0)
	}
	return !path[len(path)-1].IsItem() && value.Kind() > jsontree.Null && value.Kind() < jsontree.Array
}

// Object is a managed resource, with its version's schema.
type Object struct {
	Value  *jsontree.Node
	Schema *apiextensionsv1.JSONSchemaProps
}

// Verdict is what an object says about a setting.
type Verdict int

// The verdicts, from the weakest to the strongest.
const (
	Silent Verdict = iota
	Agrees
	Differs
)

// Compare holds a setting against the value at a path. A scalar agrees with its cast, and a set has no order.
func (o Object) Compare(path fieldpath.Path, setting *jsontree.Node) Verdict {
	unordered := o.isSet(path) || len(path) > len(ForProvider) && o.isSet(In(ForProvider, path))
	switch value := path.In(o.Value); {
	case value == nil:
		return Silent
	case slices.Equal(spellings(value, unordered), spellings(setting, unordered)):
		return Agrees
	}
	return Differs
}

// Observed is Compare for the same place in atProvider. A field that the provider
// does not report says nothing, but a map without the key or a shorter list does.
func (o Object) Observed(path fieldpath.Path, setting *jsontree.Node) Verdict {
	path = In(AtProvider, path)
	verdict := o.Compare(path, setting)
	for end := len(path) - 1; end > len(AtProvider) && verdict == Silent; end-- {
		if outer := path[:end]; outer.In(o.Value) != nil {
			if props := o.schemaAt(outer); path[end].IsItem() || props != nil && props.AdditionalProperties != nil {
				return Differs
			}
			break
		}
	}
	return verdict
}

func (o Object) isSet(path fieldpath.Path) bool {
	list := o.schemaAt(path)
	return list != nil && list.XListType != nil && *list.XListType == "set"
}

func (o Object) schemaAt(path fieldpath.Path) *apiextensionsv1.JSONSchemaProps {
	props := o.Schema
	for i := 0; i < len(path) && props != nil; i++ {
		switch field, declared := props.Properties[path[i].Name]; {
		case path[i].IsItem() && props.Items != nil:
			props = props.Items.Schema
		case declared:
			props = &field
		case props.AdditionalProperties != nil:
			props = props.AdditionalProperties.Schema
		default:
			return nil
		}
	}
	return props
}

func spellings(value *jsontree.Node, unordered bool) (texts []string) {
	if value.Kind() != jsontree.Array {
		value = jsontree.NewArray(value)
	}
	for _, item := range value.Items() {
		texts = append(texts, cmp.Or(item.Text(), item.Content()))
	}
	if unordered {
		slices.Sort(texts)
	}
	return texts
}
