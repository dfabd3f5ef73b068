package e2e

import (
	"fmt"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/convgen/convgen/examples/internal/apiserver"
)

// kind is a client for every version of one installed CRD. Its methods fail the test on an error.
type kind struct {
	crd    *apiserver.CRD
	client dynamic.Interface
}

func newKind(t *testing.T, server *apiserver.Server, crd *apiserver.CRD) kind {
	t.Helper()
	client, err := dynamic.NewForConfig(server.Config())
	must(t, err)
	return kind{crd: crd, client: client}
}

var namesGiven atomic.Int64

func uniqueName() string {
	return fmt.Sprint("object-", namesGiven.Add(1))
}

func (k kind) at(version string) dynamic.ResourceInterface {
	return k.client.Resource(schema.GroupVersionResource{Group: k.crd.Spec.Group, Version: version, Resource: k.crd.Spec.Names.Plural})
}

func (k kind) versionOf(o *object) dynamic.ResourceInterface {
	return k.at(o.GroupVersionKind().Version)
}

// manifest builds an object from its spec in YAML.
func (k kind) manifest(version, name, spec string) *object {
	o := &object{Object: map[string]any{"spec": parse(spec)}}
	o.SetAPIVersion(k.crd.Spec.Group + "/" + version)
	o.SetKind(k.crd.Spec.Names.Kind)
	o.SetName(name)
	return o
}

func (k kind) create(t *testing.T, o *object) *object {
	t.Helper()
	created, err := k.versionOf(o).Create(t.Context(), o, metav1.CreateOptions{})
	must(t, err)
	return created
}

func (k kind) get(t *testing.T, version, name string) *object {
	t.Helper()
	o, err := k.at(version).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	return o
}

func (k kind) update(t *testing.T, manager string, o *object, subresource ...string) *object {
	t.Helper()
	updated, err := k.versionOf(o).Update(t.Context(), o, metav1.UpdateOptions{FieldManager: manager}, subresource...)
	must(t, err)
	return updated
}

// patch sends a patch written in YAML.
func (k kind) patch(t *testing.T, version, name string, patchType types.PatchType, patch string) {
	t.Helper()
	_, err := k.at(version).Patch(t.Context(), name, patchType, toJSON(patch), metav1.PatchOptions{})
	must(t, err)
}

// apply is server-side apply without force, so a conflict fails the test.
func (k kind) apply(t *testing.T, o *object) *object {
	t.Helper()
	applied, err := k.versionOf(o).Apply(t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: "gitops"})
	must(t, err)
	return applied
}
