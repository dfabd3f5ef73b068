// Package provider is a small Crossplane provider, laid out as upjet lays one out, that serves
// the conversions convgen generates for it. It manages an in-memory cloud.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/convgen/convgen/examples/provider/apis"
	"github.com/convgen/convgen/examples/provider/cloud"
	resolver "github.com/convgen/convgen/examples/provider/internal/apis"
	"github.com/convgen/convgen/examples/provider/internal/controller"
	"github.com/convgen/convgen/examples/provider/internal/conversions"
	"github.com/convgen/convgen/pkg/replace"
)

// Options configure the provider.
type Options struct {
	// Cloud holds the resources to manage. It is required.
	Cloud *cloud.Cloud
	// Webhook says where to serve conversions, and with which certificates.
	Webhook webhook.Options
	// HealthListen, if set, is the address of /readyz, which passes once conversions are served.
	HealthListen string
	// RESTMapper, if set, is used instead of discovery.
	RESTMapper meta.RESTMapper
	// PollInterval is how often to look for drift. The default is a minute.
	PollInterval time.Duration
	// RetryDelete and Settle pace a replacement, as in [replace.Options].
	RetryDelete, Settle time.Duration
	// BeforeBump runs the release that had only instances, and reconciled v1beta1.
	BeforeBump bool
	// Logger defaults to controller-runtime's global logger.
	Logger logr.Logger
}

// All managers of a process share the resolvers' scheme, which is unsafe to write while in use.
var fillScheme = sync.OnceValue(func() error { return apis.AddToScheme(resolver.Scheme) })

// NewManager returns the provider, ready to be started. It elects no leader, records no
// events and serves no metrics, so it needs no kinds but its own and no port but the webhook's.
func NewManager(restConfig *rest.Config, o Options) (manager.Manager, error) {
	if o.Cloud == nil {
		return nil, errors.New("the provider needs a cloud")
	}
	if err := fillScheme(); err != nil {
		return nil, err
	}
	options := manager.Options{
		Scheme:                 resolver.Scheme,
		Logger:                 o.Logger,
		WebhookServer:          webhook.NewServer(o.Webhook),
		Metrics:                metrics.Options{BindAddress: "0"},
		HealthProbeBindAddress: o.HealthListen,
		// Tests start the provider more than once in a process.
		Controller: config.Controller{SkipNameValidation: ptr.To(true)},
	}
	if o.RESTMapper != nil {
		options.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return o.RESTMapper, nil }
	}
	mgr, err := manager.New(restConfig, options)
	if err != nil {
		return nil, fmt.Errorf("create the manager: %w", err)
	}
	if err := conversions.Register(mgr); err != nil {
		return nil, fmt.Errorf("register the conversion webhook: %w", err)
	}
	replacement := replace.Options{Immutable: conversions.ImmutableFields, RetryDelete: o.RetryDelete, Settle: o.Settle}
	setup := controller.Setup
	if o.BeforeBump {
		setup = controller.SetupBeforeBump
	}
	if err := setup(mgr, controller.Options{Cloud: o.Cloud, PollInterval: cmp.Or(o.PollInterval, time.Minute), Replace: replacement}); err != nil {
		return nil, fmt.Errorf("set up the controllers: %w", err)
	}
	return mgr, nil
}
