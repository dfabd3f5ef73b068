package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/examples/bench/apis/v1beta1"
	"github.com/convgen/convgen/examples/bench/apis/v1beta2"
	"github.com/convgen/convgen/examples/bench/internal/conversions"
	"github.com/convgen/convgen/examples/bench/internal/conversions/bench"
)

//go:embed typical.yaml
var typicalYAML []byte

// subjects are the objects and the webhooks.
type subjects struct {
	small, typical, large, larger *v1beta1.Cluster
	// converted is the typical object as v1beta2.
	converted      *v1beta2.Cluster
	convgen, upjet http.Handler
	// These have one cel rule more than convgen.
	celValue, celBlock, celMap http.Handler
}

// theSubjects are made once, since upjet refuses to register its conversions again.
var theSubjects = sync.OnceValues(func() (*subjects, error) {
	s := &subjects{small: new(v1beta1.Cluster), typical: new(v1beta1.Cluster), converted: new(v1beta2.Cluster)}
	if err := yaml.UnmarshalStrict(typicalYAML, s.typical); err != nil {
		return nil, err
	}
	s.small.TypeMeta, s.small.Name, s.small.UID = s.typical.TypeMeta, s.typical.Name, s.typical.UID
	s.small.Spec.ForProvider.AccessConfig, s.small.Spec.InitProvider.RoleArn = s.typical.Spec.ForProvider.AccessConfig, s.typical.Spec.InitProvider.RoleArn
	s.large, s.larger = withAddons(s.typical, 500), withAddons(s.typical, 5000)
	var convgenErr, upjetErr, valueErr, blockErr, mapErr error
	s.convgen, convgenErr = conversions.Handler()
	s.upjet, upjetErr = upjetHandler()
	s.celValue, valueErr = handlerWith(celOnAValue)
	s.celBlock, blockErr = handlerWith(celOnABlock)
	s.celMap, mapErr = handlerWith(celOnAMap)
	return s, errors.Join(convgenErr, upjetErr, valueErr, blockErr, mapErr, bench.ConvertClusterV1beta1ToV1beta2(s.typical, s.converted))
})

func withAddons(cluster *v1beta1.Cluster, count int) *v1beta1.Cluster {
	cluster = cluster.DeepCopy()
	cluster.Spec.ForProvider.Addons = slices.Repeat(cluster.Spec.ForProvider.Addons[:1], count)
	return cluster
}

func (s *subjects) cases() (cases []*benchCase) {
	add := func(name string, run func() error) { cases = append(cases, &benchCase{name: name, run: run}) }
	typedUp := func(cluster *v1beta1.Cluster) func() error {
		return func() error { return bench.ConvertClusterV1beta1ToV1beta2(cluster, new(v1beta2.Cluster)) }
	}
	for i, cluster := range []*v1beta1.Cluster{s.small, s.typical, s.large} {
		size, spoke := []string{"small", "typical", "large"}[i], &upjetSpoke{Cluster: *cluster}
		add("typed up, "+size, typedUp(cluster))
		add("upjet up, "+size, func() error { return spoke.ConvertTo(new(upjetHub)) })
	}
	add("DeepCopy, typical", func() error { runtime.KeepAlive(s.typical.DeepCopy()); return nil })
	add("typed down, typical", func() error { return bench.ConvertClusterV1beta2ToV1beta1(s.converted, new(v1beta1.Cluster)) })
	hub := &upjetHub{Cluster: *s.converted}
	add("upjet down, typical", func() error { return new(upjetSpoke).ConvertFrom(hub) })
	s.addAdapted(add)
	add("typed up, ten times as large", typedUp(s.larger))
	add("review, 1 typical", post(s.convgen, reviewOf(s.typical, 1, "v1beta2")))
	add("upjet review, 1 typical", post(s.upjet, reviewOf(s.typical, 1, "v1beta2")))
	add("review, 1 large", post(s.convgen, reviewOf(s.large, 1, "v1beta2")))
	add("review, 1 ten times as large", post(s.convgen, reviewOf(s.larger, 1, "v1beta2")))

	body := reviewOf(s.typical, 500, "v1beta2")
	add("json.Valid, 500 typical", func() error {
		if !json.Valid(body) {
			return errors.New("the review is no JSON")
		}
		return nil
	})
	add("review, 500 typical", post(s.convgen, body))
	add("review with CEL on a value, 500 typical", post(s.celValue, body))
	add("review with CEL on a block, 500 typical", post(s.celBlock, body))
	add("review with CEL on a map, 500 typical", post(s.celMap, body))
	add("review, 500 typical"+onOneCore, post(s.convgen, body))
	add("review down, 500 typical"+onOneCore, post(s.convgen, reviewOf(s.converted, 500, "v1beta1")))
	add("upjet review, 500 typical", post(s.upjet, body))
	add("upjet review, 500 typical"+onOneCore, post(s.upjet, body))
	add("review, 5000 typical", post(s.convgen, reviewOf(s.typical, 5000, "v1beta2")))
	return cases
}

func reviewOf[T any](object *T, count int, version string) []byte {
	text, _ := json.Marshal(object) // these types always encode
	return fmt.Appendf(nil, `{"kind":"ConversionReview","apiVersion":"apiextensions.k8s.io/v1","request":{"uid":"1","desiredAPIVersion":"%s/%s","objects":[%s]}}`,
		group, version, bytes.Join(slices.Repeat([][]byte{text}, count), []byte(",")))
}

// post calls a handler without a network, and checks that it succeeded.
func post(handler http.Handler, body []byte) func() error {
	request := httptest.NewRequest(http.MethodPost, "/convert", nil)
	request.ContentLength = int64(len(body))
	return func() error {
		request.Body = readCloser{bytes.NewReader(body)}
		answer := &lastWrite{header: http.Header{}}
		if handler.ServeHTTP(answer, request); !answer.succeeded {
			return errors.New("the review failed")
		}
		return nil
	}
}

// readCloser hides the WriteTo that a real body does not have.
type readCloser struct{ reader *bytes.Reader }

func (r readCloser) Read(buffer []byte) (int, error) { return r.reader.Read(buffer) }
func (readCloser) Close() error                      { return nil }

// lastWrite discards an answer, and looks at its end.
type lastWrite struct {
	header    http.Header
	succeeded bool
}

func (w *lastWrite) Header() http.Header { return w.header }
func (w *lastWrite) WriteHeader(int)     {}

func (w *lastWrite) Write(text []byte) (int, error) {
	w.succeeded = bytes.Contains(text[max(0, len(text)-100):], []byte(`"status":"Success"`))
	return len(text), nil
}
