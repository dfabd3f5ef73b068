package storage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/testkit"
)

var widgets = schema.GroupResource{Group: testkit.Group, Resource: "widgets"}

func TestPagesGoOnAfterTheSnapshotExpires(t *testing.T) {
	expired := apierrors.NewResourceExpired("too old")
	expired.ErrStatus.Continue = "fresh"
	var asked []string
	list := func(_ context.Context, options metav1.ListOptions) (*metav1.List, error) {
		asked = append(asked, options.Continue)
		if options.Continue == "stale" {
			return nil, expired
		}
		return &metav1.List{ListMeta: metav1.ListMeta{Continue: map[string]string{"": "stale"}[options.Continue]}}, nil
	}
	pages := 0
	testkit.Must(t, eachPage(t.Context(), 1, list, func(*metav1.List) error { pages++; return nil }))
	if !slices.Equal(asked, []string{"", "stale", "fresh"}) || pages != 2 {
		t.Errorf("asked for %q, and visited %d pages", asked, pages)
	}

	expired.ErrStatus.Continue = ""
	if err := eachPage(t.Context(), 1, list, func(*metav1.List) error { return nil }); !apierrors.IsResourceExpired(err) {
		t.Errorf("without a new token the list must fail, got %v", err)
	}
}

func TestFailuresDoNotQuoteValues(t *testing.T) {
	for want, err := range map[string]error{
		"spec.password (FieldValueInvalid)": apierrors.NewInvalid(schema.GroupKind{Kind: "Widget"}, "one", field.ErrorList{field.Invalid(field.NewPath("spec", "password"), "hunter2", "short")}),
		"conversion webhook":                apierrors.NewInternalError(errors.New("conversion webhook for Widget failed: hunter2")),
		"admission control":                 apierrors.NewForbidden(widgets, "one", errors.New(`admission webhook "policy" denied the request: hunter2`)),
		"400 BadRequest":                    apierrors.NewBadRequest("expected a number, got hunter2"),
	} {
		if got := describe(err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q and no value", got, want)
		}
	}
}

func TestOnlyAnOutageEndsABatch(t *testing.T) {
	const objects = 100
	for name, c := range map[string]struct {
		failure  error
		stops    bool
		findings bool
	}{
		"an outage":                 {apierrors.NewServiceUnavailable("down"), true, true},
		"a missing right":           {apierrors.NewForbidden(widgets, "one", errors.New("no")), true, true},
		"invalid objects":           {apierrors.NewBadRequest("odd"), false, true},
		"deleted objects":           {apierrors.NewNotFound(widgets, "one"), false, false},
		"a version that is removed": {apierrors.NewGenericServerResponse(404, "PATCH", widgets, "one", "", 0, true), false, true},
	} {
		b := &batch{cluster: &cluster{}, resource: widgets.WithVersion("v1")}
		err := b.run(t.Context(), objects, func(int) (metav1.Object, error) { return &metav1.ObjectMeta{Name: "one"}, c.failure })
		if found := b.findings(); (err != nil) != c.stops || (found > 0) != c.findings || c.stops && found == objects {
			t.Errorf("%s: %d findings, and the error %v", name, found, err)
		}
	}
}

func TestTheCertificateOfAServiceIsNamedWithItsSecret(t *testing.T) {
	err := listError{apierrors.NewInternalError(errors.New(`conversion webhook for a.io/v1, Kind=A failed: ` +
		`Post "https://provider-a.crossplane-system.svc:9443/convert?timeout=30s": tls: failed to verify certificate: ` +
		`x509: certificate is valid for provider-b, not provider-a.crossplane-system.svc`))}
	testkit.Contains(t, err.Error(), "certificate of the conversion webhook at provider-a.crossplane-system.svc:9443", "valid for provider-b")
	testkit.Contains(t, remedyFor(err, runAgain), "subject alternative names", "Secret crossplane-system/provider-a-tls-server")
}
