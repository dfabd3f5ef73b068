package terraform

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/convgen/convgen/examples/upjet/cloud"
)

// Framework returns the resources that use Terraform's plugin framework.
func Framework(url URL) provider.Provider { return framework{url} }

type framework struct{ url URL }

func (framework) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "loopback"
}

func (framework) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (framework) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (framework) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (f framework) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return bucket{cloud.Client[cloud.Bucket]{URL: string(f.url)}} },
	}
}
