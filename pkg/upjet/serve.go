package upjet

import (
	"cmp"
	"os"

	"github.com/crossplane/upjet/v2/pkg/config"
	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/convgen/convgen/pkg/conversion/webhook"
)

// Serve is for a main that has no conversions yet. It calls [Register], upjet's RegisterConversions, and then
// webhooks, which are each scope's generated SetupWebhookWithManager. A process can call it once.
func Serve(mgr manager.Manager, provider Provider, webhooks ...func(manager.Manager) error) error {
	if err := Register(mgr, provider); err != nil {
		return err
	}
	if err := ujconversion.RegisterConversions(provider.Cluster, provider.Namespaced, mgr.GetScheme()); err != nil {
		return err
	}
	for _, setup := range webhooks {
		if err := setup(mgr); err != nil {
			return err
		}
	}
	return nil
}

// CertsDir returns the folder of the certificates that Crossplane gives a provider, or "" outside Crossplane. A
// folder that the environment names is returned even if it lacks them, so that the server fails and says so.
func CertsDir() string {
	found, _ := webhook.FindCertsDir("")
	return cmp.Or(found, os.Getenv("TLS_SERVER_CERTS_DIR"), os.Getenv("WEBHOOK_TLS_CERT_DIR"))
}

// NeedsWebhook reports whether to start a webhook server that has its certificates in a folder. It is false for "",
// and outside Crossplane for a folder that is not there, such as a flag's default under make run.
func NeedsWebhook(certsDir string) bool {
	_, err := os.Stat(certsDir)
	return certsDir != "" && (CertsDir() != "" || !os.IsNotExist(err))
}

// MustApplyLock is [ApplyLock] for a function that returns a config and no error. Like upjet's NewProvider, it
// panics on a mistake, which the generator meets before any release does.
func MustApplyLock(lockText []byte, provider *config.Provider) *config.Provider {
	if err := ApplyLock(lockText, provider); err != nil {
		panic(err)
	}
	return provider
}
