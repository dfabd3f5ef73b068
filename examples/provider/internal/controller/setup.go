// Package controller reconciles the newest version of each kind, as an upjet provider does.
package controller

import (
	"context"
	"errors"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	olddatabase "github.com/convgen/convgen/examples/provider/apis/database/v1beta1"
	database "github.com/convgen/convgen/examples/provider/apis/database/v1beta2"
	network "github.com/convgen/convgen/examples/provider/apis/network/v1beta2"
	"github.com/convgen/convgen/examples/provider/cloud"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/externalname/initializer"
	"github.com/convgen/convgen/pkg/replace"
)

// Options are shared by all controllers.
type Options struct {
	Cloud        *cloud.Cloud
	PollInterval time.Duration
	Replace      replace.Options
}

// Setup adds a controller for each kind to mgr.
func Setup(mgr manager.Manager, o Options) error {
	return errors.Join(
		setup(mgr, o, &database.Instance{}, cloud.Instance, func(i *database.Instance) sections {
			return sections{&i.Spec.ForProvider, &i.Spec.InitProvider, &i.Status.AtProvider}
		}),
		setup(mgr, o, &network.Network{}, cloud.Network, func(n *network.Network) sections {
			return sections{&n.Spec.ForProvider, &n.Spec.InitProvider, &n.Status.AtProvider}
		}),
		setup(mgr, o, &network.Endpoint{}, cloud.Endpoint, func(e *network.Endpoint) sections {
			return sections{&e.Spec.ForProvider, &e.Spec.InitProvider, &e.Status.AtProvider}
		}),
	)
}

// SetupBeforeBump adds the one controller that the earlier release had.
func SetupBeforeBump(mgr manager.Manager, o Options) error {
	return setup(mgr, o, &olddatabase.Instance{}, cloud.Instance, func(i *olddatabase.Instance) sections {
		return sections{&i.Spec.ForProvider, &i.Spec.InitProvider, &i.Status.AtProvider}
	})
}

func setup[M resource.Managed](mgr manager.Manager, o Options, object M, cloudType cloud.Type, sectionsOf func(M) sections) error {
	kind, err := apiutil.GVKForObject(object, mgr.GetScheme())
	if err != nil {
		return err
	}
	name := managed.ControllerName(kind.GroupKind().String())
	connect := func(context.Context, M) (managed.TypedExternalClient[M], error) {
		return &external[M]{cloud: o.Cloud, cloudType: cloudType, sectionsOf: sectionsOf}, nil
	}
	kube := mgr.GetClient()
	fullID := externalname.MustCompile("/regions/{{ .parameters.region }}/" + string(cloudType) + "/{{ .external_name }}")
	reconciler := managed.NewReconciler(mgr, resource.ManagedKind(kind),
		managed.WithTypedExternalConnector(replace.Wrap(kube, managed.TypedExternalConnectorFn[M](connect), o.Replace)),
		managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()),
		managed.WithInitializers(initializer.New(kube, fullID, nil), managed.NewNameAsExternalName(kube)),
		managed.WithManagementPolicies(),
		managed.WithDeterministicExternalName(true),
		// The cloud is never late to show a resource, so one that is missing is gone.
		managed.WithCreationGracePeriod(0),
		managed.WithPollInterval(o.PollInterval),
		managed.WithLogger(logging.NewLogrLogger(mgr.GetLogger().WithValues("controller", name))),
	)
	return builder.ControllerManagedBy(mgr).Named(name).For(object).
		WithOptions(controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, o.PollInterval)}).
		WithEventFilter(resource.DesiredStateChanged()).
		Complete(reconciler)
}
