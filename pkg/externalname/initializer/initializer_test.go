package initializer_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/fake"
	"github.com/crossplane/crossplane-runtime/v2/pkg/test"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/externalname/initializer"
)

type named struct {
	Name string `json:"name,omitempty"`
}

type parameters struct {
	GroupName         *string   `json:"groupName,omitempty"`
	GroupNameRef      *named    `json:"groupNameRef,omitempty"`
	GroupNameSelector *struct{} `json:"groupNameSelector,omitempty"`
	Port              *float64  `json:"port,omitempty"`
	Public            *bool     `json:"public,omitempty"`
	Bot               *named    `json:"bot,omitempty"`
	Bots              []named   `json:"bots,omitempty"`
}

type rule struct {
	fake.Managed
	Spec struct {
		ForProvider  parameters `json:"forProvider,omitzero"`
		InitProvider parameters `json:"initProvider,omitzero"`
	} `json:"spec"`
	Status struct {
		AtProvider struct {
			ID string `json:"id,omitempty"`
		} `json:"atProvider"`
	} `json:"status"`
}

func (r *rule) DeepCopyObject() runtime.Object {
	copied := new(rule)
	text, _ := json.Marshal(r)
	_ = json.Unmarshal(text, copied)
	return copied
}

// ResolveReferences finds for each reference the group of its name, and for a selector none.
func (r *rule) ResolveReferences(context.Context, client.Reader) error {
	for _, block := range []*parameters{&r.Spec.ForProvider, &r.Spec.InitProvider} {
		if block.GroupName == nil && block.GroupNameRef != nil {
			block.GroupName = &block.GroupNameRef.Name
		}
	}
	return nil
}

func convertedFrom(id string) map[string]string {
	return map[string]string{record.Key: fmt.Sprintf(`{"v":1,"v1>v2":{"was":{%q:%q}}}`, record.ExternalNamePath, id)}
}

func TestInitialize(t *testing.T) {
	const (
		group   = "{{ .parameters.group_name }}/{{ .external_name }}"
		account = "{{ .setup.client_metadata.account_id }}:{{ .external_name }}"
		port    = "{{ .external_name }}:{{ .parameters.port }}"

		either   = "{{ if .parameters.group_name }}{{ .parameters.group_name }}{{ else }}{{ .setup.client_metadata.account_id }}{{ end }}:{{ .external_name }}"
		optional = "{{ if .parameters.port }}{{ .parameters.port }}/{{ end }}{{ .external_name }}"
		public   = "{{ if .parameters.public }}public{{ else }}private{{ end }}/{{ .external_name }}"
	)
	for name, c := range map[string]struct {
		template, id, spec, observed string
		annotations                  map[string]string
		// want and wantSpec default to the object's own.
		want, wantSpec, fails string
	}{
		"the ID alone":                    {id: "prod/ssh", want: "ssh", wantSpec: "{forProvider: {groupName: prod}}"},
		"no external name":                {},
		"a short name":                    {id: "ssh"},
		"an empty field":                  {id: "prod/ssh", spec: "{forProvider: {groupName: ''}}", want: "ssh", wantSpec: "{forProvider: {groupName: prod}}"},
		"a name with the separator":       {id: "prod/prod/ssh", spec: "{forProvider: {groupName: prod}}", want: "prod/ssh"},
		"two readings":                    {id: "prod/a/ssh", fails: "is ambiguous"},
		"forProvider differs":             {id: "prod/ssh", spec: "{forProvider: {groupName: test}, initProvider: {groupName: prod}}", fails: `"prod" for .parameters.group_name, which is "test"`},
		"initProvider agrees":             {id: "prod/ssh", spec: "{initProvider: {groupName: prod}}", want: "ssh"},
		"initProvider differs":            {id: "prod/ssh", spec: "{forProvider: {groupName: ''}, initProvider: {groupName: test}}", fails: "contradicts"},
		"a reference agrees":              {id: "prod/ssh", spec: "{forProvider: {groupName: prod, groupNameRef: {name: prod}}}", want: "ssh"},
		"a reference differs":             {id: "prod/ssh", spec: "{initProvider: {groupNameRef: {name: test}}}", wantSpec: "{initProvider: {groupName: test, groupNameRef: {name: test}}}", fails: "contradicts"},
		"a selector finds nothing":        {id: "prod/ssh", spec: "{forProvider: {groupNameSelector: {}}}", fails: "spec.forProvider.groupNameSelector has resolved to nothing"},
		"a number":                        {template: port, id: "web:1000000", want: "web", wantSpec: "{forProvider: {port: 1000000}}"},
		"a number that is set":            {template: port, id: "web:1000000", spec: "{forProvider: {port: 1000000}}", want: "web"},
		"a number spelled otherwise":      {template: port, id: "web:8e1", fails: `spec.forProvider.port does not exist, or cannot hold the ID's "8e1"`},
		"digits in a string":              {id: "80/ssh", want: "ssh", wantSpec: "{forProvider: {groupName: '80'}}"},
		"a boolean":                       {template: "{{ .parameters.public }}/{{ .external_name }}", id: "false/a", want: "a", wantSpec: "{forProvider: {public: false}}"},
		"blocks, and no name":             {template: "{{ (index .parameters.bot 0).name }}/{{ (index .parameters.bots 0).name }}", id: "a/b", wantSpec: "{forProvider: {bot: {name: a}, bots: [{name: b}]}}"},
		"a field that the type lacks":     {template: "{{ .parameters.zone }}/{{ .external_name }}", id: "a/b", fails: "spec.forProvider.zone does not exist"},
		"a value without its case":        {template: "{{ .parameters.group_name | ToLower }}/{{ .external_name }}", id: "prod/ssh", fails: "set spec.forProvider.groupName"},
		"the provider's account":          {template: account, id: "123:ssh", want: "ssh"},
		"another account":                 {template: account, id: "456:ssh", fails: "contradicts"},
		"an unknown setting":              {template: "{{ .setup.configuration.region }}:{{ .external_name }}", id: "eu:ssh", fails: "does not tell its .setup.configuration.region"},
		"the object's own name":           {template: "{{ .parameters.group_name }}-{{ .external_name }}", id: "prod-rule", spec: "{forProvider: {groupName: prod}}"},
		"an observed short name":          {id: "prod/ssh", spec: "{forProvider: {groupName: prod}}", observed: "prod/prod/ssh"},
		"an observed full ID":             {id: "prod/ssh", observed: "prod/ssh", annotations: map[string]string{meta.AnnotationKeyExternalCreatePending: "2024-02-29T12:00:00Z"}, want: "ssh", wantSpec: "{forProvider: {groupName: prod}}"},
		"a name from the cloud":           {id: "prod/ssh", annotations: map[string]string{meta.AnnotationKeyExternalCreatePending: "2024-02-29T12:00:00Z"}},
		"a converted name":                {id: "prod/ssh", spec: "{forProvider: {groupName: prod}}", annotations: convertedFrom("prod/prod/ssh")},
		"converted in this account":       {template: account, id: "ssh", annotations: convertedFrom("123:ssh"), want: "ssh"},
		"converted in another":            {template: account, id: "ssh", annotations: convertedFrom("456:ssh"), fails: `"456" for .setup.client_metadata.account_id`},
		"else, in the provider's account": {template: either, id: "123:ssh", want: "ssh"},
		"if, in another account":          {template: either, id: "456:ssh", want: "ssh", wantSpec: "{forProvider: {groupName: '456'}}"},
		"if, though the setting fits":     {template: either, id: "123:ssh", spec: "{forProvider: {groupName: prod}}", fails: "contradicts"},
		"converted by if":                 {template: either, id: "ssh", spec: "{forProvider: {groupName: '456'}}", annotations: convertedFrom("456:ssh"), want: "ssh"},
		"converted by else, in another":   {template: either, id: "ssh", annotations: convertedFrom("456:ssh"), fails: "contradicts"},
		"a name that is one branch":       {template: optional, id: "ssh", spec: "{forProvider: {port: 22}}"},
		"an optional part":                {template: optional, id: "22/ssh", spec: "{forProvider: {port: 22}}", want: "ssh"},
		"false takes else":                {template: public, id: "private/a", spec: "{forProvider: {public: false}}", want: "a"},
		"false contradicts if":            {template: public, id: "public/a", spec: "{forProvider: {public: false}}", fails: "contradicts"},
		"a value that the ID lacks":       {template: public, id: "public/a", fails: "does not tell its value"},
		"a block in a condition":          {template: "{{ if .parameters.bots }}b{{ else }}c{{ end }}/{{ .external_name }}", id: "c/a", spec: "{forProvider: {bots: [{}]}}", fails: "contradicts"},
		"0 cannot take if":                {template: "{{ if .parameters.port }}{{ .parameters.port }}{{ else }}any{{ end }}/{{ .external_name }}", id: "0/a", fails: "takes as unset"},
		"Git puts the ID back":            {id: "prod/ssh", spec: "{forProvider: {groupName: prod}}", annotations: map[string]string{initializer.ImportedID: "prod/ssh"}, want: "ssh"},
	} {
		t.Run(name, func(t *testing.T) {
			var object, want rule
			testkit.Must(t, yaml.UnmarshalStrict([]byte(c.spec), &object.Spec))
			testkit.Must(t, yaml.UnmarshalStrict([]byte(cmp.Or(c.wantSpec, c.spec)), &want.Spec))
			object.Name, object.Annotations, object.Status.AtProvider.ID = "prod-rule", c.annotations, c.observed
			meta.SetExternalName(&object, c.id)
			kube, updates := test.NewMockClient(), 0
			kube.MockUpdate = func(context.Context, client.Object, ...client.UpdateOption) error { updates++; return nil }
			importer := initializer.New(kube, externalname.MustCompile(cmp.Or(c.template, group)), func(context.Context, resource.Managed) (externalname.Values, error) {
				return externalname.Values{".setup.client_metadata.account_id": "123"}, nil
			})
			for range 2 { // the second reconcile must change nothing
				err := importer.Initialize(t.Context(), &object)
				testkit.Contains(t, fmt.Sprint(err), cmp.Or(c.fails, "<nil>"))
				if got := meta.GetExternalName(&object); got != cmp.Or(c.want, c.id) || testkit.JSON(t, object.Spec) != testkit.JSON(t, want.Spec) {
					t.Fatalf("got the name %q and %s", got, testkit.JSON(t, object.Spec))
				}
			}
			if changes := c.fails == "" && c.want+c.wantSpec != ""; changes && updates != 1 || !changes && updates != 0 {
				t.Errorf("it wrote the object %d times", updates)
			}
		})
	}
}
