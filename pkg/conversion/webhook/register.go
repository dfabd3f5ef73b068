package webhook

import (
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	crconversion "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/pkg/conversion"
)

// Manager is what Register needs of a controller-runtime manager.
type Manager interface {
	GetWebhookServer() crwebhook.Server
	AddReadyzCheck(name string, check healthz.Checker) error
	GetScheme() *runtime.Scheme
	GetConverterRegistry() crconversion.Registry
}

// Register serves /convert on a manager's webhook server. The kinds that the
// converter lacks go to controller-runtime's own handler, so a provider can adopt
// convgen kind by kind. Call it before the controllers are set up: their builders
// then leave the path alone. The manager is ready only once the server is up,
// and every replica serves, leader or not.
func Register(manager Manager, converter *conversion.Converter, options ...conversion.Option) error {
	others := crconversion.NewWebhookHandler(manager.GetScheme(), manager.GetConverterRegistry())
	handler, err := newHandler(converter, others, options)
	if err != nil {
		return err
	}
	server := manager.GetWebhookServer()
	if mux := server.WebhookMux(); mux != nil {
		if _, pattern := mux.Handler(&http.Request{URL: &url.URL{Path: Path}}); pattern == Path {
			return fmt.Errorf("%s is served already; register convgen's conversions once, "+
				"before the controllers and their webhooks are set up", Path)
		}
	}
	server.Register(Path, handler)
	return manager.AddReadyzCheck("conversion", server.StartedChecker())
}
