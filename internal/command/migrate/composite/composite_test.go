package composite

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/testkit"
)

const shopXRD = `apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
spec:
  group: example.org
  names: {kind: XShop}
  claimNames: {kind: Shop}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            type: object
            required: [zone]
            properties:
              zone: {type: string}
              days: {type: integer, default: 7}
              tier: {type: string, enum: [small, large]}
              public: {type: boolean}
`

func TestExamplesComeBeforeMadeComposites(t *testing.T) {
	dir, listed := t.TempDir(), 0
	index := NewIndex(func() []string {
		listed++
		return []string{
			testkit.Write(t, dir, "xrd.yaml", shopXRD),
			testkit.Write(t, dir, "claim.yaml", "apiVersion: {{ .broken\n---\n"+
				"{apiVersion: example.org/v1, kind: Shop, metadata: {name: a}, spec: {zone: eu}}\n"),
			testkit.Write(t, dir, "xr.json", `{"apiVersion": "example.org/v1", "kind": "XShop", "spec": {"days": 1}}`),
			filepath.Join(dir, "gone.yaml"),
		}
	})
	if listed > 0 {
		t.Error("it reads files before it is asked")
	}
	var got []string
	for _, kind := range []string{"XShop", "XUnknown"} {
		for _, c := range index.For(resource.Type{Group: "example.org", Version: "v1", Kind: kind}) {
			claim := c.Value.Get("spec").Get("claimRef")
			c.Value.Get("spec").Set("claimRef", nil)
			got = append(got, claim.Get("name").Text()+"/"+c.Value.Get("kind").Text()+" "+filepath.Base(c.File)+" "+
				c.Value.Get("spec").Canonical())
		}
	}
	want := []string{
		`/XShop xr.json {"days":1}`,
		`a/XShop claim.yaml {"days":7,"zone":"eu"}`,
		`example/XShop . {"days":7,"zone":"some-zone"}`,
		`example/XShop . {"days":7,"public":true,"tier":"small","zone":"some-zone"}`,
		`example/XShop . {"days":7,"public":false,"tier":"large","zone":"some-zone"}`,
		`/XUnknown . {}`,
	}
	if diff := cmp.Diff(want, got); diff != "" || listed != 1 {
		t.Errorf("listed %d times; -want +got:\n%s", listed, diff)
	}
}
