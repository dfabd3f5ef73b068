//go:build e2e

package kube

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
)

type object = unstructured.Unstructured

const v1beta1, v1beta2 = "v1beta1", "v1beta2"

// site is one test's API group, which is GROUP in its YAML, with the kind Disk and a webhook.
type site struct {
	*cluster
	group string
	// dir is where convgen runs, and user its kubeconfig.
	dir, user string
	hook      apiserver.Webhook
	handler   atomic.Pointer[http.Handler]
}

func (c *cluster) newSite(t *testing.T) *site {
	c.sites++
	s := &site{cluster: c, group: fmt.Sprintf("site%d.convgen.dev", c.sites), dir: t.TempDir(), user: c.kubeconfig}
	s.hook = serve(t, s)
	t.Cleanup(func() { s.uninstall(t, "disks."+s.group) })
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) }

func serve(t *testing.T, handler http.Handler, edits ...func(*x509.Certificate)) apiserver.Webhook {
	t.Helper()
	certs, err := apiserver.WriteCerts(t.TempDir(), edits...)
	testkit.Must(t, err)
	server, err := apiserver.ServeWebhook(handler, certs)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, server.Stop()) })
	return server.Webhook
}

// uninstall leaves no kind that later searches cannot list. Without its finalizer, a CRD goes at once.
func (s *site) uninstall(t *testing.T, name string) {
	ctx := context.WithoutCancel(t.Context())
	crds := s.client.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	testkit.Must(t, crds.Delete(ctx, name, metav1.DeleteOptions{}))
	patch := []byte(`{"metadata":{"finalizers":null}}`)
	_, _ = crds.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}) // it may be gone already
}

// version takes the content of spec's schema, and optionally of status's.
func version(name, spec string, status ...string) string {
	return fmt.Sprintf(`{name: %s, served: true, subresources: {status: {}}, schema: {openAPIV3Schema:
		{type: object, properties: {spec: {type: object, %s}, status: {type: object, %s}}}}}`, name, spec, strings.Join(status, ""))
}

const sized = "properties: {size: {type: integer}}"

func definition(t *testing.T, kind, group, scope, storage string, versions ...string) *apiserver.CRD {
	t.Helper()
	crd := &apiserver.CRD{}
	testkit.Must(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %s.%s}, spec: {group: %[2]s, scope: %s, names: {plural: %[1]s, kind: %[4]s}, versions: [%s]}}`,
		strings.ToLower(kind)+"s", group, scope, kind, strings.Join(versions, ",")), crd))
	for i, v := range crd.Spec.Versions {
		crd.Spec.Versions[i].Storage = v.Name == storage
	}
	if len(versions) > 1 {
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	}
	return crd
}

func (s *site) release(t *testing.T, storage string, versions ...string) *apiserver.CRD {
	t.Helper()
	return definition(t, "Disk", s.group, "Cluster", storage, versions...)
}

// install gives the webhook the release's plan too.
func (s *site) install(t *testing.T, crd *apiserver.CRD) {
	t.Helper()
	if len(crd.Spec.Versions) > 1 {
		project, err := migration.FromDefinitions([]*apiserver.CRD{crd}, "")
		testkit.Must(t, err)
		handler, err := webhook.NewHandler(project.Converter())
		testkit.Must(t, err)
		s.handler.Store(&handler)
	}
	testkit.Must(t, s.server.Install(t.Context(), s.hook, crd))
}

// installBoth installs two equal versions, of which v1beta1 can be retired.
func (s *site) installBoth(t *testing.T) {
	t.Helper()
	s.install(t, s.release(t, v1beta2, version(v1beta1, sized), version(v1beta2, sized)))
}

func (s *site) removeOld(t *testing.T) {
	t.Helper()
	s.install(t, s.release(t, v1beta2, version(v1beta2, sized)))
}

func (s *site) parse(t *testing.T, text string) *object {
	t.Helper()
	content, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "GROUP", s.group)))
	testkit.Must(t, err)
	o := &object{}
	testkit.Must(t, o.UnmarshalJSON(content))
	return o
}

func (s *site) disk(t *testing.T, version, name, spec string) *object {
	t.Helper()
	return s.parse(t, fmt.Sprintf("{apiVersion: GROUP/%s, kind: Disk, metadata: {name: %s}, spec: %s}", version, name, spec))
}

func (s *site) resource(o *object) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	return s.client.Resource(resource).Namespace(o.GetNamespace())
}

func (s *site) apply(t *testing.T, o *object) {
	t.Helper()
	_, err := s.resource(o).Apply(t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: "gitops"})
	testkit.Must(t, err)
}

// add applies an object that is not a Disk, until the test ends.
func (s *site) add(t *testing.T, text string) {
	t.Helper()
	o := s.parse(t, text)
	s.apply(t, o)
	t.Cleanup(func() { s.remove(t, o) })
}

func (s *site) remove(t *testing.T, o *object) {
	_ = s.resource(o).Delete(context.WithoutCancel(t.Context()), o.GetName(), metav1.DeleteOptions{}) // it may be gone
}

func (s *site) get(t *testing.T, version, name string) *object {
	t.Helper()
	o, err := s.resource(s.disk(t, version, name, "{}")).Get(t.Context(), name, metav1.GetOptions{})
	testkit.Must(t, err)
	return o
}

func (s *site) patch(t *testing.T, version, name, patch string, subresource ...string) error {
	t.Helper()
	content, err := yaml.YAMLToJSON([]byte(patch))
	testkit.Must(t, err)
	disks := s.resource(s.disk(t, version, name, "{}"))
	_, err = disks.Patch(t.Context(), name, types.MergePatchType, content, metav1.PatchOptions{}, subresource...)
	return err
}

// try is a create that stores nothing.
func (s *site) try(t *testing.T, o *object) (*object, error) {
	return s.resource(o).Create(t.Context(), o, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
}

// awaitAnswer waits until a create gets an error with this text, or with "" none. Admission lags behind its objects.
func (s *site) awaitAnswer(t *testing.T, o *object, want string) {
	t.Helper()
	stack.Await(t, "create "+o.GetName(), func(context.Context) error {
		_, err := s.try(t, o)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			return fmt.Errorf("want the answer %q, got %w", want, err)
		}
		return nil
	})
}

func (s *site) expectSpec(t *testing.T, version, name, want string) {
	t.Helper()
	got := testkit.JSON(t, s.get(t, version, name).Object["spec"])
	if got != testkit.JSON(t, s.disk(t, version, name, want).Object["spec"]) {
		t.Fatalf("%s has the spec %s, want %s", name, got, want)
	}
}

// storage runs convgen storage on the site's group, and returns all that it printed.
func (s *site) storage(t *testing.T, wantExit int, args ...string) string {
	t.Helper()
	args = slices.Concat([]string{"storage"}, args, []string{"--group", s.group, "--kubeconfig", s.user, "--qps", "5000"})
	command := exec.CommandContext(t.Context(), s.binary, args...)
	command.Dir = s.dir
	output, err := command.CombinedOutput()
	t.Logf("%s\n%s", strings.Join(args[:len(args)-6], " "), output)
	if command.ProcessState.ExitCode() != wantExit {
		t.Fatalf("want exit %d, got %v", wantExit, err)
	}
	return string(output)
}

func (s *site) checkAgainst(t *testing.T, wantExit int, next *apiserver.CRD) string {
	t.Helper()
	return s.storage(t, wantExit, "check", "--crds", testkit.Write(t, t.TempDir(), "next.json", testkit.JSON(t, next)))
}

// expectHeld expects both commands to stop for the same things, and returns what they printed.
func (s *site) expectHeld(t *testing.T, parts ...string) string {
	t.Helper()
	checked, migrated := s.storage(t, 1, "check", "--retire", v1beta1), s.storage(t, 1, "migrate", "--retire", v1beta1)
	testkit.Contains(t, checked, parts...)
	testkit.Contains(t, migrated, append(parts, "left alone; nothing was written")...)
	return checked + migrated
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("do not want %q in\n%s", part, text)
		}
	}
}
