package upjet

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/crossplane/upjet/v2/pkg/controller"
	"github.com/crossplane/upjet/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/pkg/replace"
)

// Replacing is [replace.Wrap] for upjet's SDK and framework connectors, both
// synchronous and asynchronous. It deletes only for a field for which Terraform's own
// diff requires a replacement, and sets the options Busy and NamedLater.
// [ControllerTemplate] writes the call.
func Replacing(
	kube client.Client, trackers *controller.OperationTrackerStore, r *config.Resource, options replace.Options,
	inner managed.ExternalConnector,
) managed.ExternalConnector {
	c := trackedConnector{inner, trackers, r}
	options.Busy = func(object xpresource.Managed) bool { return c.tracker(object).LastOperation.IsRunning() }
	options.NamedLater = r.UseAsync && r.ExternalName.DisableNameInitializer
	return replace.Wrap(kube, c, options)
}

// trackedConnector undoes what upjet takes for granted: that Create is an object's
// first operation, that Delete is its last, and that it comes with no change to the spec.
type trackedConnector struct {
	inner    managed.ExternalConnector
	trackers *controller.OperationTrackerStore
	resource *config.Resource
}

func (c trackedConnector) tracker(object xpresource.Managed) *controller.AsyncTracker {
	return c.trackers.Tracker(object.(resource.Terraformed))
}

func (c trackedConnector) Connect(ctx context.Context, object xpresource.Managed) (managed.ExternalClient, error) {
	client := &trackedClient{ExternalClient: &managed.NopClient{}, connector: c, object: reflect.TypeOf(object)}
	return client, client.connectIfIdle(ctx, object)
}

type trackedClient struct {
	managed.ExternalClient
	connector trackedConnector
	connected bool
	object    reflect.Type
	// missing says that the last Observe found no resource.
	missing bool
}

// connectIfIdle waits out a running operation. To connect during a create would give
// the tracker the old resource's ID, and upjet would drop that of a create that fails late.
func (c *trackedClient) connectIfIdle(ctx context.Context, object xpresource.Managed) error {
	if c.connected || c.connector.tracker(object).LastOperation.IsRunning() {
		return nil
	}
	inner, err := c.connector.inner.Connect(ctx, object)
	if err == nil {
		c.ExternalClient, c.connected = inner, true
	}
	return err
}

// Observe forgets an earlier Delete. Otherwise upjet would report the new resource
// as gone as soon as its object is deleted, and leak it.
func (c *trackedClient) Observe(ctx context.Context, object xpresource.Managed) (managed.ExternalObservation, error) {
	if err := c.connectIfIdle(ctx, object); err != nil {
		return managed.ExternalObservation{}, err
	}
	if !c.connected { // as upjet answers meanwhile
		return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
	}
	if !meta.WasDeleted(object) {
		c.connector.tracker(object).SetDeleted(false)
	}
	observation, err := c.ExternalClient.Observe(ctx, object)
	c.missing = !observation.ResourceExists
	return observation, err
}

// Diff makes this an [immutability.Differ].
func (c *trackedClient) Diff() (immutability.Diff, error) {
	parameters, err := parametersOf(c.object)
	if err != nil {
		return immutability.Diff{}, err
	}
	// Terraform plans a new resource for one that it misses, and has no state to compare a spelling with.
	if c.missing {
		unknown := inAPI(parameters, normalized(nil, c.connector.resource.TerraformResource))
		return immutability.Diff{RequiresNew: immutability.Everything, Unknown: unknown}, nil
	}
	attributes, err := requiresNew(c.ExternalClient, c.connector.resource)
	return immutability.Diff{RequiresNew: inAPI(parameters, attributes)}, err
}

// Delete uses a client that has no diff. upjet hands the one from Observe to the
// SDK, which after a change to a ForceNew field deletes and then creates, with no
// record of the new resource's name.
func (c *trackedClient) Delete(ctx context.Context, object xpresource.Managed) (managed.ExternalDelete, error) {
	mayReplace := slices.Contains(object.GetManagementPolicies(), replace.Action)
	if !c.connected || !mayReplace && object.GetCondition(replace.ConditionType).Status != corev1.ConditionTrue {
		return c.ExternalClient.Delete(ctx, object)
	}
	fresh, err := c.connector.inner.Connect(ctx, object)
	if err != nil {
		return managed.ExternalDelete{}, err
	}
	deletion, err := fresh.Delete(ctx, object)
	return deletion, errors.Join(err, fresh.Disconnect(ctx))
}
