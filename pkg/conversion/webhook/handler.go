// Package webhook answers the API server's ConversionReview requests, inside a
// provider's controller-runtime manager or as a server of its own.
package webhook

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Path is where Crossplane points a CRD's conversion webhook.
const Path = "/convert"

const reviewVersion = "apiextensions.k8s.io/v1"

type handler struct {
	converter *conversion.Converter
	options   conversion.Options
	// others answers for the kinds that have no plan, if it is set.
	others http.Handler
}

// NewHandler returns the handler for a converter's kinds. It fails if a plan
// names a hook that the options do not supply.
func NewHandler(converter *conversion.Converter, options ...conversion.Option) (http.Handler, error) {
	return newHandler(converter, nil, options)
}

func newHandler(converter *conversion.Converter, others http.Handler, options []conversion.Option) (http.Handler, error) {
	if err := converter.CheckHooks(options...); err != nil {
		return nil, err
	}
	h := &handler{converter: converter, options: conversion.NewOptions(options...), others: others}
	h.options.APIServer = true
	return h, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST a ConversionReview", http.StatusMethodNotAllowed)
		return
	}
	var body strings.Builder
	if _, err := io.Copy(&body, r.Body); err != nil {
		http.Error(w, "cannot read the request: "+err.Error(), http.StatusBadRequest)
		return
	}
	request, err := parseReview(body.String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A review is about one CRD, so its first object says whose it is.
	first := request.Get("objects").Item(0)
	if group, _, _ := strings.Cut(first.Get("apiVersion").Text(), "/"); h.others != nil && first != nil && !h.converter.Converts(group, first.Get("kind").Text()) {
		r.Body = io.NopCloser(strings.NewReader(body.String()))
		h.others.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(h.answer(request, make([]byte, 0, body.Len()+body.Len()/8))) // the caller has gone
}

func parseReview(body string) (*jsontree.Node, error) {
	review, err := jsontree.Parse(body)
	if err != nil {
		return nil, err
	}
	request := review.Get("request")
	if review.Get("apiVersion").Text() != reviewVersion || review.Get("kind").Text() != "ConversionReview" || request.Kind() != jsontree.Object {
		return nil, errors.New("expected a request in a ConversionReview of " + reviewVersion + "; set the CRD's conversionReviewVersions to [v1]")
	}
	return request, nil
}

func (h *handler) answer(request *jsontree.Node, out []byte) []byte {
	out = append(out, `{"apiVersion":"`+reviewVersion+`","kind":"ConversionReview","response":{"uid":`...)
	out = jsontree.AppendQuoted(out, request.Get("uid").Text())
	converted, err := h.appendObjects(append(out, `,"convertedObjects":[`...), request)
	if err != nil {
		out = jsontree.AppendQuoted(append(out, `,"result":{"status":"Failure","message":`...), err.Error())
		return append(out, "}}}"...)
	}
	return append(converted, `],"result":{"status":"Success"}}}`...)
}

func (h *handler) appendObjects(out []byte, request *jsontree.Node) (_ []byte, err error) {
	desired := request.Get("desiredAPIVersion").Text()
	_, version, ok := strings.Cut(desired, "/")
	if !ok {
		return nil, fmt.Errorf("desiredAPIVersion is %q; expected group/version", desired)
	}
	for i, object := range request.Get("objects").Items() {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = h.converter.Append(out, object.String(), version, h.options); err != nil {
			return nil, err
		}
	}
	return out, nil
}
