// Package terraform is the Terraform provider of the loopback cloud. Its attributes
// are those that make it hard to tell whether a change replaces a resource.
package terraform

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/examples/upjet/cloud"
)

// The resources' names.
const (
	Zone     = "loopback_zone"
	Database = "loopback_database"
	Bucket   = "loopback_bucket"
)

// URL is the cloud's address, and the meta of the SDK's resources.
type URL string

// SDK returns a new copy of the resources that use Terraform's SDK.
func SDK() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{Zone: zone(), Database: database()}}
}

// crud returns a resource with its four operations, and no schema yet.
func crud[T cloud.Resource](expand func(*schema.ResourceData) T, flatten func(*schema.ResourceData, T) error) *schema.Resource {
	client := func(meta any) cloud.Client[T] { return cloud.Client[T]{URL: string(meta.(URL))} }
	return &schema.Resource{
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			id, err := client(meta).Create(ctx, expand(d))
			d.SetId(id)
			return diag.FromErr(err)
		},
		ReadContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			resource, err := client(meta).Read(ctx, d.Id())
			if errors.Is(err, cloud.ErrNotFound) {
				d.SetId("")
				return nil
			}
			if err != nil {
				return diag.FromErr(err)
			}
			return diag.FromErr(flatten(d, resource))
		},
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(client(meta).Update(ctx, d.Id(), expand(d)))
		},
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(client(meta).Delete(ctx, d.Id()))
		},
	}
}
