package upjet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
	gotemplate "text/template"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/externalname/initializer"
)

// ExternalName stands in for config.TemplatedStringAsIdentifier, and generates the
// same API. It reads the name from an ID by the whole template, so the name may hold
// a separator. A missing parameter is an error, where upjet writes "<no value>".
//
// The ID is empty while the name is, as it is before the cloud has assigned one.
func ExternalName(nameField string, template *externalname.Template) config.ExternalName {
	e := config.TemplatedStringAsIdentifier(nameField, template.String())
	e.GetIDFn = func(_ context.Context, name string, parameters, setup map[string]any) (string, error) {
		if name == "" && template.KeepsCase(externalname.Name) {
			return "", nil
		}
		return template.Build(valuesOf(template, name, parameters, setup))
	}
	e.GetExternalNameFn = func(state map[string]any) (string, error) {
		id, err := config.IDAsExternalName(state)
		if err != nil || !template.KeepsCase(externalname.Name) {
			return id, err
		}
		known := valuesOf(template, textOf(valueAt(state, nameField)), state, nil)
		// The state has every argument, so it decides the conditions on them.
		tested := maps.Clone(known)
		maps.DeleteFunc(tested, func(v externalname.Variable, _ string) bool {
			return v.IsSetting() || !template.Tests(v)
		})
		values, err := template.Given(tested).Parse(id, known)
		if errors.Is(err, externalname.ErrContradiction) {
			// The ID is the cloud's word, and may spell an argument in another case.
			values, err = template.Parse(id, nil)
		}
		return values[externalname.Name], err
	}
	return e
}

// ImportByID returns [initializer.New] for a resource's InitializerFns. Setup is the
// provider's own, and tells the template's .setup variables. It may be nil where
// there are none, and in the generator.
func ImportByID(template *externalname.Template, setup terraform.SetupFn) config.NewInitializerFn {
	return func(kube client.Client) managed.Initializer {
		if setup == nil {
			return initializer.New(kube, template, nil)
		}
		settingsOf := func(ctx context.Context, object xpresource.Managed) (externalname.Values, error) {
			settings, err := setup(ctx, kube, object)
			return valuesOf(template, "", nil, settings.Map()), err
		}
		return initializer.New(kube, template, settingsOf)
	}
}

func valuesOf(template *externalname.Template, name string, parameters, setup map[string]any) externalname.Values {
	data := map[string]any{"external_name": name, "parameters": parameters, "setup": setup}
	values := externalname.Values{}
	for _, v := range template.Variables() {
		value := valueAt(data, strings.TrimPrefix(string(v), "."))
		values[v] = textOf(value)
		if template.Tests(v) {
			values[v] = testedText(value)
		}
	}
	return values
}

// testedText is "" for what a condition takes as unset, and has some text for a block that is set.
func testedText(value reflect.Value) string {
	if !value.IsValid() {
		return ""
	}
	if isSet, _ := gotemplate.IsTrue(value.Interface()); !isSet {
		return ""
	}
	return cmp.Or(textOf(value), "true")
}

// valueAt goes by reflection, as a template does, since upjet's maps are of several Go types.
func valueAt(data map[string]any, path string) reflect.Value {
	segments, _ := fieldpath.Parse(path) // none, if it does not parse
	value := reflect.ValueOf(data)
	for _, segment := range segments {
		switch {
		case value.Kind() == reflect.Map && value.Type().Key() == reflect.TypeFor[string]():
			value = value.MapIndex(reflect.ValueOf(segment.Field))
		case value.Kind() == reflect.Slice && segment.Type == fieldpath.SegmentIndex &&
			segment.Index < uint(value.Len()):
			value = value.Index(int(segment.Index))
		default:
			return reflect.Value{}
		}
		for value.Kind() == reflect.Interface || value.Kind() == reflect.Pointer {
			value = value.Elem()
		}
	}
	return value
}

// textOf returns a scalar as an ID spells it, or "".
func textOf(value reflect.Value) string {
	switch {
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	case value.CanInt() || value.Kind() == reflect.String || value.Kind() == reflect.Bool:
		return fmt.Sprint(value)
	}
	return ""
}
