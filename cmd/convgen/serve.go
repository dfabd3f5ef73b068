package main

import (
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
)

// softMemoryLimit keeps garbage from doubling what the largest reviews need.
const softMemoryLimit = 768 << 20

func serveCommand() *cobra.Command {
	var flags projectFlags
	var server webhook.Server
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the conversion webhook over TLS",
		Example: "  convgen serve --crds package/crds --certs-dir /tls/server",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.prepare(); err != nil {
				return err
			}
			project, err := migration.Load(flags.sources())
			if err != nil {
				return err
			}
			if err := checkServable(project); err != nil {
				return err
			}
			if err := flags.warnOfReordered(project); err != nil {
				return err
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				defer debug.SetMemoryLimit(debug.SetMemoryLimit(softMemoryLimit))
			}
			ctx, stop := untilStopped(cmd)
			defer stop()
			server.Converter, server.Log = project.Converter(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			crlog.SetLogger(logr.FromSlogHandler(server.Log.Handler())) // for the certificate watcher
			return server.Run(ctx)
		},
	}
	set := flags.addSources(cmd)
	set.StringVar(&server.Listen, "listen", ":9443", "`address` of /convert")
	set.StringVar(&server.MetricsListen, "metrics-listen", ":8080", "`address` of /metrics; empty or 0 for none")
	set.StringVar(&server.HealthListen, "health-listen", ":8081",
		"`address` of /healthz and /readyz; empty or 0 for none")
	set.StringVar(&server.CertsDir, "certs-dir", "",
		"`folder` with tls.crt and tls.key (default $TLS_SERVER_CERTS_DIR, $WEBHOOK_TLS_CERT_DIR, /tls/server)")
	return cmd
}

func checkServable(project *migration.Project) error {
	for _, kind := range project.Planned() {
		if kind.Incomplete != nil {
			return kind.Incomplete
		}
		if hooks := kind.Plan.Hooks(); len(hooks) > 0 {
			return fmt.Errorf("%s needs the hook %s, which only the provider has; let the provider "+
				"serve the webhook, or leave that CRD and its rules out", kind.Name(), hooks[0])
		}
	}
	return nil
}
