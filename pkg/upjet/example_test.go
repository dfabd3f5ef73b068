package upjet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/upjet"
)

func ExampleExternalName() {
	// This is the value for a config.Resource's ExternalName.
	names := upjet.ExternalName("name", externalname.MustCompile("/regions/{{ .parameters.region }}/vaults/{{ .external_name }}"))

	id, err := names.GetIDFn(context.Background(), "team/keys", map[string]any{"region": "eu"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	name, err := names.GetExternalNameFn(map[string]any{"id": id, "region": "eu"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, name)
	// Output: /regions/eu/vaults/team/keys team/keys
}
