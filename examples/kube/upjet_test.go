//go:build e2e

package kube

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	upjetconfig "github.com/crossplane/upjet/v2/pkg/config"
	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration/storage"
)

// renaming is a release whose v1beta2 calls name title, and alone has zone.
func (s *site) renaming(t *testing.T, storage string) *apiserver.CRD {
	t.Helper()
	crd := s.release(t, storage,
		version(v1beta1, "properties: {name: {type: string}, size: {type: integer}}"),
		version(v1beta2, "properties: {title: {type: string}, size: {type: integer}, zone: {type: string}}"))
	s.addRule(crd, `{"move":{"from":"spec.name","to":"spec.title"}}`)
	return crd
}

const disks = 4

// storeOld leaves objects stored as v1beta1, under a release that stores v1beta2. Each has a manager
// at either version, and a value in the annotation.
func (s *site) storeOld(t *testing.T) {
	t.Helper()
	s.install(t, s.renaming(t, v1beta1))
	for i := range disks {
		name := fmt.Sprint("disk", i)
		s.apply(t, s.disk(t, v1beta1, name, fmt.Sprintf("{name: %s, size: %d}", name, i)))
		testkit.Must(t, s.patch(t, v1beta2, name, "{spec: {zone: a}}"))
	}
	s.install(t, s.renaming(t, v1beta2))
}

// state has the values, annotations and ownership of every object, and the stored versions.
func (s *site) state(t *testing.T) (lines []string) {
	t.Helper()
	list, err := s.resource(s.disk(t, v1beta2, "any", "{}")).List(t.Context(), metav1.ListOptions{})
	testkit.Must(t, err)
	for _, o := range list.Items {
		lines = append(lines, fmt.Sprint(o.GetName(), o.Object["spec"], o.GetAnnotations()))
		for _, entry := range o.GetManagedFields() {
			lines = append(lines, fmt.Sprintf("%s: %s %s %s %s", o.GetName(), entry.Manager, entry.Operation,
				strings.TrimPrefix(entry.APIVersion, s.group+"/"), entry.FieldsV1.Raw))
		}
	}
	slices.Sort(lines)
	crds := s.client.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	crd, err := crds.Get(t.Context(), "disks."+s.group, metav1.GetOptions{})
	testkit.Must(t, err)
	return append(lines, fmt.Sprint("stored as ", crd.Object["status"].(map[string]any)["storedVersions"]))
}

// upjetMigrator returns what a provider's init container runs.
func (s *site) upjetMigrator(t *testing.T) func() error {
	t.Helper()
	scheme := runtime.NewScheme()
	testkit.Must(t, apiextensionsv1.AddToScheme(scheme))
	testkit.Must(t, authorizationv1.AddToScheme(scheme))
	kube, err := client.New(s.plane.Config, client.Options{Scheme: scheme})
	testkit.Must(t, err)
	return func() error {
		return upjetconfig.NewCRDMigrator(s.group).Run(t.Context(), logging.NewNopLogger(), kube)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// retire runs storage migrate, and holds its first request with a method back until a function returns.
func (s *site) retire(t *testing.T, method string, meanwhile func()) {
	t.Helper()
	config, once := rest.CopyConfig(s.plane.Config), sync.OnceFunc(meanwhile)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method == method {
				once()
			}
			return next.RoundTrip(r)
		})
	})
	report, err := storage.Migrate(t.Context(), config, storage.Options{Group: s.group, Retire: v1beta1, QPS: 5000})
	if err != nil || len(report.Findings)+len(report.Warnings) > 0 {
		t.Fatalf("%v: %v", err, report)
	}
}

// testUpjetsMigrator holds each way in which the two can meet against convgen alone.
func testUpjetsMigrator(t *testing.T, s *site) {
	s.storeOld(t)
	s.retire(t, "", func() {})
	want := s.state(t)
	testkit.Contains(t, strings.Join(want, "\n"), "disk3map[size:3 title:disk3 zone:a] map[]",
		`disk3: gitops Apply v1beta2 {"f:spec":{"f:size":{},"f:title":{}}}`, "stored as [v1beta2]")

	for name, meet := range map[string]func(t *testing.T, s *site, upjet func()){
		"upjet is first": func(t *testing.T, s *site, upjet func()) {
			upjet()
			testkit.Contains(t, strings.Join(s.state(t), "\n"), "disk3: gitops Apply v1beta1", "stored as [v1beta2]")
			testkit.Contains(t, s.storage(t, 1, "check", "--retire", v1beta1), "disk3: metadata.managedFields")
			s.retire(t, "", func() {})
		},
		"upjet writes what convgen has listed": func(t *testing.T, s *site, upjet func()) {
			s.retire(t, http.MethodPatch, upjet)
		},
		"both write at once": func(t *testing.T, s *site, upjet func()) {
			var running sync.WaitGroup
			defer running.Wait()
			s.retire(t, http.MethodPatch, func() { running.Go(upjet) })
		},
		"upjet trims first": func(t *testing.T, s *site, upjet func()) { s.retire(t, http.MethodPut, upjet) },
	} {
		t.Run(name, func(t *testing.T) {
			s := s.newSite(t)
			s.storeOld(t)
			run, err := s.upjetMigrator(t), errors.New("upjet's migrator has not run")
			meet(t, s, func() { err = run() })
			testkit.Must(t, err)
			if diff := cmp.Diff(want, s.state(t)); diff != "" {
				t.Errorf("-convgen alone +both:\n%s", diff)
			}
			s.storage(t, 0, "check", "--retire", v1beta1)
		})
	}
}

// testAfterUpjetAlone shows what its trimming lets through.
func testAfterUpjetAlone(t *testing.T, s *site) {
	s.storeOld(t)
	testkit.Must(t, s.upjetMigrator(t)())
	next := s.renaming(t, v1beta2)
	next.Spec.Versions, next.Spec.Conversion, next.Annotations = next.Spec.Versions[1:], nil, nil
	testkit.Contains(t, s.checkAgainst(t, 1, next), "disk3: metadata.managedFields")
	s.install(t, next)
	o := s.disk(t, v1beta2, "disk3", "{title: disk3, size: 4}")
	_, err := s.resource(o).Apply(t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: "gitops"})
	testkit.Contains(t, fmt.Sprint(err), s.group+"/v1beta1")
}

// testUpjetInAnOutage has objects that are stored anew already, so that reading them needs no webhook.
func testUpjetInAnOutage(t *testing.T, s *site) {
	s.storeOld(t)
	for i := range disks {
		testkit.Must(t, s.patch(t, v1beta2, fmt.Sprint("disk", i), "{}"))
	}
	testkit.Contains(t, strings.Join(s.state(t), "\n"), "gitops")
	s.handler.Store(new(http.NotFoundHandler()))
	testkit.Must(t, s.upjetMigrator(t)())
	lacks(t, strings.Join(s.state(t), "\n"), "gitops")
}
