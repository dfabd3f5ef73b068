// Command provider runs the example provider against a cluster. Its cloud lasts as long as the process.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/convgen/convgen/examples/provider"
	"github.com/convgen/convgen/examples/provider/cloud"
	"github.com/convgen/convgen/pkg/conversion/webhook"
)

func main() {
	options := provider.Options{Cloud: &cloud.Cloud{}}
	flag.StringVar(&options.Webhook.Host, "webhook-host", "", "address to serve conversions on (default all)")
	flag.IntVar(&options.Webhook.Port, "webhook-port", 9443, "port to serve conversions on")
	flag.StringVar(&options.Webhook.CertDir, "certs-dir", "", "folder with tls.crt and tls.key (default where Crossplane puts them)")
	flag.StringVar(&options.HealthListen, "health-listen", ":8081", "address of /readyz")
	flag.DurationVar(&options.PollInterval, "poll", time.Minute, "how often to look for drift")
	debug := flag.Bool("debug", false, "log every reconcile")
	flag.Parse()

	ctrl.SetLogger(zap.New(zap.UseDevMode(*debug)))
	if err := run(options); err != nil {
		fmt.Fprintln(os.Stderr, "provider:", err)
		os.Exit(1)
	}
}

func run(options provider.Options) (err error) {
	if options.Webhook.CertDir, err = webhook.FindCertsDir(options.Webhook.CertDir); err != nil {
		return err
	}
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
