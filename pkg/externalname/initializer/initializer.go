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
	if id == "" || id == object.GetName() || !i.fits(id, "") || i.isOnlyName(id) {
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
		fields, err := contentOf(object)
		if err != nil {
			return err
		}
		known[externalname.Name] = name
		template := i.template.Given(i.conditions(fields, known, true))
		if _, err := template.Parse(id, known); errors.Is(err, externalname.ErrContradiction) {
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

// isOnlyName reports whether a text fits just a branch that has nothing but the name.
func (i *importer) isOnlyName(text string) bool {
	values, err := i.template.Parse(text, nil)
	return err == nil && i.template.KeepsCase(externalname.Name) && values[externalname.Name] == text
}

// conditions returns what the template's conditions see, given the settings. A parameter
// without a value is among them only if the spec is final, since an ID may else supply it.
func (i *importer) conditions(fields *content, settings externalname.Values, isFinal bool) externalname.Values {
	values := externalname.Values{}
	for _, v := range i.template.Variables() {
		switch text, hasValue := fields.tested(v.Field()); {
		case !i.template.Tests(v):
		case v.IsSetting() && i.settings != nil:
			values[v] = settings[v]
		case !v.IsSetting() && (hasValue || isFinal):
			values[v] = text
		}
	}
	return values
}

// isShort reports whether the object's past shows that a text which fits the
// template is only a name. Shortening that would point at another resource.
func (i *importer) isShort(object resource.Managed, fields *content, text string) bool {
	imported, observed := object.GetAnnotations()[ImportedID], fields.text("status.atProvider.id")
	namedByCreate := observed == "" && imported != text && !meta.GetExternalCreatePending(object).IsZero()
	ids := append(formerIDs(object), imported, observed)
	return namedByCreate || slices.ContainsFunc(ids, func(id string) bool { return i.fits(id, text) })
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
