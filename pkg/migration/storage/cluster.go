package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/support/progress"
	"github.com/convgen/convgen/internal/support/xslices"
)

type (
	definition = apiextensionsv1.CustomResourceDefinition
	object     = unstructured.Unstructured
	resourceID = schema.GroupVersionResource
	objectMeta = metav1.PartialObjectMetadata
)

// requestTimeout is above the API server's own, whose answer says more.
const requestTimeout = 90 * time.Second

// cluster is one run's connection, and what it has to report.
type cluster struct {
	journal
	options     Options
	safeguards  Safeguards
	discovery   rest.Interface
	crds        crdclient.CustomResourceDefinitionInterface
	objects     dynamic.Interface
	metadata    metadata.Interface
	definitions []*definition
	// unplanned are the chosen CRDs that the --crds lack, and renamed those that they have with another kind.
	unplanned, renamed []*definition
	// losses are what Migrate may discard, since it has saved them.
	losses losses
	// manifests are those of Safeguards.Manifests, and compared counts the objects that have one.
	manifests manifests
	compared  int
}

// run does a command's work on the kinds that the options select.
func (s Safeguards) run(
	ctx context.Context, config *rest.Config, options Options, work func(*cluster, context.Context, []*kind) error,
) (Report, error) {
	c := &cluster{safeguards: s}
	if err := c.connect(ctx, config, options); err != nil {
		return c.report(ctx), err
	}
	kinds, err := c.selectKinds(ctx)
	if err == nil {
		err = work(c, ctx, kinds)
	}
	return c.report(ctx), err
}

func (c *cluster) connect(ctx context.Context, config *rest.Config, options Options) error {
	options.QPS, options.PageSize = cmp.Or(options.QPS, DefaultQPS), cmp.Or(options.PageSize, DefaultPageSize)
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	c.options = options
	config = rest.CopyConfig(config)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(options.QPS, 1) // one for all the clients
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	config.WarningHandler = rest.NoWarnings{} // a deprecated version would warn on every request
	extensions, err := crdclient.NewForConfig(config)
	if err != nil {
		return err
	}
	c.crds, c.discovery = extensions.CustomResourceDefinitions(), extensions.RESTClient()
	c.objects, err = dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	c.metadata, err = metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	err = eachPage(ctx, options.PageSize, c.crds.List, func(page *apiextensionsv1.CustomResourceDefinitionList) error {
		for i := range page.Items {
			c.definitions = append(c.definitions, &page.Items[i])
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("list the cluster's CRDs: %w", err)
	}
	return nil
}

func (c *cluster) definition(name string) *definition {
	return xslices.Find(c.definitions, func(d *definition) bool { return d.Name == name })
}

// eachPage lists in pages. Only the list's own errors are of type listError.
func eachPage[Page metav1.ListInterface](
	ctx context.Context, size int64, list func(context.Context, metav1.ListOptions) (Page, error),
	visit func(Page) error,
) error {
	options := metav1.ListOptions{Limit: size}
	for {
		page, err := list(ctx, options)
		// A long run outlives its snapshot. The server's new token goes on from the
		// same name, so no object that was there all along is missed.
		if expired, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
			if token := expired.ErrStatus.Continue; token != "" && token != options.Continue {
				options.Continue = token
				continue
			}
		}
		if err != nil {
			return listError{err}
		}
		if err := visit(page); err != nil {
			return err
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}

type listError struct{ cause error }

func (e listError) Error() string { return describe(e.cause) }

func (e listError) Unwrap() error { return e.cause }

// eachObjectPage reads a resource's objects for a visitor that counts them on the meter.
func (c *cluster) eachObjectPage(
	ctx context.Context, resource resourceID, visit func([]object, *progress.Meter) error,
) error {
	var meter *progress.Meter
	list := c.objects.Resource(resource).List
	err := eachPage(ctx, c.options.PageSize, list, func(page *unstructured.UnstructuredList) error {
		if meter == nil { // the first page says how many objects remain
			total := len(page.Items) + int(ptr.Deref(page.GetRemainingItemCount(), 0))
			meter = progress.New(c.options.Progress, resource.GroupResource().String(), total)
		}
		return visit(page.Items, meter)
	})
	if meter != nil {
		meter.Finish()
	}
	return err
}

// eachObject reads a resource's objects for a visitor that does not fail.
func (c *cluster) eachObject(ctx context.Context, resource resourceID, visit func(*object)) error {
	return c.eachObjectPage(ctx, resource, func(page []object, meter *progress.Meter) error {
		for i := range page {
			visit(&page[i])
		}
		meter.Add(len(page))
		return nil
	})
}

func (c *cluster) eachMetadataPage(ctx context.Context, resource resourceID, visit func([]objectMeta) error) error {
	list := c.metadata.Resource(resource).List
	return eachPage(ctx, c.options.PageSize, list, func(page *metav1.PartialObjectMetadataList) error {
		return visit(page.Items)
	})
}

func (c *cluster) get(ctx context.Context, resource resourceID, o metav1.Object) (*object, error) {
	return c.objects.Resource(resource).Namespace(o.GetNamespace()).Get(ctx, o.GetName(), metav1.GetOptions{})
}

func (c *cluster) getMetadata(ctx context.Context, resource resourceID, o metav1.Object) (*objectMeta, error) {
	return c.metadata.Resource(resource).Namespace(o.GetNamespace()).Get(ctx, o.GetName(), metav1.GetOptions{})
}

func resourceAt(d *definition, version string) resourceID {
	return resourceID{Group: d.Spec.Group, Version: version, Resource: d.Spec.Names.Plural}
}

// servedVersions has the storage version first, since it is the least likely to need a webhook.
func servedVersions(d *definition) (names []string) {
	for _, version := range d.Spec.Versions {
		if version.Served && version.Storage {
			names = slices.Insert(names, 0, version.Name)
		} else if version.Served {
			names = append(names, version.Name)
		}
	}
	return names
}

func serves(d *definition, name string) bool {
	version := crd.Version(d, name)
	return version != nil && version.Served
}

func nameOf(o metav1.Object) string { return path.Join(o.GetNamespace(), o.GetName()) }

func versionOf(apiVersion string) string {
	_, version := apiversion.Split(apiVersion)
	return version
}
