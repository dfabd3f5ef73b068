package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/convgen/convgen/pkg/conversion"
)

// Server serves conversions without a provider.
type Server struct {
	Converter *conversion.Converter
	Options   []conversion.Option
	// Listen is the address of /convert, which is served over TLS.
	Listen string
	// MetricsListen is that of /metrics, and HealthListen of /healthz and
	// /readyz. "" or "0" turns one off.
	MetricsListen, HealthListen string
	// CertsDir holds tls.crt and tls.key; see [FindCertsDir] for the default.
	CertsDir string
	// Log defaults to slog's.
	Log *slog.Logger
}

// FindCertsDir returns the folder with tls.crt and tls.key: the given one, or
// else the first that is set of TLS_SERVER_CERTS_DIR and WEBHOOK_TLS_CERT_DIR,
// or else /tls/server. Those are where Crossplane puts them.
func FindCertsDir(given string) (string, error) {
	dir := cmp.Or(given, os.Getenv("TLS_SERVER_CERTS_DIR"), os.Getenv("WEBHOOK_TLS_CERT_DIR"), "/tls/server")
	for _, name := range []string{"tls.crt", "tls.key"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("no serving certificate: %w; put tls.crt and tls.key there, "+
				"or name their folder with --certs-dir, TLS_SERVER_CERTS_DIR or WEBHOOK_TLS_CERT_DIR", err)
		}
	}
	return dir, nil
}

// Run serves until the context ends, and then finishes the requests under way.
// It takes up rotated certificates.
func (s *Server) Run(ctx context.Context) error {
	log := cmp.Or(s.Log, slog.Default())
	handler, err := NewHandler(s.Converter, s.Options...)
	if err != nil {
		return err
	}
	dir, err := FindCertsDir(s.CertsDir)
	if err != nil {
		return err
	}
	certs, err := certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return fmt.Errorf("%s: tls.crt and tls.key are not a PEM certificate and its key: %w", dir, err)
	}
	if s.Listen == "" {
		return errors.New("the webhook has no address; set one such as :9443")
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return certs.Start(ctx) })
	secure := &tls.Config{GetCertificate: certs.GetCertificate, MinVersion: tls.VersionTLS12}
	gathered := promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{})
	// Health comes last, so that the server is ready only once it can convert.
	for _, e := range []endpoint{
		{"webhook", s.Listen, routes{Path: handler}, secure},
		{"metrics", s.MetricsListen, routes{"/metrics": gathered}, nil},
		{"health", s.HealthListen, routes{"/healthz": http.HandlerFunc(answerOK), "/readyz": readiness(certs)}, nil},
	} {
		if err := e.start(ctx, group, log); err != nil {
			stop()
			return errors.Join(err, group.Wait())
		}
	}
	return group.Wait()
}

func answerOK(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "ok")
}

// readiness fails while the API server would refuse the certificate.
func readiness(certs *certwatcher.CertWatcher) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		cert, err := certs.GetCertificate(nil)
		now := time.Now()
		if err != nil || cert.Leaf != nil && (now.Before(cert.Leaf.NotBefore) || now.After(cert.Leaf.NotAfter)) {
			http.Error(w, "the serving certificate has expired, or is not valid yet; renew tls.crt",
				http.StatusServiceUnavailable)
			return
		}
		answerOK(w, r)
	}
}

type routes map[string]http.Handler

type endpoint struct {
	name, address string
	routes        routes
	tls           *tls.Config
}

func (e endpoint) start(ctx context.Context, group *errgroup.Group, log *slog.Logger) error {
	if e.tls == nil && (e.address == "" || e.address == "0") {
		return nil
	}
	listener, err := net.Listen("tcp", e.address)
	if err != nil {
		return fmt.Errorf("cannot serve %s: %w; choose another address", e.name, err)
	}
	log.Info("listening", "endpoint", e.name, "address", listener.Addr().String())
	if e.tls != nil {
		listener = tls.NewListener(listener, e.tls)
	}
	mux := http.NewServeMux()
	for path, handler := range e.routes {
		mux.Handle(path, handler)
	}
	server := &http.Server{
		Handler: mux, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		BaseContext: func(net.Listener) context.Context {
			return logr.NewContextWithSlogLogger(context.WithoutCancel(ctx), log)
		},
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 90 * time.Second,
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTime)
		defer cancel()
		return server.Shutdown(deadline)
	})
	return nil
}
