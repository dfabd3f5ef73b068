package storage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/support/xslices"
)

const runAgain = "fix that, and run again"

func isDenied(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) }

// describe says why a request failed, without the parts of an answer that can quote a value.
func describe(err error) string {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return err.Error()
	}
	if problem, _ := certificateFailure(failure.ErrStatus.Message); problem != "" {
		return problem
	}
	switch status := failure.ErrStatus; {
	case strings.Contains(status.Message, "conversion webhook"):
		return "the conversion webhook failed or did not answer"
	case strings.Contains(status.Message, "admission webhook"), strings.Contains(status.Message, "AdmissionPolicy"):
		return "admission control refused the request"
	case apierrors.IsInvalid(err) && status.Details != nil:
		field := func(cause metav1.StatusCause) string { return fmt.Sprintf("%s (%s)", cause.Field, cause.Type) }
		return "it is not valid at " + strings.Join(xslices.Map(status.Details.Causes, field), ", ")
	case isDenied(err), apierrors.IsNotFound(err), apierrors.IsConflict(err), apierrors.IsTooManyRequests(err):
		return status.Message
	default:
		return strings.TrimSpace(fmt.Sprintf("the API server answered %d %s", status.Code, status.Reason))
	}
}

// remedyFor returns the cure of a failure that has one of its own, and otherwise the usual one.
func remedyFor(err error, usual string) string {
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok {
		if _, cure := certificateFailure(failure.ErrStatus.Message); cure != "" {
			return cure
		}
	}
	return usual
}

var (
	// The API server passes on its own client's error as text. That holds nothing of an object.
	handshakeError = regexp.MustCompile(`Post "https://([^/"?]+)[^"]*": (?:tls: [^:]+: )?(x509: .*)`)
	admissionError = regexp.MustCompile(`failed calling webhook ("[^"]+")`)
	serviceHost    = regexp.MustCompile(`^([^.]+)\.([^.]+)\.svc\b`)
)

// certificateFailure explains why the API server did not accept a webhook's certificate, or returns "".
func certificateFailure(message string) (problem, cure string) {
	match := handshakeError.FindStringSubmatch(message)
	if match == nil {
		return "", ""
	}
	host, cause := match[1], match[2]
	webhook, bundle := "the conversion webhook", "the CRD's spec.conversion.webhook.clientConfig.caBundle"
	admission := admissionError.FindStringSubmatch(message)
	if admission != nil {
		webhook, bundle = "the admission webhook "+admission[1], "that webhook's clientConfig.caBundle"
	}
	switch {
	case strings.Contains(cause, "expired or is not yet valid"):
		cure = "renew the certificate, or its CA if that has expired, and check the API server's clock"
	case strings.Contains(cause, "unknown authority"):
		cure = "put the CA that signed the certificate in " + bundle + ", or serve one that this CA has signed"
	case strings.Contains(cause, "valid for"), strings.Contains(cause, "SANs"):
		cure = "issue a certificate whose subject alternative names include that host"
	default:
		cure = "issue a new serving certificate from the CA in " + bundle
	}
	if service := serviceHost.FindStringSubmatch(host); service != nil && admission == nil {
		cure += fmt.Sprintf(" (Crossplane keeps it in the Secret %s/%s-tls-server, and issues another "+
			"if that is deleted: then restart the provider)", service[2], service[1])
	}
	return fmt.Sprintf("the API server rejects the TLS certificate of %s at %s: %s", webhook, host, cause), cure
}
