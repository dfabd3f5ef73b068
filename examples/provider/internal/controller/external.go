package controller

import (
	"context"
	"errors"
	"reflect"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/convgen/convgen/examples/provider/cloud"
)

// external manages the cloud resources of one kind.
type external[M resource.Managed] struct {
	cloud      *cloud.Cloud
	cloudType  cloud.Type
	sectionsOf func(M) sections
}

func (e *external[M]) key(object M) cloud.Key {
	return cloud.Key{Type: e.cloudType, Name: meta.GetExternalName(object)}
}

func (e *external[M]) Observe(_ context.Context, object M) (managed.ExternalObservation, error) {
	observed, err := e.cloud.Get(e.key(object))
	if errors.Is(err, cloud.ErrNotFound) {
		return managed.ExternalObservation{ResourceExists: false}, nil
	}
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	enforced, err := e.sectionsOf(object).enforced()
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if err := e.sectionsOf(object).report(observed); err != nil {
		return managed.ExternalObservation{}, err
	}
	filled := false
	if managed.NewManagementPoliciesResolver(true, object.GetManagementPolicies()).ShouldLateInitialize() {
		if filled, err = e.sectionsOf(object).lateInitialize(observed); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	object.SetConditions(xpv2.Available())
	return managed.ExternalObservation{
		ResourceExists:          true,
		ResourceLateInitialized: filled,
		ResourceUpToDate:        reflect.DeepEqual(observed, observed.With(enforced)),
	}, nil
}

func (e *external[M]) Create(_ context.Context, object M) (managed.ExternalCreation, error) {
	initial, err := e.sectionsOf(object).initial()
	if err != nil {
		return managed.ExternalCreation{}, err
	}
	return managed.ExternalCreation{}, e.cloud.Create(e.key(object), initial)
}

func (e *external[M]) Update(_ context.Context, object M) (managed.ExternalUpdate, error) {
	enforced, err := e.sectionsOf(object).enforced()
	if err != nil {
		return managed.ExternalUpdate{}, err
	}
	return managed.ExternalUpdate{}, e.cloud.Update(e.key(object), enforced)
}

func (e *external[M]) Delete(_ context.Context, object M) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.cloud.Delete(e.key(object))
}

// Disconnect has nothing to close: the cloud is in memory.
func (e *external[M]) Disconnect(context.Context) error {
	return nil
}
