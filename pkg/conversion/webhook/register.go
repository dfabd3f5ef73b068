package webhook

import (
	"fmt"
	"net/http"
	"net/url"

	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/convgen/convgen/pkg/conversion"
)

// Manager is what Register needs of a controller-runtime manager.
type Manager interface {
	GetWebhookServer() crwebhook.Server
}

// Register serves the converter's kinds at /convert on a manager's webhook server.
func Register(manager Manager, converter *conversion.Converter, options ...conversion.Option) error {
	handler, err := NewHandler(converter, options...)
	if err != nil {
		return err
	}
	server := manager.GetWebhookServer()
	if mux := server.WebhookMux(); mux != nil {
		if _, pattern := mux.Handler(&http.Request{URL: &url.URL{Path: Path}}); pattern == Path {
			return fmt.Errorf("%s is served already; register convgen's conversions once, before the controllers and their webhooks are set up", Path)
		}
	}
	server.Register(Path, handler)
	return nil
}
