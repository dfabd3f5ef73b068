package terraform

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/examples/upjet/cloud"
)

func zone() *schema.Resource {
	resource := crud(expandZone, flattenZone)
	resource.Schema = map[string]*schema.Schema{
		"domain":       {Type: schema.TypeString, Required: true, ForceNew: true, StateFunc: withoutLastDot},
		"lifetime":     {Type: schema.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: sameDuration},
		"description":  {Type: schema.TypeString, Optional: true},
		"skip_destroy": {Type: schema.TypeBool, Optional: true},
	}
	destroy := resource.DeleteContext
	resource.DeleteContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		if d.Get("skip_destroy").(bool) {
			return nil
		}
		return destroy(ctx, d, meta)
	}
	return resource
}

func withoutLastDot(domain any) string { return strings.TrimSuffix(domain.(string), ".") }

func sameDuration(_, before, after string, _ *schema.ResourceData) bool {
	a, errA := time.ParseDuration(before)
	b, errB := time.ParseDuration(after)
	return errA == nil && errB == nil && a == b
}

func expandZone(d *schema.ResourceData) cloud.Zone {
	return cloud.Zone{
		Domain:      withoutLastDot(d.Get("domain")),
		Lifetime:    d.Get("lifetime").(string),
		Description: d.Get("description").(string),
	}
}

func flattenZone(d *schema.ResourceData, zone cloud.Zone) error {
	return errors.Join(
		d.Set("domain", zone.Domain),
		d.Set("lifetime", zone.Lifetime),
		d.Set("description", zone.Description),
	)
}
