package main

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
)

func serveCommand() *cobra.Command {
	var flags projectFlags
	var server webhook.Server
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the conversion webhook over TLS",
		Example: "  convgen serve --crds package/crds --certs-dir /tls/server",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := flags.load()
			if err != nil {
				return err
			}
			for _, kind := range project.Planned() {
				if kind.Incomplete != nil {
					return kind.Incomplete
				}
				if hooks := kind.Plan.Hooks(); len(hooks) > 0 {
					return fmt.Errorf("%s needs the hook %s, which only the provider has; let the provider serve the webhook, or leave that CRD and its rules out", kind.Name(), hooks[0])
				}
			}
			reordered, err := reorderedKinds(project, flags.sources().Config)
			if err != nil {
				return err
			}
			for _, warning := range reordered {
				flags.warn(finding.OrderChanged, warning)
			}
			ctx, stop := untilStopped(cmd)
			defer stop()
			server.Converter, server.Log = project.Converter(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			crlog.SetLogger(logr.FromSlogHandler(server.Log.Handler())) // for the certificate watcher
			return server.Run(ctx)
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&server.Listen, "listen", ":9443", "`address` of /convert")
	cmd.Flags().StringVar(&server.MetricsListen, "metrics-listen", ":8080", "`address` of /metrics; empty or 0 for none")
	cmd.Flags().StringVar(&server.HealthListen, "health-listen", ":8081", "`address` of /healthz and /readyz; empty or 0 for none")
	cmd.Flags().StringVar(&server.CertsDir, "certs-dir", "", "`folder` with tls.crt and tls.key (default $TLS_SERVER_CERTS_DIR, $WEBHOOK_TLS_CERT_DIR, /tls/server)")
	return cmd
}

// reorderedKinds warns of the kinds that the first release put in another order, where nobody has chosen one.
func reorderedKinds(project *migration.Project, configPath string) (warnings []string, _ error) {
	kinds, err := unlistedKinds(project, configPath)
	for _, kind := range kinds {
		order := kind.Versions()
		former := slices.SortedFunc(slices.Values(order), apiversion.ByPriority)
		if kind.Annotation(config.VersionsKey) != "" || slices.Equal(order, former) {
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s: objects that convgen's first release stored may lose values, "+
			"since it ordered the versions otherwise; if there are any, add versions: [%s] to the config, "+
			"or else versions: [%s]", kind.Name(), strings.Join(former, ", "), strings.Join(order, ", ")))
	}
	return warnings, err
}
