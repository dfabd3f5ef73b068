// Package apiserver runs a real Kubernetes API server for custom resources inside
// the calling process: apiextensions-apiserver on an embedded etcd, both on loopback.
//
// It converts, prunes, defaults and applies with the same code as a cluster. It has no
// built-in kinds (Namespaces, Secrets, Events, Leases) and no discovery at /apis, so
// clients need the mapper from [RESTMapper], and managers must not elect a leader.
package apiserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

const (
	loopback     = "127.0.0.1"
	anyLocalPort = loopback + ":0"

	pollInterval = 20 * time.Millisecond
	// patience bounds every wait. It is generous because CI machines stall.
	patience = time.Minute
)

// The API server logs through klog's global logger, which must not be set while in use.
var silenceLogs = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Server is a running API server.
type Server struct {
	config *rest.Config
	client clientset.Interface
	// cleanups release what Start acquired, last first.
	cleanups []func() error
}

// Start starts an empty server and waits until it is ready. The context bounds
// only that wait: the server runs until Stop. Start silences klog for the whole process.
func Start(ctx context.Context) (*Server, error) {
	silenceLogs()
	s := &Server{}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start the API server: %w", err), s.Stop())
	}
	return s, nil
}

// Connect returns a Server for one that the caller runs, so that Install works there too.
func Connect(config *rest.Config) (*Server, error) {
	client, err := clientset.NewForConfig(config)
	return &Server{config: config, client: client}, err
}

func (s *Server) start(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "convgen-apiserver-")
	if err != nil {
		return err
	}
	s.onStop(func() error { return os.RemoveAll(dir) })

	etcd, err := startEtcd(ctx, filepath.Join(dir, "etcd"))
	if err != nil {
		return err
	}
	s.onStop(func() error { etcd.Close(); return nil })

	certs, err := WriteCerts(filepath.Join(dir, "certs"))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", anyLocalPort)
	if err != nil {
		return err
	}
	s.onStop(func() error { return closeIfOpen(listener) })

	s.config = &rest.Config{
		Host:            "https://" + listener.Addr().String(),
		BearerToken:     rand.Text(),
		TLSClientConfig: rest.TLSClientConfig{CAData: certs.CABundle},
		QPS:             10000,
		Burst:           10000,
	}
	if s.client, err = clientset.NewForConfig(s.config); err != nil {
		return err
	}
	server, err := assemble(listener, certs, s.config.BearerToken, "http://"+etcd.Clients[0].Addr().String())
	if err != nil {
		return err
	}

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- server.PrepareRun().RunWithContext(running) }()
	s.onStop(func() error { stop(); return <-stopped })

	// A server that is stopped during its start-up hooks exits the process,
	// so a cancelled context is honoured only after them.
	err = retry(running, func(ctx context.Context) error {
		return s.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
	return errors.Join(err, ctx.Err())
}

// Config returns a client configuration with full access, for the caller to keep or change.
func (s *Server) Config() *rest.Config {
	return rest.CopyConfig(s.config)
}

// Stop stops the server and deletes its data. Calling it again does nothing.
func (s *Server) Stop() error {
	var errs []error
	for i := len(s.cleanups) - 1; i >= 0; i-- {
		errs = append(errs, s.cleanups[i]())
	}
	s.cleanups = nil
	return errors.Join(errs...)
}

func (s *Server) onStop(cleanup func() error) {
	s.cleanups = append(s.cleanups, cleanup)
}

func closeIfOpen(listener net.Listener) error {
	if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// retry calls attempt until it succeeds. If time runs out, the error includes the last failure.
func retry(ctx context.Context, attempt func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
		last = attempt(ctx)
		return last == nil, nil
	})
	return errors.Join(err, last)
}
