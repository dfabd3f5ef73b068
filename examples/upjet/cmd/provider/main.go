// Command provider is the provider's binary: upjet's controllers, and the conversion webhook.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"os"
	"strconv"
	"time"

	xpcontroller "github.com/crossplane/crossplane-runtime/v2/pkg/controller"
	"github.com/crossplane/crossplane-runtime/v2/pkg/feature"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/ratelimiter"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config"
	ujcontroller "github.com/crossplane/upjet/v2/pkg/controller"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	clusterapis "github.com/convgen/convgen/examples/upjet/apis/cluster"
	namespacedapis "github.com/convgen/convgen/examples/upjet/apis/namespaced"
	"github.com/convgen/convgen/examples/upjet/config"
	clustercontroller "github.com/convgen/convgen/examples/upjet/internal/controller/cluster"
	namespacedcontroller "github.com/convgen/convgen/examples/upjet/internal/controller/namespaced"
	"github.com/convgen/convgen/examples/upjet/internal/conversions"
	"github.com/convgen/convgen/examples/upjet/internal/features"
	"github.com/convgen/convgen/pkg/upjet"
)

var (
	address = flag.String("address", ":9443", "where to serve conversions")
	cloud   = flag.String("cloud", "", "URL of the loopback cloud")
	poll    = flag.Duration("poll", time.Minute, "how often to look for drift")
)

func main() {
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *cloud == "" {
		return errors.New("give --cloud the URL of a cloud.Server")
	}
	mgr, err := newManager()
	if err != nil {
		return err
	}
	cluster, namespaced, err := config.Providers(ctx)
	if err != nil {
		return err
	}
	err = upjet.Serve(mgr, upjet.Provider{
		Converter: conversions.Converter(), Lock: config.Lock, Cluster: cluster, Namespaced: namespaced,
	}, clustercontroller.SetupWebhookWithManager, namespacedcontroller.SetupWebhookWithManager)
	if err != nil {
		return err
	}
	err = errors.Join(
		clustercontroller.Setup(mgr, options(cluster)),
		namespacedcontroller.Setup(mgr, options(namespaced)),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager() (ctrl.Manager, error) {
	server, err := newWebhookServer()
	if err != nil {
		return nil, err
	}
	cluster, err := ctrl.GetConfig()
	if err != nil {
		return nil, err
	}
	mgr, err := ctrl.NewManager(cluster, ctrl.Options{WebhookServer: server, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(clusterapis.AddToScheme(mgr.GetScheme()), namespacedapis.AddToScheme(mgr.GetScheme()))
}

func newWebhookServer() (crwebhook.Server, error) {
	host, port, err := net.SplitHostPort(*address)
	if err != nil {
		return nil, err
	}
	number, err := strconv.Atoi(port)
	if err != nil {
		return nil, err
	}
	certs := os.Getenv("TLS_SERVER_CERTS_DIR")
	return crwebhook.NewServer(crwebhook.Options{Host: host, Port: number, CertDir: certs}), nil
}

func options(provider *ujconfig.Provider) ujcontroller.Options {
	logger, flags := logging.NewLogrLogger(ctrl.Log), &feature.Flags{}
	flags.Enable(features.EnableBetaManagementPolicies)
	return ujcontroller.Options{
		Options: xpcontroller.Options{
			Logger: logger, Features: flags, PollInterval: *poll,
			GlobalRateLimiter: ratelimiter.NewGlobal(100), MaxConcurrentReconciles: 4,
		},
		Provider: provider, SetupFn: config.Setup(*cloud), OperationTrackerStore: ujcontroller.NewOperationStore(logger),
	}
}
