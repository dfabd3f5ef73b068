package e2e

import (
	"os"
	"testing"

	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration/bump"
)

// The server checks that each schema is structural, and compiles its CEL rules against it.
func TestTheAPIServerAcceptsEveryBumpedCRD(t *testing.T) {
	testkit.Providers(t, []string{"openstack"}, bumpAndCreate)
}

func bumpAndCreate(t *testing.T, _, corpus string) {
	decision, err := bump.Decide(bump.Options{CRDs: []string{corpus + "/crds"}, Immutable: corpus + "/immutable.yaml", Lock: corpus + "/convgen.lock"})
	must(t, err)
	must(t, decision.Write())
	crds, err := apiserver.LoadCRDs(os.DirFS(corpus+"/crds"), "*.yaml")
	must(t, err)
	server, err := apiserver.Start(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	client, err := apiextensionsclient.NewForConfig(server.Config())
	must(t, err)

	accepted := 0
	for _, crd := range crds {
		if len(crd.Spec.Versions) < 2 {
			continue
		}
		// Crossplane fills these in. Nothing is stored, so nothing calls the service.
		service := crd.Spec.Conversion.Webhook.ClientConfig.Service
		service.Namespace, service.Name = "crossplane-system", "provider-openstack"
		if _, err := client.ApiextensionsV1().CustomResourceDefinitions().Create(t.Context(), crd, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); err != nil {
			t.Errorf("%s: %v", crd.Name, err)
		}
		accepted++
	}
	if accepted != len(decision.Kinds) || accepted == 0 {
		t.Errorf("%d CRDs have a second version, and %d kinds were bumped", accepted, len(decision.Kinds))
	}
}
