package replace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Options configure [Wrap].
type Options struct {
	// Immutable maps Kind.group to the paths under forProvider that force a
	// replacement. convgen generate writes it as ImmutableFields.
	Immutable map[string][]string
	// RetryDelete is how long a resource may outlast a call of Delete before the
	// next one. The default is a minute.
	RetryDelete time.Duration
	// Settle is how long the old resource must stay missing before the new one is
	// created. The default is five seconds.
	Settle time.Duration
	// Busy is for clients that work in the background. It reports whether an
	// operation is running, so that Observe would not look at the resource.
	Busy func(resource.Managed) bool
	// NamedLater says that the cloud picks the external name, and that the client
	// may learn it only after Create has returned.
	NamedLater bool
}

// Wrap adds replacement to the connector of one kind. Give the reconciler
// [SupportedPolicies] as well. The connector's Observe must fill status.atProvider.
func Wrap[M resource.Managed](
	kube client.Client, inner managed.TypedExternalConnector[M], options Options,
) managed.TypedExternalConnector[M] {
	options.RetryDelete = cmp.Or(options.RetryDelete, time.Minute)
	options.Settle = cmp.Or(options.Settle, 5*time.Second)
	if options.Busy == nil {
		options.Busy = func(resource.Managed) bool { return false }
	}
	return &connector[M]{Options: options, kube: kube, inner: inner, process: rand.Text()}
}

type connector[M resource.Managed] struct {
	Options
	kube  client.Client
	inner managed.TypedExternalConnector[M]
	// process differs after a restart.
	process string
	// leaves maps a Go type to all the leaves of its forProvider.
	leaves sync.Map
}

func (c *connector[M]) Connect(ctx context.Context, object M) (managed.TypedExternalClient[M], error) {
	kind, err := c.kube.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	inner, err := c.inner.Connect(ctx, object)
	if err != nil {
		return nil, err
	}
	paths, annotations := c.Immutable[kind.GroupKind().String()], object.GetAnnotations()
	if onlyObserves(object) || len(paths) == 0 && annotations[ChangesAnnotation]+annotations[StateAnnotation] == "" {
		return inner, nil
	}
	e := &external[M]{TypedExternalClient: inner, connector: c, apiVersion: kind.GroupVersion().String()}
	all := c.leavesOf(reflect.TypeOf(object))
	var own immutability.Layer
	own, e.badAnnotation = immutability.FromAnnotation(annotations[ChangesAnnotation], all)
	e.exempt = own.Exempt
	declared := immutability.Layer{Add: immutability.SetOf(paths...)}
	e.forcing = immutability.Layers{declared, own}.Select(all)
	e.immutable = immutability.Layers{declared, {Add: own.Add}}.Select(all)
	return e, nil
}

func (c *connector[M]) leavesOf(t reflect.Type) []immutability.Leaf {
	leaves, known := c.leaves.Load(t)
	if !known {
		leaves = immutability.Leaves(schemaOf(t, map[reflect.Type]bool{}).At(immutability.ForProvider))
		c.leaves.Store(t, leaves)
	}
	return leaves.([]immutability.Leaf)
}

// external is the client for one pass of the reconciler.
type external[M resource.Managed] struct {
	managed.TypedExternalClient[M]
	*connector[M]
	apiVersion string
	// immutable has also the leaves that the object exempts.
	forcing, immutable []immutability.Leaf
	exempt             immutability.Set
	badAnnotation      error
	// noDiff says why Terraform's diff could not be read.
	noDiff error

	state state
	// former is set if the resource can be reached only by its earlier spec.
	former *former[M]
}

// Create leaves the baseline to the reconciler, which stores the annotations whatever the result.
func (e *external[M]) Create(ctx context.Context, object M) (managed.ExternalCreation, error) {
	s := readState(object, e.apiVersion)
	requested, err := jsontree.Marshal(object)
	if err != nil {
		return managed.ExternalCreation{}, err
	}
	creation, err := e.TypedExternalClient.Create(ctx, object)
	if err != nil && !e.Busy(object) {
		return creation, err
	}
	name := meta.GetExternalName(object)
	if s.Phase == creating && e.NamedLater && name == s.ExternalName {
		s.Creator = e.process
	}
	s.ExternalName = name
	s.setBaseline(e.forcing, requested.Get("spec"))
	text, encodeErr := s.encode(object)
	if text != "" {
		meta.AddAnnotations(object, map[string]string{StateAnnotation: text})
	}
	return creation, cmp.Or(err, encodeErr)
}

func (e *external[M]) Delete(ctx context.Context, object M) (managed.ExternalDelete, error) {
	if e.former == nil {
		return e.TypedExternalClient.Delete(ctx, object)
	}
	e.former.object.SetConditions(object.GetCondition(ConditionType))
	return e.former.client.Delete(ctx, e.former.object)
}

func (e *external[M]) Disconnect(ctx context.Context) error {
	err := e.TypedExternalClient.Disconnect(ctx)
	if e.former != nil {
		err = errors.Join(err, e.former.client.Disconnect(ctx))
	}
	return err
}
