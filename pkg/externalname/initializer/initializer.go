// Package initializer lets users import a resource by its full ID alone. It
// fills in the spec fields that the ID holds, and shortens the external name.
package initializer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/pkg/externalname"
)

// ImportedID is the annotation that keeps a full ID once it has been checked. It
// tells that the external name is short already, even if it looks like an ID.
const ImportedID = "convgen.dev/imported-id"

// Settings returns the values of a template's .setup variables for an object.
type Settings func(ctx context.Context, object resource.Managed) (externalname.Values, error)

// New returns an initializer for objects whose external name may be a full ID.
// Put it before crossplane-runtime's NameAsExternalName. Settings may be nil if
// the template has no .setup variable.
//
// It fills in fields under any management policy, since the short name finds the
// resource only together with them. It changes no field that is set, be that in
// forProvider, in initProvider or by a reference. It fails, and changes nothing,
// if the ID is ambiguous or contradicts such a field or the provider's settings.
func New(kube client.Client, template *externalname.Template, settings Settings) managed.Initializer {
	return &importer{kube, template, settings}
}

type importer struct {
	kube     client.Client
	template *externalname.Template
	settings Settings
}

func (i *importer) Initialize(ctx context.Context, object resource.Managed) error {
	id := meta.GetExternalName(object)
	if err := i.checkConverted(ctx, object, id); err != nil {
		return fmt.Errorf("cannot take over the name that a conversion gave: %w", err)
	}
	if id == "" || id == object.GetName() || !i.fits(id, "") {
		return nil
	}
	if err := i.importID(ctx, object, id); err != nil {
		return fmt.Errorf("cannot import by the ID in %s: %w", meta.AnnotationKeyExternalName, err)
	}
	return nil
}

// checkConverted finishes the work of the externalName rule, once. A conversion
// does not know the provider's settings, so it shortens an ID from another account too.
func (i *importer) checkConverted(ctx context.Context, object resource.Managed, name string) error {
	if name == "" || i.settings == nil || object.GetAnnotations()[ImportedID] != "" {
		return nil
	}
	for _, id := range formerIDs(object) {
		if id == name || !i.fits(id, name) {
			continue
		}
		known, err := i.settingsOf(ctx, object)
		if err != nil || len(known) == 0 {
			return err
		}
		known[externalname.Name] = name
		if _, err := i.template.Parse(id, known); errors.Is(err, externalname.ErrContradiction) {
			return fmt.Errorf("%w; correct the provider config, or give the right full ID", err)
		}
		meta.AddAnnotations(object, map[string]string{ImportedID: id})
		return i.kube.Update(ctx, object)
	}
	return nil
}

func formerIDs(object resource.Managed) []string {
	records := record.Parse(object.GetAnnotations()[record.Key])
	return records.FormerExternalNames()
}

// fits reports whether a text can be read as an ID with that name, or with any for "".
func (i *importer) fits(id, name string) bool {
	_, err := i.template.Parse(id, externalname.Values{externalname.Name: name})
	return err == nil || errors.Is(err, externalname.ErrAmbiguous)
}

// isShort reports whether the object's past shows that a text which fits the
// template is only a name. Shortening that would point at another resource.
func (i *importer) isShort(object resource.Managed, fields *content, text string) bool {
	imported, observed := object.GetAnnotations()[ImportedID], fields.text("status.atProvider.id")
	namedByCreate := observed == "" && imported != text && !meta.GetExternalCreatePending(object).IsZero()
	ids := append(formerIDs(object), imported, observed)
	return namedByCreate || slices.ContainsFunc(ids, func(id string) bool { return i.fits(id, text) })
}

func (i *importer) importID(ctx context.Context, object resource.Managed, id string) error {
	fields, err := contentOf(object)
	if err != nil || i.isShort(object, fields, id) {
		return err
	}
	// The reconciler resolves references only after this, and then goes straight to the cloud.
	if !meta.WasDeleted(object) {
		if err := managed.NewAPISimpleReferenceResolver(i.kube).ResolveReferences(ctx, object); err != nil {
			return err
		}
		fields, err = contentOf(object)
		if err != nil {
			return err
		}
	}
	known, err := i.knownValues(ctx, object, fields)
	if err != nil {
		return err
	}
	values, err := i.template.Parse(id, known)
	switch {
	case errors.Is(err, externalname.ErrAmbiguous):
		return fmt.Errorf("%w; set the parameters in spec.forProvider", err)
	case err != nil:
		return fmt.Errorf("%w; correct the one that is wrong, and if this is only a name, give the full ID", err)
	}
	changed := values[externalname.Name] != id
	for _, v := range i.template.Variables() {
		if v.Field() == "" || known[v] != "" {
			continue
		}
		if !i.template.KeepsCase(v) {
			return fmt.Errorf("the ID does not tell the case of %q; set spec.forProvider.%s", values[v], v.Field())
		}
		if err := fields.fill(v.Field(), values[v]); err != nil {
			return err
		}
		changed = true
	}
	if !changed {
		return nil
	}
	if err := fields.store(object); err != nil {
		return err
	}
	meta.SetExternalName(object, values[externalname.Name])
	meta.AddAnnotations(object, map[string]string{ImportedID: id})
	return i.kube.Update(ctx, object)
}

// knownValues has every setting: unchecked, an ID from another account would
// become the name of a resource in this one.
func (i *importer) knownValues(ctx context.Context, mg resource.Managed, fields *content) (externalname.Values, error) {
	known, err := i.settingsOf(ctx, mg)
	if err != nil {
		return nil, err
	}
	for _, v := range i.template.Variables() {
		if field := v.Field(); field != "" {
			known[v] = fields.parameter(field)
		} else if v.IsSetting() && known[v] == "" {
			return nil, fmt.Errorf("the provider does not tell its %s, so the ID cannot be checked; "+
				"give the short name and the parameters instead", v)
		}
	}
	return known, nil
}

// settingsOf asks the provider only if the template has a setting.
func (i *importer) settingsOf(ctx context.Context, object resource.Managed) (externalname.Values, error) {
	known := externalname.Values{}
	if i.settings != nil && slices.ContainsFunc(i.template.Variables(), externalname.Variable.IsSetting) {
		settings, err := i.settings(ctx, object)
		if err != nil {
			return nil, fmt.Errorf("cannot get the provider's settings: %w", err)
		}
		maps.Copy(known, settings)
	}
	return known, nil
}
