package replace_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpfake "github.com/crossplane/crossplane-runtime/v2/pkg/resource/fake"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/pkg/replace"
)

var serverKind = schema.GroupVersionKind{Group: "demo.convgen.dev", Version: "v1", Kind: "Server"}

type Server struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Policies       xpv2.ManagementPolicies `json:"managementPolicies"`
		DeletionPolicy xpv2.DeletionPolicy     `json:"deletionPolicy,omitempty"`
		ForProvider    settings                `json:"forProvider"`
	} `json:"spec"`
	Status struct {
		xpv2.ConditionedStatus `json:",inline"`
		AtProvider             settings `json:"atProvider"`
	} `json:"status"`
}

type settings struct {
	Region       string            `json:"region,omitempty"`
	Zone         string            `json:"zone,omitempty"`
	ZoneRef      *xpv2.Reference   `json:"zoneRef,omitempty"`
	ZoneSelector *xpv2.Selector    `json:"zoneSelector,omitempty"`
	Size         int               `json:"size,omitempty"`
	Image        string            `json:"image,omitempty"`
	Groups       []string          `json:"groups,omitempty"`
	Labels       map[string]string `json:"labels,omitempty"`
	Disks        []struct {
		Name string `json:"name,omitempty"`
		Type string `json:"type,omitempty"`
	} `json:"disks,omitempty"`
	KeySecretRef *xpv2.LocalSecretKeySelector `json:"keySecretRef,omitempty"`
	// Project is part of the address, and is never reported.
	Project string `json:"project,omitempty"`
	// These populate Image.
	PictureRef      *xpv2.Reference `json:"pictureRef,omitempty"`
	PictureSelector *xpv2.Selector  `json:"pictureSelector,omitempty"`
}

func (s *Server) GetManagementPolicies() xpv2.ManagementPolicies   { return s.Spec.Policies }
func (s *Server) SetManagementPolicies(p xpv2.ManagementPolicies)  { s.Spec.Policies = p }
func (s *Server) GetDeletionPolicy() xpv2.DeletionPolicy           { return s.Spec.DeletionPolicy }
func (s *Server) SetDeletionPolicy(p xpv2.DeletionPolicy)          { s.Spec.DeletionPolicy = p }
func (s *Server) GetCondition(t xpv2.ConditionType) xpv2.Condition { return s.Status.GetCondition(t) }
func (s *Server) SetConditions(c ...xpv2.Condition)                { s.Status.SetConditions(c...) }

func (s *Server) GetWriteConnectionSecretToReference() *xpv2.LocalSecretReference { return nil }
func (s *Server) SetWriteConnectionSecretToReference(*xpv2.LocalSecretReference)  {}

func (s *Server) DeepCopyObject() runtime.Object {
	copied := new(Server)
	text, _ := json.Marshal(s)
	_ = json.Unmarshal(text, copied)
	return copied
}

// cloud picks the names of its servers, and finds one only in its own region and project.
type cloud struct {
	servers          map[string]settings
	creates, deletes int
	deleteError      error
	// slow keeps a deleted server in sight, and blind hides all of them.
	slow, blind bool
	// observed, if set, changes the object after a sighting.
	observed func(*Server)
}

func address(s *Server) string {
	return s.Spec.ForProvider.Project + "/" + s.Spec.ForProvider.Region + "/" + meta.GetExternalName(s)
}

func reported(s settings) settings {
	s.Project, s.KeySecretRef, s.ZoneRef, s.ZoneSelector = "", nil, nil, nil
	return s
}

func (c *cloud) Connect(context.Context, *Server) (managed.TypedExternalClient[*Server], error) {
	return c, nil
}

func (c *cloud) Observe(_ context.Context, s *Server) (managed.ExternalObservation, error) {
	found, exists := c.servers[address(s)]
	if !exists || c.blind {
		return managed.ExternalObservation{}, nil
	}
	if s.Status.AtProvider = reported(found); c.observed != nil {
		c.observed(s)
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: reflect.DeepEqual(found, s.Spec.ForProvider)}, nil
}

func (c *cloud) Create(_ context.Context, s *Server) (managed.ExternalCreation, error) {
	c.creates++
	meta.SetExternalName(s, fmt.Sprint("srv-", c.creates))
	c.servers[address(s)] = s.DeepCopyObject().(*Server).Spec.ForProvider
	return managed.ExternalCreation{}, nil
}

func (c *cloud) Update(_ context.Context, s *Server) (managed.ExternalUpdate, error) {
	updated := c.servers[address(s)]
	if updated.Size = s.Spec.ForProvider.Size; !reflect.DeepEqual(updated, s.Spec.ForProvider) {
		return managed.ExternalUpdate{}, errors.New("this change requires replacement")
	}
	c.servers[address(s)] = updated
	return managed.ExternalUpdate{}, nil
}

func (c *cloud) Delete(_ context.Context, s *Server) (managed.ExternalDelete, error) {
	if c.deletes++; c.deleteError == nil && !c.slow {
		delete(c.servers, address(s))
	}
	return managed.ExternalDelete{}, c.deleteError
}

func (c *cloud) Disconnect(context.Context) error { return nil }

// world is one object under crossplane-runtime's reconciler, which is made anew for each pass.
type world struct {
	*testing.T
	cloud
	kube    client.Client
	options replace.Options
	// cached, if set, is what the next pass reads.
	cached *Server
}

var key = types.NamespacedName{Name: "db"}

// start returns once the object has its resource and its baseline.
func start(t *testing.T) *world {
	t.Helper()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(serverKind, &Server{})
	object := &Server{ObjectMeta: metav1.ObjectMeta{Name: key.Name, UID: "uid-1"}}
	w := &world{
		T: t, cloud: cloud{servers: map[string]settings{}},
		kube: fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(object).WithObjects(object).Build(),
		options: replace.Options{RetryDelete: time.Hour, Settle: time.Nanosecond, Immutable: map[string][]string{
			"Server.demo.convgen.dev": {"region", "project", "zone", "image", "groups", "labels", "disks[*].type", "keySecretRef"},
		}},
	}
	w.edit(`spec: {managementPolicies: ["*", Replace], forProvider: {region: eu, project: p, zone: a, size: 1, groups: [g, h], labels: {k: v},
  disks: [{name: d1, type: ssd}, {name: d2, type: hdd}, {name: d3}], keySecretRef: {name: s, key: k}}}`)
	w.settle()
	if w.state() == "" {
		t.Fatalf("there is no baseline: %v", w.object().Status.Conditions)
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) object() *Server {
	w.Helper()
	object := new(Server)
	w.must(w.kube.Get(w.Context(), key, object))
	return object
}

// edit applies a merge patch in YAML.
func (w *world) edit(patch string) {
	w.Helper()
	text, err := yaml.YAMLToJSON([]byte(patch))
	w.must(err)
	w.must(w.kube.Patch(w.Context(), w.object(), client.RawPatch(types.MergePatchType, text)))
}

func (w *world) set(fields string) { w.edit("spec: {forProvider: {" + fields + "}}") }

func (w *world) annotate(name, value string) {
	w.edit(fmt.Sprintf("metadata: {annotations: {%s: %q}}", name, value))
}

func (w *world) state() string { return w.object().Annotations[replace.StateAnnotation] }

type staleClient struct {
	client.Client
	cached *Server
}

func (c staleClient) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	*into.(*Server) = *c.cached.DeepCopyObject().(*Server)
	return nil
}

func (w *world) pass() {
	w.Helper()
	kube := w.kube
	if w.cached != nil {
		kube, w.cached = staleClient{kube, w.cached}, nil
	}
	_, err := managed.NewReconciler(&xpfake.Manager{Client: kube, Scheme: kube.Scheme()}, resource.ManagedKind(serverKind),
		managed.WithTypedExternalConnector(replace.Wrap(kube, &w.cloud, w.options)),
		managed.WithManagementPolicies(), managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()),
		managed.WithInitializers(), managed.WithCreationGracePeriod(0),
	).Reconcile(w.Context(), reconcile.Request{NamespacedName: key})
	w.must(client.IgnoreNotFound(err))
}

func (w *world) settle() {
	w.Helper()
	for range 8 {
		w.pass()
	}
}

// expect takes the condition as "Reason: part of the message", or "" for none.
func (w *world) expect(creates, deletes int, condition string) {
	w.Helper()
	w.expectCalls(creates, deletes)
	reason, message, _ := strings.Cut(condition, ": ")
	if got := w.object().GetCondition(replace.ConditionType); string(got.Reason) != reason || !strings.Contains(got.Message, message) {
		w.Errorf("the condition is %s: %s, want %s", got.Reason, got.Message, condition)
	}
}

func (w *world) expectCalls(creates, deletes int) {
	w.Helper()
	if w.creates != creates || w.deletes != deletes {
		w.Errorf("got %d creates and %d deletes, want %d and %d", w.creates, w.deletes, creates, deletes)
	}
}

func (w *world) expectServers(count int) {
	w.Helper()
	if len(w.servers) != count {
		w.Errorf("the cloud has %v, want %d", w.servers, count)
	}
}
