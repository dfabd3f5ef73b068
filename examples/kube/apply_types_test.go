//go:build e2e

package kube

import (
	"encoding/json"
	"net/http"
	"reflect"
	"testing"

	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	upjetconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	crconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/upjet"
)

// widget has upjet's layout: initProvider is always there, and the blocks in it are pointers or lists.
type widget[Disk any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Terraformed       `json:"-"`
	Spec              struct {
		ForProvider  widgetParameters[Disk] `json:"forProvider"`
		InitProvider widgetParameters[Disk] `json:"initProvider"`
	} `json:"spec"`
	Status struct {
		AtProvider map[string]string `json:"atProvider,omitempty"`
	} `json:"status"`
}

// widgetParameters and widgetBlock have the fields of both versions. An object sets only its own version's.
type widgetParameters[Disk any] struct {
	Region     *string            `json:"region,omitempty"`
	Zone       *string            `json:"zone,omitempty"`
	NetworkID  *string            `json:"networkId,omitempty"`
	Replicas   *int64             `json:"replicas,omitempty"`
	Labels     map[string]*string `json:"labels,omitempty"`
	Subnets    []*string          `json:"subnets,omitempty"`
	LegacyMode *string            `json:"legacyMode,omitempty"`
	Tier       *string            `json:"tier,omitempty"`
	Disk       Disk               `json:"disk,omitempty"`
	Net        *widgetBlock       `json:"net,omitempty"`
	Boot       *widgetBlock       `json:"boot,omitempty"`
	Startup    *widgetBlock       `json:"startup,omitempty"`
}

type widgetBlock struct {
	Type       *string `json:"type,omitempty"`
	SizeGb     *int64  `json:"sizeGb,omitempty"`
	ID         *string `json:"id,omitempty"`
	Image      *string `json:"image,omitempty"`
	LegacyMode *string `json:"legacyMode,omitempty"`
	Tier       *string `json:"tier,omitempty"`
}

type (
	oldWidget widget[[]widgetBlock]
	newWidget widget[*widgetBlock]
)

// adapter stands in for upjet's registry, which a process can set only once.
var adapter upjetconversion.ManagedConversion

func (*newWidget) Hub()                             {}
func (w *newWidget) DeepCopyObject() runtime.Object { return deepCopy(w) }
func (w *oldWidget) DeepCopyObject() runtime.Object { return deepCopy(w) }

func (w *oldWidget) ConvertTo(hub crconversion.Hub) error {
	_, err := adapter.ConvertManaged(w, hub.(xpresource.Managed))
	return err
}

func (w *oldWidget) ConvertFrom(hub crconversion.Hub) error {
	_, err := adapter.ConvertManaged(hub.(xpresource.Managed), w)
	return err
}

// adapt makes the Widget's ConvertTo and ConvertFrom run convgen's conversions.
func (s *site) adapt(t *testing.T) (*runtime.Scheme, *conversion.Converter) {
	t.Helper()
	project, err := migration.FromDefinitions([]*apiserver.CRD{s.widgets(t, v1beta2)}, "")
	testkit.Must(t, err)
	scheme, disk := runtime.NewScheme(), &upjetconfig.Resource{Kind: "Disk"}
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: s.group, Version: v1beta1, Kind: "Disk"}, &oldWidget{})
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: s.group, Version: v1beta2, Kind: "Disk"}, &newWidget{})
	config := &upjetconfig.Provider{RootGroup: s.group, Resources: map[string]*upjetconfig.Resource{"disk": disk}}
	testkit.Must(t, upjet.Adapt(scheme, upjet.Provider{Converter: project.Converter(), Cluster: config}))
	adapter = disk.Conversions[0].(upjetconversion.ManagedConversion)
	return scheme, project.Converter()
}

// behindRegister serves as upjet.Register does for a kind that has converters of the provider's own too.
func (s *site) behindRegister(t *testing.T) http.Handler {
	t.Helper()
	scheme, converter := s.adapt(t)
	mgr, err := manager.New(s.plane.Config, manager.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}})
	testkit.Must(t, err)
	testkit.Must(t, webhook.Register(mgr, converter.Without("Disk."+s.group)))
	return mgr.GetWebhookServer().WebhookMux()
}

func (s *site) adaptAlone(t *testing.T) http.Handler {
	t.Helper()
	scheme, _ := s.adapt(t)
	return crwebhook.NewWebhookHandler(scheme, crwebhook.NewRegistry())
}

// One apply keeps the value that only the record holds, and the other removes its block. The API server tells the
// webhook which it was by a null alone, and that is gone before ConvertTo or ConvertFrom is called.
func testGoTypesHideTheNull(t *testing.T, s *site) {
	const image, mode = forProvider + "boot.image", forProvider + "boot.legacyMode"
	first, keeps := write{"gitops", v1beta1, settings{image: "a", mode: "a"}}, settings{mode: "a"}
	kept, removed := s.waysBack(t, "alone", s.adaptAlone(t), first, keeps, nil)
	var typed [2]newWidget
	for i, text := range []string{kept, removed} {
		testkit.Must(t, json.Unmarshal([]byte(text), &typed[i]))
	}
	if kept == removed || !reflect.DeepEqual(typed[0], typed[1]) {
		t.Errorf("want other JSON and the same Go value, got\n%s\n%s", kept, removed)
	}
	s.expectSpec(t, v1beta1, "alone-0", "{forProvider: {region: eu, replicas: 1}, initProvider: {}}")

	s.waysBack(t, "registered", s.behindRegister(t), first, keeps, nil)
	s.expectSpec(t, v1beta1, "registered-0", "{forProvider: {region: eu, replicas: 1, boot: {legacyMode: a}}, initProvider: {}}")
	s.expectSpec(t, v1beta1, "registered-1", "{forProvider: {region: eu, replicas: 1}, initProvider: {}}")
}
