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
