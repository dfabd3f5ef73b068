// Package sandbox runs the example provider on an API server of its own, all in this process.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/provider"
	"github.com/convgen/convgen/examples/provider/cloud"
)

// Sandbox is an API server with the provider's CRDs installed and the provider running.
type Sandbox struct {
	Server *apiserver.Server
	Cloud  *cloud.Cloud
	// Client knows the provider's Go types and reads from the server, not from a cache.
	Client client.Client

	fuses        fuses
	certs        apiserver.Certs
	webhook      apiserver.Webhook
	crds         []*apiserver.CRD
	beforeBump   bool
	stopProvider func() error
}

// CRDs returns the provider's CRDs as generated, for Start.
func CRDs() ([]*apiserver.CRD, error) {
	return apiserver.LoadCRDs(provider.Package, provider.CRDPattern)
}

// Start returns once the provider serves conversions. The context bounds only the start.
func Start(ctx context.Context, crds []*apiserver.CRD) (*Sandbox, error) {
	return launch(ctx, &Sandbox{crds: crds})
}

// StartBeforeBump is Start with the provider's earlier release. See [Sandbox.Upgrade].
func StartBeforeBump(ctx context.Context, crds []*apiserver.CRD) (*Sandbox, error) {
	return launch(ctx, &Sandbox{crds: crds, beforeBump: true})
}

func launch(ctx context.Context, s *Sandbox) (*Sandbox, error) {
	// Without any logger, controller-runtime prints a stack trace to ask for one.
	log.SetLogger(logr.Discard())

	server, err := apiserver.Start(ctx)
	if err != nil {
		return nil, err
	}
	s.Server, s.Cloud = server, &cloud.Cloud{}
	s.Cloud.Admit = func(key cloud.Key) error { return s.fuses.step(key.Name) }
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Sandbox) start(ctx context.Context) error {
	var err error
	if s.certs.Dir, err = os.MkdirTemp("", "convgen-provider-"); err != nil {
		return err
	}
	certs, err := apiserver.WriteCerts(s.certs.Dir)
	if err != nil {
		return err
	}
	s.certs = certs
	if s.webhook, err = apiserver.FreeWebhook(certs); err != nil {
		return err
	}
	if err := s.Server.Install(ctx, s.webhook, s.crds...); err != nil {
		return err
	}
	return s.startProvider(ctx)
}

// RestartProvider replaces the provider by a new one that shares only the cloud with it.
func (s *Sandbox) RestartProvider(ctx context.Context) error {
	if err := s.stopProvider(); err != nil {
		return err
	}
	s.fuses.reset()
	return s.startProvider(ctx)
}

// Upgrade installs other CRDs, and restarts the provider as its current release.
func (s *Sandbox) Upgrade(ctx context.Context, crds []*apiserver.CRD) error {
	// The provider still runs, since the API server needs its webhook to take them in.
	if err := s.Server.Install(ctx, s.webhook, crds...); err != nil {
		return err
	}
	s.crds, s.beforeBump = crds, false
	return s.RestartProvider(ctx)
}

func (s *Sandbox) startProvider(ctx context.Context) error {
	mapper := apiserver.RESTMapper(s.crds...)
	config := s.Server.Config()
	config.Wrap(s.fuses.guard)
	mgr, err := provider.NewManager(config, provider.Options{
		Cloud:        s.Cloud,
		RESTMapper:   mapper,
		BeforeBump:   s.beforeBump,
		PollInterval: time.Second,
		RetryDelete:  time.Second,
		Settle:       50 * time.Millisecond,
		Webhook:      webhook.Options{Host: s.webhook.Host, Port: s.webhook.Port, CertDir: s.certs.Dir},
	})
	if err != nil {
		return err
	}
	if s.Client, err = client.New(s.Server.Config(), client.Options{Scheme: mgr.GetScheme(), Mapper: mapper}); err != nil {
		return err
	}
	return s.run(ctx, mgr)
}

// run starts mgr in the background and waits for its webhook to answer.
func (s *Sandbox) run(ctx context.Context, mgr manager.Manager) error {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() {
		defer stop()
		stopped <- mgr.Start(running)
	}()
	s.stopProvider = sync.OnceValue(func() error { stop(); return <-stopped })

	serving := mgr.GetWebhookServer().StartedChecker()
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		if running.Err() != nil {
			return false, errors.Join(errors.New("the provider stopped"), s.stopProvider())
		}
		return serving(nil) == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the provider's webhook: %w", err)
	}
	return nil
}

// Stop stops the provider and then the server, and deletes their files.
func (s *Sandbox) Stop() error {
	var err error
	if s.stopProvider != nil {
		err = s.stopProvider()
	}
	return errors.Join(err, s.Server.Stop(), os.RemoveAll(s.certs.Dir))
}
