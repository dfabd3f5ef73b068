package config

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"
)

// Terraform returns a new copy of the real provider. Upjet edits the one that it is given.
func Terraform() *schema.Provider {
	return openstack.Provider()
}
