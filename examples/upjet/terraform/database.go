package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/examples/upjet/cloud"
)

func database() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	resource := crud(expandDatabase, flattenDatabase)
	resource.Schema = map[string]*schema.Schema{
		"region":     {Type: schema.TypeString, Required: true, ForceNew: true},
		"size":       {Type: schema.TypeInt, Optional: true},
		"snapshot":   {Type: schema.TypeString, Optional: true, ForceNew: true},
		"parameters": {Type: schema.TypeMap, Optional: true, ForceNew: true, Elem: text},
		"labels":     {Type: schema.TypeMap, Optional: true, Elem: text},
		"storage": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{
			Schema: map[string]*schema.Schema{
				"type": {Type: schema.TypeString, Optional: true, ForceNew: true},
				"iops": {Type: schema.TypeInt, Optional: true},
			},
		}},
		"network": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{
			Schema: map[string]*schema.Schema{
				"subnet": {Type: schema.TypeString, Optional: true, ForceNew: true},
				"alias":  {Type: schema.TypeString, Optional: true},
			},
		}},
	}
	resource.CustomizeDiff = replaceToShrinkOrRetier
	return resource
}

// replaceToShrinkOrRetier makes one direction of size immutable, and one key of labels.
func replaceToShrinkOrRetier(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.Id() == "" {
		return nil
	}
	var errs []error
	before, after := d.GetChange("size")
	if after.(int) < before.(int) {
		errs = append(errs, d.ForceNew("size"))
	}
	if d.HasChange("labels.tier") {
		errs = append(errs, d.ForceNew("labels"))
	}
	return errors.Join(errs...)
}

func expandDatabase(d *schema.ResourceData) cloud.Database {
	database := cloud.Database{
		Region:     d.Get("region").(string),
		Size:       d.Get("size").(int),
		Snapshot:   d.Get("snapshot").(string),
		Parameters: expandMap(d, "parameters"),
		Labels:     expandMap(d, "labels"),
	}
	if d.Get("storage.#").(int) > 0 {
		database.Storage = []cloud.Storage{{Type: d.Get("storage.0.type").(string), IOPS: d.Get("storage.0.iops").(int)}}
	}
	for i := range d.Get("network.#").(int) {
		item := fmt.Sprintf("network.%d.", i)
		network := cloud.Network{Subnet: d.Get(item + "subnet").(string), Alias: d.Get(item + "alias").(string)}
		database.Networks = append(database.Networks, network)
	}
	return database
}

func expandMap(d *schema.ResourceData, attribute string) map[string]string {
	values := map[string]string{}
	for key, value := range d.Get(attribute).(map[string]any) {
		values[key] = value.(string)
	}
	return values
}

// flattenDatabase never reads snapshot back.
func flattenDatabase(d *schema.ResourceData, database cloud.Database) error {
	var storage, networks []map[string]any
	for _, disk := range database.Storage {
		storage = append(storage, map[string]any{"type": disk.Type, "iops": disk.IOPS})
	}
	for _, network := range database.Networks {
		networks = append(networks, map[string]any{"subnet": network.Subnet, "alias": network.Alias})
	}
	return errors.Join(
		d.Set("region", database.Region),
		d.Set("size", database.Size),
		d.Set("parameters", database.Parameters),
		d.Set("labels", database.Labels),
		d.Set("storage", storage),
		d.Set("network", networks),
	)
}
