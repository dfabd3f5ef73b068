package webhook

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"
	crconversion "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/convgen/convgen/internal/testkit"
)

// manager has controller-runtime's real webhook server.
type manager struct {
	server crwebhook.Server
	ready  healthz.Checker
}

func (m *manager) GetWebhookServer() crwebhook.Server          { return m.server }
func (m *manager) GetScheme() *runtime.Scheme                  { return runtime.NewScheme() }
func (m *manager) GetConverterRegistry() crconversion.Registry { return crconversion.NewRegistry() }

func (m *manager) AddReadyzCheck(_ string, check healthz.Checker) error {
	m.ready = check
	return nil
}

func TestAProviderIsReadyOnlyOnceItServesAndNeedsNoLeader(t *testing.T) {
	certs := t.TempDir()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	testkit.Must(t, err)
	testkit.Write(t, certs, "tls.crt", string(certificate))
	testkit.Write(t, certs, "tls.key", string(key))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	testkit.Must(t, free.Close())
	m := &manager{server: crwebhook.NewServer(crwebhook.Options{Host: "127.0.0.1", Port: free.Addr().(*net.TCPAddr).Port, CertDir: certs})}

	converter := widgets(t, "").Converter()
	testkit.Must(t, Register(m, converter))
	if m.ready(&http.Request{}) == nil || m.server.NeedLeaderElection() {
		t.Error("it is ready before it serves, or waits to be the leader")
	}
	testkit.Contains(t, fmt.Sprint(Register(m, converter)), "served already", "before the controllers")

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- m.server.Start(ctx) }()
	testkit.Must(t, wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return m.ready(&http.Request{}) == nil, nil
	}))
	testkit.Contains(t, post(m.server.WebhookMux(), reviewOf("v1beta2", widget("w", "a"))).Body.String(), "Success")
	stop()
	testkit.Must(t, <-ended)
}
