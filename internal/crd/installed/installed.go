// Package installed reads the CRDs of a cluster, with the rules that Crossplane leaves out of them.
package installed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ErrNothingToReplace says that the cluster has none of a release's CRDs.
var ErrNothingToReplace = errors.New("it has no CRD that this release would replace")

// Selection narrows what is read. Its zero value takes all.
type Selection struct {
	// Group takes an API group and its subgroups, or the CRD of that name.
	Group string
	// Release takes what those CRDs would replace, so that other packages' CRDs do not count as removed.
	Release []*crd.CRD
}

// definition is a CRD, and the ManagedResourceDefinition or XRD that Crossplane made it from.
type definition struct {
	*object
	owner  metav1.OwnerReference
	origin *object
}

// Read returns a file for each definition, under its name. An XRD stands for its CRDs, and a CRD has the stamps
// of its ManagedResourceDefinition. The warnings are of CRDs whose rules the cluster does not tell.
func Read(ctx context.Context, config *rest.Config, chosen Selection) (files []crd.File, warnings []string, err error) {
	c, err := connect(config)
	if err != nil {
		return nil, nil, err
	}
	definitions, err := c.definitions(ctx, chosen.Group)
	if err != nil {
		return nil, nil, err
	}
	if chosen.Release != nil {
		definitions = replacedBy(chosen.Release, definitions)
	}
	if len(definitions) == 0 {
		return nil, nil, chosen.nothingFound()
	}
	for _, d := range definitions {
		if d.origin != nil && d.owner.Kind == crd.XRDKind {
			if !slices.ContainsFunc(files, func(f crd.File) bool { return f.Name == d.origin.Name }) {
				files = append(files, d.origin.file())
			}
			continue
		}
		if d.origin != nil {
			warnings = append(warnings, d.takeStamps()...)
		}
		files = append(files, d.file())
	}
	return files, warnings, nil
}

func (s Selection) nothingFound() error {
	const remedy = "check --kubeconfig and --context"
	switch {
	case s.Release != nil:
		return fmt.Errorf("%w; %s", ErrNothingToReplace, remedy)
	case s.Group != "":
		return errors.New("it has no CRD in that group; check its spelling, and " + remedy)
	}
	return errors.New("it has no CRD; " + remedy)
}

// definitions lists ManagedResourceDefinitions and XRDs only if a CRD has such an owner.
func (c client) definitions(ctx context.Context, group string) (definitions []definition, err error) {
	crds, err := c.list(ctx, "apiextensions.k8s.io/v1", "CustomResourceDefinition")
	if err != nil {
		return nil, err
	}
	origins := map[string][]*object{} // by kind
	for _, o := range crds {
		if group != "" && !strings.HasSuffix("."+o.Name, "."+group) {
			continue
		}
		d := definition{object: o, owner: xslices.Find(o.OwnerReferences, isOrigin)}
		if _, isListed := origins[d.owner.Kind]; !isListed && d.owner.Kind != "" {
			if origins[d.owner.Kind], err = c.list(ctx, d.owner.APIVersion, d.owner.Kind); err != nil {
				return nil, err
			}
		}
		// Without it the CRD keeps that owner, and planning warns that the rules are unknown.
		d.origin = xslices.Find(origins[d.owner.Kind], func(o *object) bool { return o.Name == d.owner.Name })
		definitions = append(definitions, d)
	}
	return definitions, nil
}

func isOrigin(owner metav1.OwnerReference) bool {
	return strings.HasPrefix(owner.APIVersion, crd.ManagedGroup+"/") &&
		(owner.Kind == crd.ManagedKind || owner.Kind == crd.XRDKind)
}

// takeStamps warns where the API server has refused to drop a stored version, whose rules are then gone.
func (d definition) takeStamps() (warnings []string) {
	crd.ReplaceStamps(&d.ObjectMeta, d.origin.ObjectMeta)
	d.OwnerReferences = slices.DeleteFunc(d.OwnerReferences, isOrigin)
	known := d.origin.versions()
	for _, version := range d.versions() {
		if !slices.Contains(known, version) {
			warnings = append(warnings, fmt.Sprintf("%s: cannot tell the provider's rules for %s, which its %s lacks; "+
				"give --crds of a release that has that version", d.Name, version, crd.ManagedKind))
		}
	}
	return warnings
}

// replacedBy keeps the release's own CRDs, all others of the packages that installed
// those, and the CRDs in its groups that no package controls.
func replacedBy(release []*crd.CRD, definitions []definition) []definition {
	names, groups, packages := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range release {
		names[c.Name], groups[c.Group] = true, true
	}
	for _, d := range definitions {
		if names[d.Name] {
			packages[d.packageRevision()] = true
		}
	}
	return xslices.Filter(definitions, func(d definition) bool {
		if revision := d.packageRevision(); revision != "" {
			return packages[revision]
		}
		_, group, _ := strings.Cut(d.Name, ".")
		return groups[group]
	})
}

// packageRevision names the one that controls a definition, or is "".
func (d definition) packageRevision() string {
	installed := d.object
	if d.origin != nil {
		installed = d.origin
	}
	owner := metav1.GetControllerOf(&installed.ObjectMeta)
	if owner == nil || !strings.HasPrefix(owner.APIVersion, "pkg.crossplane.io/") {
		return ""
	}
	return owner.Kind + "/" + owner.Name
}

func (o *object) versions() []string {
	return xslices.Map(o.tree.Get("spec").Get("versions").Slice(),
		func(version *jsontree.Node) string { return version.Get("name").Text() })
}

func (o *object) file() crd.File {
	text, _ := json.Marshal(o.ObjectMeta) // it was read from JSON
	metadata, _ := jsontree.Parse(string(text))
	o.tree.Set("metadata", metadata)
	return crd.File{Name: o.Name, Content: o.tree.Append(nil)}
}
