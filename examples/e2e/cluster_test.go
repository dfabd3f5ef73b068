package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
)

// fixture is a CRD without Go types, shared with the engine's own tests.
type fixture struct {
	crd, config string
	versions    []string
}

var (
	widget = fixture{crd: "../../testdata/cases/widget/crd.yaml", versions: bothVersions}
	gadget = fixture{
		crd:      "../../testdata/cases/gadget/crd.yaml",
		config:   "../../testdata/cases/gadget/convgen.yaml",
		versions: []string{v1beta1, v1beta2, v1beta3},
	}
)

func (f fixture) converter(t *testing.T) *conversion.Converter {
	t.Helper()
	project, err := migration.Load(migration.Sources{CRDs: []string{f.crd}, Config: f.config})
	must(t, err)
	return project.Converter()
}

// forEachStorageVersion runs test on a new API server per storage version, with convgen's webhook.
func (f fixture) forEachStorageVersion(t *testing.T, test func(*testing.T, kind)) {
	t.Helper()
	handler, err := webhook.NewHandler(f.converter(t))
	must(t, err)
	f.forEachStorageVersionWith(t, handler, test)
}

func (f fixture) forEachStorageVersionWith(t *testing.T, handler http.Handler, test func(*testing.T, kind)) {
	t.Helper()
	for _, storage := range f.versions {
		t.Run("stored as "+storage, func(t *testing.T) {
			t.Parallel()
			test(t, f.install(t, storage, handler))
		})
	}
}

func (f fixture) install(t *testing.T, storage string, handler http.Handler) kind {
	t.Helper()
	certs, err := apiserver.WriteCerts(t.TempDir())
	must(t, err)
	hook, err := apiserver.ServeWebhook(handler, certs)
	must(t, err)
	t.Cleanup(func() { must(t, hook.Stop()) })

	server, err := apiserver.Start(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })

	crds, err := apiserver.LoadCRDs(os.DirFS(filepath.Dir(f.crd)), filepath.Base(f.crd))
	must(t, err)
	crd := crds[0]
	storeAs(crd, storage)
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	must(t, server.Install(t.Context(), hook.Webhook, crd))
	return newKind(t, server, crd)
}

func storeAs(crd *apiserver.CRD, storage string) {
	for i := range crd.Spec.Versions {
		version := &crd.Spec.Versions[i]
		version.Storage = version.Name == storage
	}
}
