package apiserver

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
)

// Webhook says where the API server finds a conversion webhook.
type Webhook struct {
	Host string
	Port int
	// CABundle is the PEM text that vouches for the webhook's certificate.
	CABundle []byte
}

// URL returns the webhook's address with the given path.
func (w Webhook) URL(path string) string {
	return "https://" + net.JoinHostPort(w.Host, strconv.Itoa(w.Port)) + path
}

// FreeWebhook picks an unused loopback port for a server that opens its own
// listener, as controller-runtime's does.
func FreeWebhook(certs Certs) (Webhook, error) {
	listener, err := net.Listen("tcp", anyLocalPort)
	if err != nil {
		return Webhook{}, err
	}
	return webhookAt(listener, certs), listener.Close()
}

func webhookAt(listener net.Listener, certs Certs) Webhook {
	return Webhook{Host: loopback, Port: listener.Addr().(*net.TCPAddr).Port, CABundle: certs.CABundle}
}

// WebhookServer serves one handler over TLS on loopback.
type WebhookServer struct {
	Webhook
	server  *http.Server
	stopped chan error
}

// ServeWebhook serves handler at every path of a free port, until Stop.
func ServeWebhook(handler http.Handler, certs Certs) (*WebhookServer, error) {
	pair, err := tls.LoadX509KeyPair(certs.certFile(), certs.keyFile())
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", anyLocalPort)
	if err != nil {
		return nil, err
	}
	w := &WebhookServer{
		Webhook: webhookAt(listener, certs),
		stopped: make(chan error, 1),
		server: &http.Server{
			Handler:           handler,
			TLSConfig:         &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12},
			ReadHeaderTimeout: patience,
			// The API server dials spare connections and drops them mid-handshake.
			ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		},
	}
	go func() {
		defer close(w.stopped)
		if err := w.server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
			w.stopped <- err
		}
	}()
	return w, nil
}

// Stop drops every connection at once, as a crash would. Calling it again does nothing.
func (w *WebhookServer) Stop() error {
	return errors.Join(w.server.Close(), <-w.stopped)
}
