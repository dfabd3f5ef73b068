package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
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

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/progress"
)

type (
	definition = apiextensionsv1.CustomResourceDefinition
	object     = unstructured.Unstructured
)

// requestTimeout is above the API server's own, whose answer says more.
const requestTimeout = 90 * time.Second

// cluster is one run's connection, and what it has to report.
type cluster struct {
	journal
	options     Options
	crds        crdclient.CustomResourceDefinitionInterface
	objects     dynamic.Interface
	metadata    metadata.Interface
	definitions []*definition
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
	c.crds = extensions.CustomResourceDefinitions()
	if c.objects, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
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
	if at := slices.IndexFunc(c.definitions, func(d *definition) bool { return d.Name == name }); at >= 0 {
		return c.definitions[at]
	}
	return nil
}

// eachPage lists in pages. Only the list's own errors are of type listError.
func eachPage[Page metav1.ListInterface](ctx context.Context, size int64, list func(context.Context, metav1.ListOptions) (Page, error), visit func(Page) error) error {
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
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}

type listError struct{ cause error }

func (e listError) Error() string { return describe(e.cause) }

func (e listError) Unwrap() error { return e.cause }

// eachObject reads a resource's objects for a visitor that does not fail.
func (c *cluster) eachObject(ctx context.Context, resource schema.GroupVersionResource, visit func(*object)) error {
	var meter *progress.Meter
	err := eachPage(ctx, c.options.PageSize, c.objects.Resource(resource).List, func(page *unstructured.UnstructuredList) error {
		meter = c.meter(meter, resource, page)
		for i := range page.Items {
			visit(&page.Items[i])
		}
		meter.Add(len(page.Items))
		return nil
	})
	finish(meter)
	return err
}

// meter starts a meter at the first page, which says how many objects remain.
func (c *cluster) meter(running *progress.Meter, resource schema.GroupVersionResource, page *unstructured.UnstructuredList) *progress.Meter {
	if running != nil {
		return running
	}
	total := len(page.Items)
	if remaining := page.GetRemainingItemCount(); remaining != nil {
		total += int(*remaining)
	}
	return progress.New(c.options.Progress, resource.GroupResource().String(), total)
}

func finish(meter *progress.Meter) {
	if meter != nil {
		meter.Finish()
	}
}

func resourceAt(d *definition, version string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: d.Spec.Group, Version: version, Resource: d.Spec.Names.Plural}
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

// describe says why a request failed, without the parts of an answer that can quote a value.
func describe(err error) string {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err.Error()
	}
	switch status := failure.ErrStatus; {
	case strings.Contains(status.Message, "conversion webhook"):
		return "the conversion webhook failed or did not answer"
	case strings.Contains(status.Message, "admission webhook"), strings.Contains(status.Message, "AdmissionPolicy"):
		return "admission control refused the request"
	case apierrors.IsInvalid(err) && status.Details != nil:
		var fields []string
		for _, cause := range status.Details.Causes {
			fields = append(fields, fmt.Sprintf("%s (%s)", cause.Field, cause.Type))
		}
		return "it is not valid at " + strings.Join(fields, ", ")
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err), apierrors.IsNotFound(err), apierrors.IsConflict(err), apierrors.IsTooManyRequests(err):
		return status.Message
	default:
		return strings.TrimSpace(fmt.Sprintf("the API server answered %d %s", status.Code, status.Reason))
	}
}
