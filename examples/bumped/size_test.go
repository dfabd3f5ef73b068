package bumped

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
)

func TestBumpRefusesACRDJustBeforeEtcdDoes(t *testing.T) {
	described := func(kib int) *definition {
		return server(t, func(spec *apiextensionsv1.JSONSchemaProps) {
			spec.Description = strings.Repeat("& "+strings.Repeat("x", 1017), kib) // each is stored as 1 KiB
		})
	}
	if _, _, err := bumped(t, described(764)); err == nil || !strings.Contains(err.Error(), "etcd") {
		t.Errorf("got %v", err)
	}
	largest, warnings, err := bumped(t, described(763))
	testkit.Must(t, err)
	testkit.Contains(t, strings.Join(warnings, "\n"), "etcd")

	running, err := apiserver.Start(t.Context())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, running.Stop()) })
	client, err := apiextensionsclient.NewForConfig(running.Config())
	testkit.Must(t, err)
	crds := client.ApiextensionsV1().CustomResourceDefinitions()
	largest.Spec.Conversion = nil // Crossplane completes it

	larger := largest.DeepCopy()
	larger.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = strings.Repeat("x", 10<<10)
	_, err = crds.Create(t.Context(), larger, metav1.CreateOptions{})
	testkit.Contains(t, fmt.Sprint(err), "request is too large")
	_, err = crds.Create(t.Context(), largest, metav1.CreateOptions{})
	testkit.Must(t, err)
}
