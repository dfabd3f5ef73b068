package initializer

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"

	"github.com/convgen/convgen/pkg/externalname"
)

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
	known, err := i.settingsOf(ctx, object)
	if err != nil {
		return err
	}
	values, err := i.read(id, fields, known)
	if err != nil {
		return err
	}
	changed := values[externalname.Name] != id
	for _, v := range i.template.Variables() {
		if v.Field() == "" || known[v] != "" || values[v] == "" {
			continue
		}
		if err := i.fill(fields, v, values[v]); err != nil {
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

// read adds the object's parameters to the known settings, and reads the ID with them.
func (i *importer) read(id string, fields *content, known externalname.Values) (externalname.Values, error) {
	conditions := i.conditions(fields, known, false)
	for _, v := range i.template.Variables() {
		if v.Field() != "" {
			known[v] = fields.parameter(v.Field())
		}
	}
	maps.Copy(known, conditions)
	template := i.template.Given(conditions)
	values, err := template.Parse(id, known)
	// Unchecked, an ID from another account would become the name of a resource in this one.
	for _, v := range template.Variables() {
		_, isDecided := conditions[v]
		isNeeded := values[v] != "" || template.Tests(v) || errors.Is(err, externalname.ErrAmbiguous)
		if v.IsSetting() && known[v] == "" && !isDecided && isNeeded {
			return nil, fmt.Errorf("the provider does not tell its %s, so the ID cannot be checked; "+
				"give the short name and the parameters instead", v)
		}
	}
	switch {
	case errors.Is(err, externalname.ErrAmbiguous):
		return nil, fmt.Errorf("%w; set the parameters in spec.forProvider", err)
	case err != nil:
		return nil, fmt.Errorf("%w; correct the one that is wrong, and if this is only a name, give the full ID", err)
	}
	return values, nil
}

func (i *importer) fill(fields *content, v externalname.Variable, text string) error {
	switch keepsCase := i.template.KeepsCase(v); {
	case !keepsCase && i.template.Tests(v):
		return fmt.Errorf("the ID needs spec.forProvider.%s, and does not tell its value; set it", v.Field())
	case !keepsCase:
		return fmt.Errorf("the ID does not tell the case of %q; set spec.forProvider.%s", text, v.Field())
	}
	if err := fields.fill(v.Field(), text); err != nil {
		return err
	}
	if seen, _ := fields.tested(v.Field()); seen == "" && i.template.Tests(v) {
		return fmt.Errorf("the ID has %q for spec.forProvider.%s, which the template takes as unset; correct the ID",
			text, v.Field())
	}
	return nil
}
