package terraform_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/pkg/immutable/terraform"
)

func ExampleRead() {
	// A real provider takes both from the Terraform provider.
	const schemaJSON = `{"format_version": "1.0", "provider_schemas": {"cloud": {"resource_schemas": {"cloud_compute_server": {"block": {"attributes": {
		"zone_id": {"type": "string", "optional": true}, "size": {"type": "string", "optional": true}}}}}}}}`
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"cloud_compute_server": {
		ReadContext: schema.NoopContext,
		Schema: map[string]*schema.Schema{
			"zone_id": {Type: schema.TypeString, Optional: true, ForceNew: true},
			"size":    {Type: schema.TypeString, Optional: true},
		},
	}}}

	found, err := terraform.Read(context.Background(), terraform.Provider{SDK: provider}, config.NewProvider([]byte(schemaJSON), "cloud", "example.org/provider", nil))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Immutable)
	// Output: map[Server.compute.cloud.upbound.io:[zoneId]]
}
