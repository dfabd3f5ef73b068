// Command provider runs the example provider against a cluster. Its cloud lasts as long as the process.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/convgen/convgen/examples/provider"
	"github.com/convgen/convgen/examples/provider/cloud"
)

func main() {
	options := provider.Options{Cloud: &cloud.Cloud{}}
	flag.StringVar(&options.Webhook.Host, "webhook-host", "", "address to serve conversions on (default all)")
	flag.IntVar(&options.Webhook.Port, "webhook-port", 9443, "port to serve conversions on")
	flag.StringVar(&options.Webhook.CertDir, "certs-dir", cmp.Or(os.Getenv("TLS_SERVER_CERTS_DIR"), "/tls/server"), "folder with tls.crt and tls.key")
	flag.DurationVar(&options.PollInterval, "poll", time.Minute, "how often to look for drift")
	debug := flag.Bool("debug", false, "log every reconcile")
	flag.Parse()

	ctrl.SetLogger(zap.New(zap.UseDevMode(*debug)))
	if err := run(options); err != nil {
		fmt.Fprintln(os.Stderr, "provider:", err)
		os.Exit(1)
	}
}

func run(options provider.Options) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := provider.NewManager(config, options)
	if err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}
