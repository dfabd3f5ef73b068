// SPDX-License-Identifier: Apache-2.0

package controller

import (
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/crossplane/upjet/v2/pkg/controller"

	instancev1 "github.com/convgen/convgen/examples/openstack/internal/controller/cluster/db/instancev1"
	userv1 "github.com/convgen/convgen/examples/openstack/internal/controller/cluster/db/userv1"
	networkv2 "github.com/convgen/convgen/examples/openstack/internal/controller/cluster/networking/networkv2"
	subnetv2 "github.com/convgen/convgen/examples/openstack/internal/controller/cluster/networking/subnetv2"
)

// Setup creates all controllers with the supplied logger and adds them to
// the supplied manager.
func Setup(mgr ctrl.Manager, o controller.Options) error {
	for _, setup := range []func(ctrl.Manager, controller.Options) error{
		instancev1.Setup,
		userv1.Setup,
		networkv2.Setup,
		subnetv2.Setup,
	} {
		if err := setup(mgr, o); err != nil {
			return err
		}
	}
	return nil
}

// SetupGated creates all controllers with the supplied logger and adds them to
// the supplied manager gated.
func SetupGated(mgr ctrl.Manager, o controller.Options) error {
	for _, setup := range []func(ctrl.Manager, controller.Options) error{
		instancev1.SetupGated,
		userv1.SetupGated,
		networkv2.SetupGated,
		subnetv2.SetupGated,
	} {
		if err := setup(mgr, o); err != nil {
			return err
		}
	}
	return nil
}

// SetupWebhookWithManager registers conversion webhooks for all resource kinds in the group.
func SetupWebhookWithManager(mgr ctrl.Manager) error {
	for _, setup := range []func(ctrl.Manager) error{
		instancev1.SetupWebhookWithManager,
		userv1.SetupWebhookWithManager,
		networkv2.SetupWebhookWithManager,
		subnetv2.SetupWebhookWithManager,
	} {
		if err := setup(mgr); err != nil {
			return err
		}
	}
	return nil
}
