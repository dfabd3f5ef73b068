// Package openstack is a provider that upjet generates from four resources of
// terraform-provider-openstack, and that convgen has bumped. It has the APIs, the
// controllers and the webhook, but no ProviderConfig, so it never reaches a cloud.
package openstack
