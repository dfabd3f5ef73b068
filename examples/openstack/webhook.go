package openstack

import (
	"context"
	"errors"

	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	clusterapis "github.com/convgen/convgen/examples/openstack/apis/cluster"
	namespacedapis "github.com/convgen/convgen/examples/openstack/apis/namespaced"
	"github.com/convgen/convgen/examples/openstack/config"
	clustercontroller "github.com/convgen/convgen/examples/openstack/internal/controller/cluster"
	namespacedcontroller "github.com/convgen/convgen/examples/openstack/internal/controller/namespaced"
	"github.com/convgen/convgen/examples/openstack/internal/conversions"
	"github.com/convgen/convgen/pkg/upjet"
)

// SetupWebhook is the part of a provider's main that serves conversions. Upjet
// keeps them in a global, so a process can call it only once.
func SetupWebhook(ctx context.Context, mgr manager.Manager) error {
	scheme := mgr.GetScheme()
	if err := errors.Join(clusterapis.AddToScheme(scheme), namespacedapis.AddToScheme(scheme)); err != nil {
		return err
	}
	cluster, namespaced, err := config.Providers(ctx)
	if err != nil {
		return err
	}
	// This is the only call that the bump added. It must precede upjet's own webhooks.
	err = upjet.Register(mgr, upjet.Provider{Converter: conversions.Converter(), Lock: config.Lock, Cluster: cluster, Namespaced: namespaced})
	if err != nil {
		return err
	}
	if err := ujconversion.RegisterConversions(cluster, namespaced, scheme); err != nil {
		return err
	}
	return errors.Join(clustercontroller.SetupWebhookWithManager(mgr), namespacedcontroller.SetupWebhookWithManager(mgr))
}
