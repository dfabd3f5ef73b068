package conversion_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

func TestAnIDTakesItsProjectFromTheSpecOrTheSettings(t *testing.T) {
	const (
		fields = "{for: {project: str, region: str}, at: {id: str}}"
		config = `kinds: [{kind: Thing.demo.convgen.dev, from: v1beta1, to: v1beta2, rules: [externalName: {samples: [p/eu/a],
  template: "{{ if .parameters.project }}{{ .parameters.project }}{{ else }}{{ .setup.configuration.project }}{{ end }}/{{ .parameters.region }}/{{ .external_name }}"}]}]`
	)
	dir := t.TempDir()
	project, err := migration.Load(migration.Sources{
		CRDs:   []string{testkit.Write(t, dir, "crd.yaml", testkit.CRD(t, "Thing", fields, fields))},
		Config: testkit.Write(t, dir, "convgen.yaml", config),
	})
	testkit.Must(t, err)
	convert := func(object []byte, to, want string) []byte {
		t.Helper()
		object, err := project.Converter().Convert(object, to)
		testkit.Must(t, err)
		var got struct {
			Metadata struct{ Annotations map[string]string }
			Spec     struct {
				ForProvider struct{ Project, Region string }
			}
		}
		testkit.Must(t, json.Unmarshal(object, &got))
		if fmt.Sprint(got.Metadata.Annotations[record.ExternalNameKey], " ", got.Spec.ForProvider) != want {
			t.Errorf("want %s, got %s", want, object)
		}
		return object
	}
	for _, c := range []struct{ from, to, name, parameters, observed, there, back string }{
		{"v1beta1", "v1beta2", "p/eu/a", `{}`, "", "a {p eu}", "p/eu/a { }"},
		{"v1beta1", "v1beta2", "p/eu/a", `{"project":"p"}`, "", "a {p eu}", "p/eu/a {p }"},
		{"v1beta1", "v1beta2", "p/eu/a", `{"project":"q"}`, "", "p/eu/a {q }", "p/eu/a {q }"},
		{"v1beta2", "v1beta1", "a", `{"project":"q","region":"us"}`, "", "q/us/a {q us}", "a {q us}"},
		{"v1beta2", "v1beta1", "a", `{"region":"us"}`, "", "a { us}", "a { us}"},
		{"v1beta2", "v1beta1", "a", `{"region":"us"}`, "p/us/a", "p/us/a { us}", "a { us}"},
	} {
		object := fmt.Appendf(nil, `{"apiVersion":"demo.convgen.dev/%s","kind":"Thing","metadata":{"annotations":{%q:%q}},
			"spec":{"forProvider":%s},"status":{"atProvider":{"id":%q}}}`, c.from, record.ExternalNameKey, c.name, c.parameters, c.observed)
		convert(convert(object, c.to, c.there), c.from, c.back)
	}
}
