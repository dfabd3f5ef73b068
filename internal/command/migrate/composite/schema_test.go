package composite

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/testkit"
)

func TestASchemaHasTheFieldsOfEveryXRD(t *testing.T) {
	dir := t.TempDir()
	index := NewIndex(func() []string {
		return []string{
			testkit.Write(t, dir, "a.yaml", shopXRD),
			testkit.Write(t, dir, "b.yaml", strings.Replace(shopXRD, "public:", "open:", 1)),
		}
	})
	shop := resource.Type{Group: "example.org", Version: "v1", Kind: "XShop"}
	if got := strings.Join(index.Schema(shop).Field("spec").Names(), " "); got != "days open public tier zone" {
		t.Errorf("got %s", got)
	}
	if shop.Version = "v2"; index.Schema(shop) != nil {
		t.Error("a version that no XRD has gets a schema")
	}
}
