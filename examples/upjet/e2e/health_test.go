//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/examples/upjet/cloud"
)

// object is what every kind and version has.
type object struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		xpv2.ConditionedStatus
		AtProvider struct{ ID string }
	}
}

func (o *object) id() string { return o.Status.AtProvider.ID }

func (c *cluster) managed(ctx context.Context, version string) ([]object, error) {
	var all []object
	for _, group := range groups {
		for _, kind := range []string{"Bucket", "Database", "Zone"} {
			objects, err := c.list(ctx, schema.GroupVersionKind{Group: "cloud." + group, Version: version, Kind: kind})
			if err != nil {
				return nil, err
			}
			all = append(all, objects...)
		}
	}
	return all, nil
}

func (c *cluster) list(ctx context.Context, kind schema.GroupVersionKind) ([]object, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	if err := c.kube.List(ctx, list); err != nil {
		return nil, err
	}
	text, err := list.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var decoded struct{ Items []object }
	err = json.Unmarshal(text, &decoded)
	return decoded.Items, err
}

// active returns the managed resources that are not paused.
func (c *cluster) active(ctx context.Context) ([]object, error) {
	objects, err := c.managed(ctx, c.installed.versions()[0])
	return slices.DeleteFunc(objects, func(o object) bool { return meta.IsPaused(&o) }), err
}

// unhealthy names each managed resource and composite that is not both synced and ready.
func (c *cluster) unhealthy(ctx context.Context) error {
	objects, err := c.active(ctx)
	if err != nil {
		return err
	}
	composites, err := c.list(ctx, schema.GroupVersionKind{Group: "platform.convgen.dev", Version: "v1", Kind: "Shop"})
	errs := []error{err}
	for _, o := range append(objects, composites...) {
		for _, kind := range []xpv2.ConditionType{xpv2.TypeSynced, xpv2.TypeReady} {
			if got := o.Status.GetCondition(kind); got.Status != corev1.ConditionTrue {
				errs = append(errs, fmt.Errorf("%s is not %s: %s %s", o.Name, kind, got.Reason, got.Message))
			}
		}
	}
	return errors.Join(errs...)
}

// expectNoHarm lets the provider look at every resource a few times. All must then be
// healthy, and the cloud must have had just the writes that were asked for.
func (c *cluster) expectNoHarm(t *testing.T) {
	t.Helper()
	start := len(c.cloud.Calls())
	stack.Await(t, "in the release "+string(c.installed), func(ctx context.Context) error {
		objects, err := c.active(ctx)
		if err != nil {
			return err
		}
		for _, o := range objects {
			if count(c.cloud.Calls()[start:], cloud.Call{Method: http.MethodGet, ID: o.id()}) < 3 {
				err = errors.Join(err, fmt.Errorf("the provider does not observe %s", o.Name))
			}
		}
		return errors.Join(err, c.unhealthy(ctx), c.awaitedWrites(t))
	})
}

// awaitedWrites returns an error while a write is missing, and fails the test on any that was not asked for.
func (c *cluster) awaitedWrites(t *testing.T) error {
	t.Helper()
	writes := c.cloud.Writes()
	for _, write := range writes {
		if count(writes, write) > count(c.asked, write) {
			t.Fatalf("in the release %s, nobody asked for %s", c.installed, write)
		}
	}
	if len(writes) < len(c.asked) {
		return fmt.Errorf("the cloud got %v, want %v", writes, c.asked)
	}
	return nil
}

func count(calls []cloud.Call, call cloud.Call) int {
	return len(slices.DeleteFunc(slices.Clone(calls), func(c cloud.Call) bool { return c != call }))
}

// awaitCreated waits for a number of new objects, and takes the create of each as asked for.
func (c *cluster) awaitCreated(t *testing.T, want int) {
	t.Helper()
	stack.Await(t, "create", func(ctx context.Context) error {
		objects, err := c.active(ctx)
		if err != nil {
			return err
		}
		var creates []cloud.Call
		for _, o := range objects {
			create := cloud.Call{Method: http.MethodPost, ID: o.id()}
			if o.id() != "" && !slices.Contains(c.asked, create) {
				creates = append(creates, create)
			}
		}
		if len(creates) != want {
			return errors.Join(fmt.Errorf("got %v, want %d", creates, want), c.unhealthy(ctx))
		}
		c.asked = append(c.asked, creates...)
		return nil
	})
}

// find returns the managed resource whose name starts with a text.
func (c *cluster) find(t *testing.T, name string) *object {
	t.Helper()
	objects, err := c.managed(t.Context(), c.installed.versions()[0])
	i := slices.IndexFunc(objects, func(o object) bool { return strings.HasPrefix(o.Name, name) })
	if i < 0 {
		t.Fatalf("found no %s: %v", name, err)
	}
	return &objects[i]
}
