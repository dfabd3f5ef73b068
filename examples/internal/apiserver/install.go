package apiserver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientretry "k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
)

// Install creates or updates each CRD, and returns once requests are handled by exactly
// that definition. The arguments are left unchanged.
//
// A CRD whose conversion strategy is Webhook is pointed at webhook, keeping the path of
// its service reference: on a cluster, Crossplane fills in the same details. Other CRDs
// ignore webhook. Each version gains one low-priority printer column; see markRevision.
func (s *Server) Install(ctx context.Context, webhook Webhook, crds ...*CRD) error {
	for _, crd := range crds {
		if err := s.install(ctx, webhook, crd.DeepCopy()); err != nil {
			return fmt.Errorf("install %s: %w", crd.Name, err)
		}
	}
	return nil
}

func (s *Server) install(ctx context.Context, webhook Webhook, crd *CRD) error {
	if err := pointAt(webhook, crd.Spec.Conversion); err != nil {
		return err
	}
	revision, err := markRevision(crd)
	if err != nil {
		return err
	}
	if err := clientretry.RetryOnConflict(clientretry.DefaultBackoff, func() error { return s.write(ctx, crd) }); err != nil {
		return err
	}
	if err := retry(ctx, func(ctx context.Context) error { return s.backdateEstablished(ctx, crd.Name) }); err != nil {
		return err
	}
	return retry(ctx, func(ctx context.Context) error { return s.checkServed(ctx, crd, revision) })
}

func pointAt(webhook Webhook, conversion *apiextensionsv1.CustomResourceConversion) error {
	if conversion == nil || conversion.Strategy != apiextensionsv1.WebhookConverter {
		return nil
	}
	if webhook.Port == 0 {
		return errors.New("its conversion strategy is Webhook, but no webhook was given")
	}
	if conversion.Webhook == nil {
		conversion.Webhook = &apiextensionsv1.WebhookConversion{ConversionReviewVersions: []string{"v1"}}
	}
	path := "/convert"
	if client := conversion.Webhook.ClientConfig; client != nil && client.Service != nil {
		path = ptr.Deref(client.Service.Path, "")
	}
	conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: ptr.To(webhook.URL(path)), CABundle: webhook.CABundle}
	return nil
}

// markRevision adds a printer column that names the digest of the CRD's spec. The server
// swaps a CRD's handlers some time after an update and reports that nowhere, but the
// columns of a table come from the handler that answered.
func markRevision(crd *CRD) (string, error) {
	spec, err := json.Marshal(crd.Spec)
	if err != nil {
		return "", err
	}
	revision := fmt.Sprintf("%x", sha256.Sum256(spec))
	for i := range crd.Spec.Versions {
		columns := &crd.Spec.Versions[i].AdditionalPrinterColumns
		*columns = append(*columns, apiextensionsv1.CustomResourceColumnDefinition{
			Name: "API-VERSION", Type: "string", JSONPath: ".apiVersion", Priority: 1, Description: revision,
		})
	}
	return revision, nil
}

func (s *Server) write(ctx context.Context, crd *CRD) error {
	crds := s.client.ApiextensionsV1().CustomResourceDefinitions()
	live, err := crds.Get(ctx, crd.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = crds.Create(ctx, crd, metav1.CreateOptions{})
		return err
	}
	if err != nil {
		return err
	}
	live.Labels, live.Annotations, live.Spec = crd.Labels, crd.Annotations, crd.Spec
	_, err = crds.Update(ctx, live, metav1.UpdateOptions{})
	return err
}

// backdateEstablished fails until the CRD is established, and then makes that look long ago.
// The server delays creates of a fresh kind by two seconds, for replicas that this one lacks.
func (s *Server) backdateEstablished(ctx context.Context, name string) error {
	crds := s.client.ApiextensionsV1().CustomResourceDefinitions()
	live, err := crds.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if !apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established) {
		return fmt.Errorf("not established: %+v", live.Status.Conditions)
	}
	established := apihelpers.FindCRDCondition(live, apiextensionsv1.Established)
	established.LastTransitionTime = metav1.NewTime(live.CreationTimestamp.Add(-time.Minute))
	_, err = crds.UpdateStatus(ctx, live, metav1.UpdateOptions{})
	return err
}

// checkServed fails unless every served version answers from its watch cache, at this revision.
func (s *Server) checkServed(ctx context.Context, crd *CRD, revision string) error {
	for _, served := range servedVersions(crd) {
		// While the cache fills, the answer is "retry in a second": too slow to leave to the client.
		body, err := s.client.Discovery().RESTClient().Get().MaxRetries(0).
			AbsPath("/apis", served.Group, served.Version, crd.Spec.Names.Plural).
			Param("resourceVersion", "0").Param("fieldSelector", "metadata.name=-").
			SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(ctx)
		if err != nil {
			return fmt.Errorf("list %s: %w", served, err)
		}
		var table metav1.Table
		if err := json.Unmarshal(body, &table); err != nil {
			return err
		}
		if !slices.ContainsFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool { return c.Description == revision }) {
			return fmt.Errorf("%s is still served by an earlier definition", served)
		}
	}
	return nil
}
