package main

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"
)

const (
	listed = 5000
	// listTarget is how many times as long a LIST may take as with a webhook that does no work.
	listTarget = 1.05
	// patience is long, since on a busy machine upjet's LIST takes more than the usual minute.
	patience = 5 * time.Minute
)

// contender is a webhook, and its fastest LIST.
type contender struct {
	title   string
	handler http.Handler
	target  float64
	best    listing
}

// listing is what one LIST took.
type listing struct {
	time, inWebhook time.Duration
	reviews         int64
}

// cluster is kube-apiserver with the Cluster CRD, whose webhook can be exchanged.
type cluster struct {
	client  rest.Interface
	webhook *exchange
}

func benchList(out io.Writer, rounds int) (err error) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		fmt.Fprint(out, "The LIST is skipped: set KUBEBUILDER_ASSETS to a folder that has kube-apiserver and etcd.\n\n")
		return nil
	}
	s, err := theSubjects()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // or the servers would stay
	defer stop()
	c := &cluster{webhook: &exchange{handler: s.convgen}}
	server := httptest.NewTLSServer(c.webhook)
	defer server.Close()

	crlog.SetLogger(logr.Discard())
	plane := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience,
	}
	// The watch cache holds converted objects, so a LIST from it would call no webhook.
	plane.ControlPlane.GetAPIServer().Configure().Set("watch-cache", "false").Set("request-timeout", patience.String())
	config, err := plane.Start()
	if err != nil {
		return fmt.Errorf("cannot start kube-apiserver from KUBEBUILDER_ASSETS: %w", err)
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	if err := c.install(config, server); err != nil {
		return err
	}
	log.Printf("list: creating %d objects", listed)
	if err := c.fill(ctx, s); err != nil {
		return err
	}
	return c.compare(ctx, out, s, rounds)
}

func (c *cluster) install(config *rest.Config, server *httptest.Server) error {
	crd := new(apiextensionsv1.CustomResourceDefinition)
	if err := yaml.Unmarshal(clusterCRD, crd); err != nil {
		return err
	}
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	crd.Spec.Conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: &server.URL, CABundle: ca}
	options := envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}, MaxTime: patience}
	if _, err := envtest.InstallCRDs(config, options); err != nil {
		return err
	}
	config.QPS, config.DisableCompression, config.Timeout = -1, true, patience
	config.WarningHandler = rest.NoWarnings{} // of the name of Crossplane's finalizer, for each object
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err == nil {
		c.client = client.RESTClient()
	}
	return err
}

// fill stores copies of the typical object, at the storage version.
func (c *cluster) fill(ctx context.Context, s *subjects) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	workqueue.ParallelizeUntil(ctx, 8, listed, func(i int) {
		object := s.typical.DeepCopy()
		object.Name, object.UID, object.ResourceVersion = fmt.Sprintf("%s-%04d", object.Name, i), "", ""
		text, _ := json.Marshal(object) // these types always encode
		create := c.client.Post().AbsPath("apis", group, "v1beta1", "clusters")
		if err := create.SetHeader("Content-Type", "application/json").Body(text).Do(ctx).Error(); err != nil {
			fail(err)
		}
	})
	return context.Cause(ctx)
}

func (c *cluster) compare(ctx context.Context, out io.Writer, s *subjects, rounds int) error {
	recorded := newReplay(s.convgen)
	if _, err := c.list(ctx, http.HandlerFunc(recorded.record)); err != nil {
		return err
	}
	idle := &contender{title: "one that does no work", handler: recorded}
	ours := &contender{title: "convgen", handler: s.convgen, target: listTarget}
	upjet := &contender{title: "upjet", handler: s.upjet}
	for round := range rounds {
		log.Printf("list: round %d of %d", round+1, rounds)
		// The first two are close, so each runs twice, and once after the other.
		for _, next := range []*contender{idle, ours, ours, idle, upjet} {
			took, err := c.list(ctx, next.handler)
			if err != nil {
				return fmt.Errorf("LIST with %s: %w", next.title, err)
			}
			if next.best.time == 0 || took.time < next.best.time {
				next.best = took
			}
		}
	}
	rows := [][]string{{"webhook", "LIST of 5,000 objects", "reviews", "time in the webhook", "to no work", "at most"}}
	for _, w := range []*contender{idle, ours, upjet} {
		times, target := ratio(w.best.time, idle.best.time), ""
		if w.target > 0 {
			target = fmt.Sprint(w.target)
		}
		rows = append(rows, []string{
			w.title, fmt.Sprintf("%.2f s", w.best.time.Seconds()), fmt.Sprint(w.best.reviews),
			duration(w.best.inWebhook), judged(fmt.Sprintf("%.2f", times), w.target == 0 || times <= w.target), target,
		})
	}
	fmt.Fprint(out, "## A LIST on kube-apiserver\n\n")
	printTable(out, rows)
	return nil
}

// list reads every object at the version that is not stored, and checks that the webhook converted them.
func (c *cluster) list(ctx context.Context, webhook http.Handler) (listing, error) {
	c.webhook.swap(webhook)
	start := time.Now()
	body, err := c.client.Get().AbsPath("apis", group, "v1beta2", "clusters").DoRaw(ctx)
	took := time.Since(start)
	if err != nil {
		return listing{}, fmt.Errorf("%w: %.500s", err, body)
	}
	result := c.webhook.swap(webhook)
	result.time = took
	// Each object has this block in spec and in status.
	if converted := bytes.Count(body, []byte(`"vpcConfig":{`)) / 2; converted != listed || result.reviews == 0 {
		return listing{}, fmt.Errorf("%d reviews converted %d of %d objects", result.reviews, converted, listed)
	}
	return result, nil
}
