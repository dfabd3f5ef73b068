package fullid

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

func TestReview(t *testing.T) {
	hop := conversion.Hop{To: "v2", Steps: []conversion.Step{{ExternalName: &conversion.ExternalName{Template: "/accounts/{{ .setup.configuration.account }}/vaults/{{ .external_name }}"}}}}
	object := func(name string) *jsontree.Node {
		node, err := jsontree.Parse(`{"metadata":{"annotations":{"crossplane.io/external-name":"` + name + `"}},"status":{"atProvider":{"id":"` + name + `"}}}`)
		if err != nil {
			t.Fatal(err)
		}
		return node
	}
	const id = "/accounts/2/vaults/keys"
	for _, c := range []struct{ name, live, finding, warning string }{
		{"keys", "", "", `drops "2"`},
		{"keys", id, "", `drops "2"`},
		{"keys", "/accounts/1/vaults/keys", "/accounts/1/", ""},
		{id, "", "", "stays as it is"},
	} {
		finding, warning := Review(hop, object(id), object(c.name), object(c.live))
		if !strings.Contains(finding, c.finding) || !strings.Contains(warning, c.warning) || (finding == "") != (c.finding == "") {
			t.Errorf("%v gave %q and %q", c, finding, warning)
		}
	}
}

func TestOnlyTheBranchThatIsTakenDropsASetting(t *testing.T) {
	hop := conversion.Hop{To: "v2", Steps: []conversion.Step{{ExternalName: &conversion.ExternalName{
		Template: "{{ if .parameters.project }}{{ .parameters.project }}{{ else }}{{ .setup.configuration.project }}{{ end }}/{{ .external_name }}",
	}}}}
	object := func(name, spec string) *jsontree.Node {
		node, err := jsontree.Parse(`{"metadata":{"annotations":{"crossplane.io/external-name":"` + name + `"}},"spec":` + spec + `,"status":{"atProvider":{"id":"` + name + `"}}}`)
		if err != nil {
			t.Fatal(err)
		}
		return node
	}
	for spec, drops := range map[string]bool{`{"forProvider":{"project":"p"}}`: false, `{"initProvider":{"project":"p"}}`: false, `{}`: true} {
		before, after := object("p/keys", spec), object("keys", spec)
		if finding, warning := Review(hop, before, after, before); finding != "" || (warning != "") != drops {
			t.Errorf("%s gave %q and %q", spec, finding, warning)
		}
		if finding, _ := Review(hop, before, after, object("q/keys", spec)); finding == "" {
			t.Errorf("with %s, a live object in another project gave no finding", spec)
		}
	}
}
