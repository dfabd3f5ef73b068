package migration

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/compat"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

type (
	definition = apiextensionsv1.CustomResourceDefinition
	version    = apiextensionsv1.CustomResourceDefinitionVersion
)

// changedDefinition compares what the versions share. The group and the plural are in the CRD's name.
func changedDefinition(old, current *definition) (changes []Change) {
	breaks := func(path string, change ChangeType, detail string) {
		changes = append(changes, Change{Path: path, Change: change, Breaking: true, Detail: detail})
	}
	was, is := old.Spec.Names, current.Spec.Names
	names := [][3]string{
		{"spec.names.kind", was.Kind, is.Kind}, {"spec.scope", string(old.Spec.Scope), string(current.Spec.Scope)},
	}
	if was.Kind == is.Kind {
		singular, list := strings.ToLower(is.Kind), is.Kind+"List" // the API server's defaults
		names = append(names,
			[3]string{"spec.names.singular", cmp.Or(was.Singular, singular), cmp.Or(is.Singular, singular)},
			[3]string{"spec.names.listKind", cmp.Or(was.ListKind, list), cmp.Or(is.ListKind, list)})
	}
	for _, name := range names {
		if name[1] != name[2] {
			breaks(name[0], NamesChanged, name[1]+" to "+name[2])
		}
	}
	if gone := missing(was.ShortNames, is.ShortNames); gone != "" {
		breaks("spec.names.shortNames", NamesChanged, "no longer "+gone)
	}
	if gone := missing(was.Categories, is.Categories); gone != "" {
		breaks("spec.names.categories", NamesChanged, "no longer "+gone)
	}
	if old.Spec.PreserveUnknownFields && !current.Spec.PreserveUnknownFields {
		breaks("spec.preserveUnknownFields", UnknownFieldsPruned, "")
	}
	return changes
}

func missing(before, after []string) string {
	return strings.Join(xslices.Filter(before, func(name string) bool { return !slices.Contains(after, name) }), ", ")
}

func changedVersion(earlier *definition, old, current *version) ([]ReleaseChange, error) {
	if current == nil || old.Served && !current.Served {
		// A version that was neither served nor stored has had its notice.
		inUse := old.Served || old.Storage
		return withoutWitnesses(Change{From: old.Name, To: old.Name, Change: VersionRemoved, Breaking: inUse}), nil
	}
	found, err := compat.Releases(earlier, old, current)
	around := slices.Concat(changedSubresources(old, current), changedQueries(old, current))
	if current.Deprecated && !old.Deprecated {
		around = append(around, Change{Change: VersionDeprecated})
	}
	changes := append(withoutWitnesses(around...), xslices.Map(found, changeOf)...)
	for i := range changes {
		changes[i].From, changes[i].To = old.Name, old.Name
	}
	return changes, err
}

func changedSubresources(old, current *version) (changes []Change) {
	var none apiextensionsv1.CustomResourceSubresources
	was, is := ptr.Deref(old.Subresources, none), ptr.Deref(current.Subresources, none)
	note := func(breaking bool, detail string) {
		changes = append(changes, Change{Change: SubresourceChanged, Breaking: breaking, Detail: detail})
	}
	root := old.Schema.OpenAPIV3Schema
	switch _, hasStatus := root.Properties["status"]; {
	case was.Status != nil && is.Status == nil:
		note(true, "status is no longer served")
	case was.Status == nil && is.Status != nil && (hasStatus || ptr.Deref(root.XPreserveUnknownFields, false)):
		note(true, "status is new, and a write to the object itself no longer sets its status")
	case was.Status == nil && is.Status != nil:
		note(false, "status is new")
	}
	switch a, b := was.Scale, is.Scale; {
	case a == nil && b != nil:
		note(false, "scale is new")
	case a == nil:
	case b == nil:
		note(true, "scale is no longer served")
	case a.SpecReplicasPath != b.SpecReplicasPath || a.StatusReplicasPath != b.StatusReplicasPath ||
		a.LabelSelectorPath != nil && !ptr.Equal(a.LabelSelectorPath, b.LabelSelectorPath):
		note(true, "scale has other paths")
	}
	return changes
}

// changedQueries compares what kubectl get can select and show. Columns are for people, so no program breaks.
func changedQueries(old, current *version) (changes []Change) {
	for _, field := range old.SelectableFields {
		if !slices.Contains(current.SelectableFields, field) {
			path := strings.TrimPrefix(field.JSONPath, ".")
			changes = append(changes, Change{Path: path, Change: SelectableFieldRemoved, Breaking: true})
		}
	}
	if gone := missing(columns(old), columns(current)); gone != "" {
		changes = append(changes, Change{Change: ColumnRemoved, Detail: "no longer " + gone})
	}
	return changes
}

func columns(v *version) (headings []string) {
	for _, column := range v.AdditionalPrinterColumns {
		headings = append(headings, strings.ToUpper(column.Name))
	}
	return headings
}

// undecoded lists the changes in what decoding drops, such as the keywords of a later Kubernetes.
func undecoded(earlier, current *crd.CRD) (changes []ReleaseChange) {
	old, next := earlier.Value().Get("spec"), current.Value().Get("spec")
	for _, was := range old.Get("versions").Items() {
		name := was.Get("name").Text()
		hasName := func(v *jsontree.Node) bool { return v.Get("name").Text() == name }
		is := xslices.Find(next.Get("versions").Slice(), hasName)
		if is == nil {
			continue
		}
		for _, change := range xslices.Map(compat.Undecoded(reflect.TypeFor[version](), was, is), changeOf) {
			change.From, change.To = name, name
			changes = append(changes, change)
		}
	}
	for _, name := range []string{"versions", "state", "connectionDetails"} { // the last two are Crossplane's
		old.Set(name, nil)
		next.Set(name, nil)
	}
	spec := reflect.TypeFor[apiextensionsv1.CustomResourceDefinitionSpec]()
	return append(changes, xslices.Map(compat.Undecoded(spec, old, next), changeOf)...)
}
