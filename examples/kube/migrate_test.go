//go:build e2e

package kube

import (
	"crypto/x509"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
)

func (s *site) savedFiles(t *testing.T, want int) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(s.dir, "*"))
	testkit.Must(t, err)
	if len(files) != want {
		t.Fatalf("want %d files, got %q", want, files)
	}
	return files
}

// testLoss renames a required field with no rule, so only v1beta2 has its value.
func testLoss(t *testing.T, s *site) {
	old := version(v1beta1, "required: [name], properties: {name: {type: string}, size: {type: integer}}")
	renamed := version(v1beta2, "required: [title], properties: {title: {type: string}, size: {type: integer}}")
	s.install(t, s.release(t, v1beta2, old, renamed))
	s.apply(t, s.disk(t, v1beta2, "one", "{title: secret-a, size: 1}"))
	s.install(t, s.release(t, v1beta1, old, renamed))
	retire, before := []string{"migrate", "--retire", v1beta2}, s.get(t, v1beta1, "one").GetResourceVersion()
	allowed := []string{"migrate", "--retire", v1beta2, "--allow-loss"}

	const lost = "one: spec.title: only v1beta2 shows this"
	testkit.Contains(t, s.storage(t, 1, retire...), lost, "--allow-loss", "nothing was written")
	testkit.Contains(t, s.storage(t, 1, append(retire, "--dry-run")...), lost)
	testkit.Contains(t, s.storage(t, 0, append(allowed, "--dry-run")...), "warning: disks."+s.group+" "+lost)
	testkit.Contains(t, s.storage(t, 2, append(allowed, "--save-dir", "absent")...), "no object was written")
	s.savedFiles(t, 0)
	if s.get(t, v1beta1, "one").GetResourceVersion() != before {
		t.Fatal("the object was written")
	}

	output := s.storage(t, 0, allowed...)
	file := s.savedFiles(t, 1)[0]
	testkit.Contains(t, output, lost, "kubectl apply --server-side -f ./"+filepath.Base(file))
	lacks(t, output, "secret-")
	info, err := os.Stat(file)
	testkit.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the file has the mode %s", info.Mode())
	}
	s.expectSpec(t, v1beta2, "one", "{size: 1}")
	lacks(t, s.storage(t, 0, allowed...), "warning")
	s.savedFiles(t, 1)

	kubectl := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"),
		"--kubeconfig", s.kubeconfig, "--cache-dir", t.TempDir(), "apply", "--server-side", "-f", file)
	if printed, err := kubectl.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	s.expectSpec(t, v1beta2, "one", "{title: secret-a, size: 1}")

	first := testkit.Read(t, file)
	s.storage(t, 0, allowed...)
	s.savedFiles(t, 2)
	if testkit.Read(t, file) != first {
		t.Error("the second run changed the first one's file")
	}
}

// changeVersion converts as a webhook without records does: the API server prunes what the target lacks.
func changeVersion(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID}
	review.Response.Result.Status = "Success"
	for _, raw := range review.Request.Objects {
		var o object
		_ = o.UnmarshalJSON(raw.Raw) // the API server wrote it
		o.SetAPIVersion(review.Request.DesiredAPIVersion)
		raw.Raw, _ = o.MarshalJSON()
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, raw)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func testForeignWebhook(t *testing.T, s *site) {
	old := version(v1beta1, "properties: {size: {type: integer}, count: {type: integer}}")
	s.install(t, s.release(t, v1beta1, old))
	s.apply(t, s.disk(t, v1beta1, "loses", "{size: 1, count: 1}"))
	s.apply(t, s.disk(t, v1beta1, "fine", "{size: 1}"))
	s.installForeign(t, s.release(t, v1beta2, old, version(v1beta2, sized)))

	output := s.storage(t, 1, "migrate")
	testkit.Contains(t, output, "loses: spec.count: only v1beta1 shows this, and the webhook drops it")
	lacks(t, output, "fine:")
	s.expectSpec(t, v1beta1, "loses", "{size: 1, count: 1}")
	s.storage(t, 0, "migrate", "--allow-loss")
	s.expectSpec(t, v1beta1, "loses", "{size: 1}")
	testkit.Contains(t, testkit.Read(t, s.savedFiles(t, 1)[0]), `"count": 1`)
}

func testAgain(t *testing.T, s *site) {
	old, renamed := version(v1beta1, "properties: {name: {type: string}}"), version(v1beta2, "properties: {title: {type: string}}")
	s.install(t, s.release(t, v1beta1, old))
	testkit.Contains(t, s.storage(t, 0, "check", "--retire", v1beta2), "warning:", "cannot tell whether it ever had")
	s.storage(t, 2, "check", "--retire", "v1bta2")
	s.apply(t, s.disk(t, v1beta1, "one", "{name: a}"))

	rules := "kinds: [{kind: Disk." + s.group + ", from: v1beta1, to: v1beta2, rules: [{move: {from: spec.name, to: spec.title}}]}]"
	both, last := s.release(t, v1beta2, old, renamed), s.release(t, v1beta2, renamed)
	both.Annotations = map[string]string{"convgen.dev/rules": rules}
	s.install(t, both)
	write := func(name, text string) string { return testkit.Write(t, t.TempDir(), name, text) }
	sources := [][]string{nil, {"--config", write("convgen.yaml", rules)}, {"--crds", write("both.json", testkit.JSON(t, both))}}
	expectFinished := func() {
		t.Helper()
		for _, flags := range sources {
			for _, command := range []string{"migrate", "check"} {
				lacks(t, s.storage(t, 0, append([]string{command, "--retire", v1beta1}, flags...)...), "warning")
			}
		}
		testkit.Contains(t, s.storage(t, 2, "migrate", "--retire", "v1beta3"), "check the version")
	}
	expectFinished()

	both.Annotations, both.Spec.Versions[0].Served = nil, false
	s.install(t, both)
	s.storage(t, 0, "migrate", "--retire", v1beta1)

	s.install(t, last)
	sources = append(sources, []string{"--crds", write("last.json", testkit.JSON(t, last))})
	expectFinished()
	s.expectSpec(t, v1beta2, "one", "{title: a}")

	testkit.Must(t, s.patch(t, v1beta2, "one", `metadata: {annotations: {convgen.dev/preserved: '{"v":1,"v1beta1>v1beta2":{"saved":{"spec.a":1}}}'}}`))
	testkit.Contains(t, s.storage(t, 1, "check", "--retire", v1beta1), "one: spec.a: only v1beta1 shows this")
	testkit.Contains(t, s.storage(t, 2, "migrate", "--retire", v1beta1), "give --crds of a release that had it")
}

func testCertificates(t *testing.T, s *site) {
	old := version(v1beta1, sized)
	s.install(t, s.release(t, v1beta1, old))
	s.apply(t, s.disk(t, v1beta1, "one", "{size: 1}"))
	next := s.release(t, v1beta2, old, version(v1beta2, sized))
	s.install(t, next)

	untrusted := serve(t, s)
	untrusted.CABundle = s.hook.CABundle
	for _, c := range []struct {
		hook        apiserver.Webhook
		cause, cure string
	}{
		{untrusted, "signed by unknown authority", "in the CRD's spec.conversion.webhook.clientConfig.caBundle"},
		{serve(t, s, func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) }), "has expired", "renew the certificate"},
		{serve(t, s, func(c *x509.Certificate) { c.IPAddresses = []net.IP{net.IPv6loopback} }), "is valid for ::1", "names include that host"},
	} {
		s.pointAt(t, c.hook, c.cause)
		certificate := "the TLS certificate of the conversion webhook at " + strings.TrimPrefix(c.hook.URL(""), "https://")
		testkit.Contains(t, s.storage(t, 1, "check"), certificate, c.cause, c.cure)
		testkit.Contains(t, s.storage(t, 2, "migrate"), certificate, c.cause, c.cure)
	}

	s.install(t, next)
	s.addWebhook(t, untrusted, "Validating", "guard", "Equivalent", strings.Replace(rule("'*'", "disks"), "CREATE", "'*'", 1))
	s.awaitAnswer(t, s.disk(t, v1beta2, "two", "{}"), "x509")
	testkit.Contains(t, s.storage(t, 1, "migrate"), `the TLS certificate of the admission webhook "guard.convgen.dev"`, "that webhook's clientConfig.caBundle")
}

// pointAt changes the CRD's webhook, and waits until the server fails for that cause.
func (s *site) pointAt(t *testing.T, hook apiserver.Webhook, cause string) {
	t.Helper()
	crd := s.parse(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}")
	client := testkit.JSON(t, apiextensionsv1.WebhookClientConfig{URL: new(hook.URL("/convert")), CABundle: hook.CABundle})
	patch := []byte(`{"spec":{"conversion":{"webhook":{"clientConfig":` + client + `}}}}`)
	_, err := s.resource(crd).Patch(t.Context(), "disks."+s.group, types.MergePatchType, patch, metav1.PatchOptions{})
	testkit.Must(t, err)
	s.awaitAnswer(t, s.disk(t, v1beta1, "two", "{}"), cause)
}
