// Package crd finds and reads CustomResourceDefinitions, and as such also
// Crossplane's ManagedResourceDefinitions and CompositeResourceDefinitions.
package crd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"weak"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// CRD is one definition. Its schemas are decoded on first use.
type CRD struct {
	document.Document
	// Name is the definition's own, plural.group.
	Name        string
	Group, Kind string
	// Versions go from the oldest to the newest: by their names, until an [Ordering] is applied.
	Versions []string
	// Stamps are convgen's annotations.
	Stamps map[string]string
	// Derived says that Crossplane made it from a ManagedResourceDefinition or an XRD, and left the stamps there.
	Derived bool
	// XRD is the name of the CompositeResourceDefinition that it belongs to, or "".
	XRD string
	// InXRD says that it was read from that XRD, so its file holds another text than its JSON.
	InXRD bool

	managed bool
	decoded atomic.Pointer[weak.Pointer[apiextensionsv1.CustomResourceDefinition]]
}

// KindName returns Kind.group.
func (c *CRD) KindName() string {
	return c.Kind + "." + c.Group
}

// HasSpecOf reports whether two CRDs define the same, whatever their metadata is apart from the stamps.
func (c *CRD) HasSpecOf(other *CRD) bool {
	return c.JSON == other.JSON ||
		maps.Equal(c.Stamps, other.Stamps) && c.Value().Get("spec").String() == other.Value().Get("spec").String()
}

// Load reads the CRDs in files and folders, sorted by name. Other objects are skipped.
func Load(paths ...string) ([]*CRD, error) {
	return load(paths, parse)
}

func load(paths []string, parse func(file string, content []byte) ([]*CRD, error)) ([]*CRD, error) {
	crds, err := readAll(paths, parse)
	if err != nil {
		return nil, err
	}
	if len(crds) == 0 {
		return nil, errNone(paths)
	}
	return Unique(crds)
}

func readAll(paths []string, parse func(file string, content []byte) ([]*CRD, error)) ([]*CRD, error) {
	files, err := filesAt(paths)
	if err != nil {
		return nil, fmt.Errorf("%w; name the file or folder of the provider's CRDs with --crds", err)
	}
	found, err := parallel.Map(files, func(file File) ([]*CRD, error) {
		content, err := file.read()
		if err != nil {
			return nil, err
		}
		return parse(file.Name, content)
	})
	return slices.Concat(found...), err
}

func errNone(paths []string) error {
	return fmt.Errorf("%s: no CustomResourceDefinition found, and no XRD; name the file or folder that holds them",
		strings.Join(xslices.Map(paths, NameOf), ", "))
}

func parse(file string, content []byte) ([]*CRD, error) {
	documents, err := document.Parse(file, content)
	if err != nil {
		return nil, err
	}
	return FromDocuments(documents)
}

// FromDocuments returns the documents that are CRDs, and the CRDs in Lists.
func FromDocuments(documents []document.Document) ([]*CRD, error) {
	parser := jsontree.Borrow()
	defer parser.Return()
	var crds []*CRD
	for _, d := range documents {
		root, _ := parser.Parse(d.JSON) // documents hold only valid JSON
		var found []*CRD
		var err error
		if document.ListItems(root) != nil {
			found, err = FromDocuments(document.Objects([]document.Document{d}))
		} else if IsDefinition(root) {
			found, err = read(d, root)
		}
		if err != nil {
			return nil, err
		}
		crds = append(crds, found...)
	}
	return crds, nil
}

func read(d document.Document, root *jsontree.Node) (crds []*CRD, err error) {
	if isXRD(root) {
		crds, err = readXRD(d)
	} else {
		crds = make([]*CRD, 1)
		crds[0], err = readHead(d, root)
	}
	if err != nil {
		return nil, d.Errorf("%w", err)
	}
	return crds, nil
}

// Unique sorts CRDs by name, and drops exact repeats and those that come with their
// ManagedResourceDefinition or XRD. Two that differ are an error.
func Unique(crds []*CRD) ([]*CRD, error) {
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(crds, func(a, b *CRD) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), rank[a.isSource()]-rank[b.isSource()])
	})
	var unique []*CRD
	byKind := map[string]*CRD{}
	for _, c := range crds {
		first := byKind[c.KindName()]
		if first == nil {
			unique, byKind[c.KindName()] = append(unique, c), c
		} else if first.JSON != c.JSON && !first.standsFor(c) {
			return nil, c.Errorf("%s is also defined, differently, at %s; keep one of the two",
				c.KindName(), first.Position)
		}
	}
	return unique, nil
}

func readHead(object document.Document, root *jsontree.Node) (*CRD, error) {
	managed, apiVersion := isManaged(root), root.Get("apiVersion").Text()
	if !managed && apiVersion != apiextensionsv1.SchemeGroupVersion.String() {
		return nil, fmt.Errorf("the CRD's apiVersion is %q; use %s", apiVersion, apiextensionsv1.SchemeGroupVersion)
	}
	spec := root.Get("spec")
	c := &CRD{
		Document: object,
		Name:     strings.Clone(root.Get("metadata").Get("name").Text()),
		Group:    strings.Clone(spec.Get("group").Text()),
		Kind:     strings.Clone(spec.Get("names").Get("kind").Text()),
		managed:  managed,
	}
	c.readMetadata(root.Get("metadata"))
	// These names become file names and Go identifiers.
	switch {
	case len(validation.IsDNS1123Subdomain(c.Name)) > 0:
		return nil, fmt.Errorf("metadata.name is %q; a CRD needs one like widgets.example.org", c.Name)
	case len(validation.IsDNS1123Subdomain(c.Group)) > 0:
		return nil, fmt.Errorf("spec.group is %q; a CRD needs one like example.org", c.Group)
	case len(validation.IsDNS1035Label(strings.ToLower(c.Kind))) > 0:
		return nil, fmt.Errorf("spec.names.kind is %q; a CRD needs one like Widget", c.Kind)
	case spec.Get("versions").Item(0) == nil:
		return nil, errors.New("spec.versions lists no version; a CRD needs at least one")
	}
	for i, v := range spec.Get("versions").Items() {
		name := strings.Clone(v.Get("name").Text())
		if len(validation.IsDNS1035Label(name)) > 0 || slices.Contains(c.Versions, name) {
			return nil, fmt.Errorf("spec.versions[%d].name is %q; each version needs a name of its own, like v1beta1",
				i, name)
		}
		if v.Get("schema").Get("openAPIV3Schema").Kind() != jsontree.Object {
			return nil, fmt.Errorf("version %s has no schema.openAPIV3Schema; add it", name)
		}
		c.Versions = append(c.Versions, name)
	}
	slices.SortFunc(c.Versions, apiversion.ByAge)
	return c, nil
}

// Version returns a version of a definition, or nil.
func Version(
	definition *apiextensionsv1.CustomResourceDefinition, name string,
) *apiextensionsv1.CustomResourceDefinitionVersion {
	for i := range definition.Spec.Versions {
		if definition.Spec.Versions[i].Name == name {
			return &definition.Spec.Versions[i]
		}
	}
	return nil
}

// StorageVersion returns the name of the version that objects are stored in.
func StorageVersion(definition *apiextensionsv1.CustomResourceDefinition) string {
	isStored := func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage }
	return xslices.Find(definition.Spec.Versions, isStored).Name
}

// UsesWebhook reports whether the API server asks a webhook to convert.
func UsesWebhook(definition *apiextensionsv1.CustomResourceDefinition) bool {
	return definition.Spec.Conversion != nil && definition.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}
