package upjet_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/fake"
	"github.com/crossplane/crossplane-runtime/v2/pkg/test"
	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/terraform"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/upjet"
)

var setup = terraform.Setup{Configuration: terraform.ProviderConfiguration{"region": "eu"}, ClientMetadata: map[string]string{"account_id": "123"}}

const inAccount = "{{ .setup.configuration.region }}:{{ .setup.client_metadata.account_id }}:"

func TestExternalName(t *testing.T) {
	e := upjet.ExternalName("name", externalname.MustCompile(inAccount+"ports/{{ .parameters.lb_port }}/{{ (index .parameters.bot 0).id }}/{{ .external_name }}"))
	parameters := testkit.Object{"lb_port": 1e6, "bot": []any{testkit.Object{"id": "b"}}}
	if id, err := e.GetIDFn(t.Context(), "a/z", parameters, setup.Map()); id != "eu:123:ports/1000000/b/a/z" {
		t.Errorf("the ID is %q (%v)", id, err)
	}
	if id, err := e.GetIDFn(t.Context(), "", parameters, setup.Map()); id != "" || err != nil {
		t.Errorf("without a name, the ID is %q (%v)", id, err)
	}
	_, err := e.GetIDFn(t.Context(), "z", nil, setup.Map())
	testkit.Contains(t, fmt.Sprint(err), ".parameters.lb_port has no value")

	for id, want := range map[string]string{"eu:123:PORTS/1000000/b/a/z": "a/z", "eu:123:ports/1000000/B/z": "z", "eu:123:ports/1/b/a/z": "", "z": ""} {
		parameters["id"] = id
		if name, err := e.GetExternalNameFn(parameters); name != want || (err != nil) != (want == "") {
			t.Errorf("%s has the name %q (%v), want %q", id, name, err, want)
		}
	}
	if !slices.Equal(e.IdentifierFields, []string{"lb_port"}) || !slices.Contains(e.OmittedFields, "name") {
		t.Errorf("it identifies by %v and omits %v", e.IdentifierFields, e.OmittedFields)
	}
}

func TestImportByIDChecksTheProvidersSetup(t *testing.T) {
	importer := upjet.ImportByID(externalname.MustCompile(inAccount+"{{ .external_name }}"), func(context.Context, client.Client, xpresource.Managed) (terraform.Setup, error) {
		return setup, nil
	})(test.NewMockClient())
	for id, want := range map[string]string{"eu:123:a:z": "a:z", "eu:456:z": "eu:456:z"} {
		object := new(fake.Managed)
		meta.SetExternalName(object, id)
		if err := importer.Initialize(t.Context(), object); meta.GetExternalName(object) != want || (err != nil) != (want == id) {
			t.Errorf("%s became %s (%v)", id, meta.GetExternalName(object), err)
		}
	}
}

func TestConditionsAreDecidedAsUpjetDecidesThem(t *testing.T) {
	const text = "{{ if .parameters.a }}set{{ else }}{{ .setup.configuration.region }}{{ end }}/" +
		"{{ if .parameters.folder }}{{ .parameters.folder }}/{{ end }}{{ .external_name }}"
	ours, theirs := upjet.ExternalName("", externalname.MustCompile(text)), config.TemplatedStringAsIdentifier("", text)
	for _, a := range []any{nil, "", "false", "0", false, true, 0.0, 1.5, []any{}, []any{nil}, testkit.Object{}, testkit.Object{"b": 1}} {
		for _, state := range []testkit.Object{{"a": a}, {"a": a, "folder": "f"}} {
			want, err := theirs.GetIDFn(t.Context(), "z", state, setup.Map())
			testkit.Must(t, err)
			if id, err := ours.GetIDFn(t.Context(), "z", state, setup.Map()); id != want {
				t.Errorf("%v has the ID %q (%v), want %q", state, id, err, want)
			}
			state["id"] = want
			if name, err := ours.GetExternalNameFn(state); name != "z" {
				t.Errorf("%v has the name %q (%v)", state, name, err)
			}
		}
	}
}
