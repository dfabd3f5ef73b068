package route_test

import (
	"encoding/json"
	"testing"

	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

func TestEffects(t *testing.T) {
	const (
		nested  = `{"unwrap":{"path":"a","reverse":true}},{"unwrap":{"path":"a.b"}}`
		renamed = `{"rename":{"in":"spec","from":"a","to":"b"}},{"map":{"path":"spec.b.x"}}`
		name    = `metadata.annotations["crossplane.io/external-name"]`
	)
	for _, c := range []struct {
		steps, from, to string
		rewritten       bool
	}{
		{nested, "a.b[0].c", "a[0].b.c", false},
		{nested, "other.b[0]", "other.b[0]", false},
		{`{"unwrap":{"path":"a[*].b"}}`, "a[2].b[0].c", "a[2].b.c", false},
		{`{"move":{"in":"spec","from":"a","to":"b"}}`, "spec.a", "spec.b", false},
		{`{"stash":{"path":"a"}},{"cast":{"path":"b"}}`, "b", "b", false},
		{renamed, "spec.a.y", "spec.b.y", false},
		{renamed, "spec.a.x[1]", "spec.b.x[1]", true},
		{renamed, "spec.a", "spec.b", true},
		{`{"rename":{"in":"spec","from":"a","to":"b"}}`, "spec", "spec", true},
		{`{"map":{"path":"m.*.x"}}`, "m.key", "m.key", true},
		{`{"map":{"path":"m.*.x"}}`, "m[*].x", "m[*].x", true},
		{`{"map":{"path":"m.*.x"}}`, "m[*].y", "m[*].y", false},
		{`{"map":{"path":"l[*].*.x"}}`, "l[*].key.x", "l[*].key.x", true},
		{`{"map":{"path":"l[*].*.x"}}`, "l[0].key.y", "l[0].key.y", false},
		{`{"externalName":{"template":"x"}}`, name, name, true},
		{`{"externalName":{"template":"x"}}`, "metadata.labels", "metadata.labels", false},
		{`{"policies":{}}`, "spec.managementPolicy", "spec.managementPolicy", true},
		{`{"policies":{}}`, "spec.deletionPolicy", "spec.deletionPolicy", false},
		{`{"hook":"h"}`, "spec.a", "spec.a", true},
		{`{"ofALaterRelease":{}}`, "spec.a", "spec.a", true},
	} {
		var hop conversion.Hop
		testkit.Must(t, json.Unmarshal([]byte("["+c.steps+"]"), &hop.Steps))
		from, err := fieldpath.Parse(c.from)
		testkit.Must(t, err)
		up := route.New(hop).Up(from)
		back := route.New(hop).Down(up.To)
		if up.To.String() != c.to || up.Rewritten != c.rewritten || back.To.String() != c.from {
			t.Errorf("%s: %s goes to %s (rewritten: %t), and back to %s", c.steps, c.from, up.To, up.Rewritten, back.To)
		}
	}
}
