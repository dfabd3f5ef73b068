//go:build e2e

package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// waysBack follows a first apply with either of two others, beside a controller at the other version. It returns
// what the API server then sends for the way back. It removes the paths that the answer lacks, and no others.
func (s *site) waysBack(t *testing.T, name string, handler http.Handler, first write, a, b settings) (_, _ string) {
	t.Helper()
	s.installWidgets(t, v1beta2, handler)
	var last atomic.Value
	inner := *s.handler.Load()
	s.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the inner handler fails on a part of it
		var review apiextensionsv1.ConversionReview
		if json.Unmarshal(body, &review) == nil && strings.HasSuffix(review.Request.DesiredAPIVersion, first.version) {
			if object := string(review.Request.Objects[0].Raw); !strings.Contains(object, `"uid"`) {
				last.Store(object)
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		inner.ServeHTTP(w, r)
	}))))
	var sent [2]string
	for i, next := range []settings{a, b} {
		last.Store("")
		faults := s.play(t, fmt.Sprint(name, "-", i), sequence{labelled: true, writes: []write{
			first, controllerBeside(first), {first.manager, first.version, next},
		}})
		if sent[i] = strings.ReplaceAll(last.Load().(string), fmt.Sprint(name, "-", i), name); sent[i] == "" || faults[refused] != "" {
			t.Fatalf("no pruned object came back: %v", faults)
		}
	}
	return sent[0], sent[1]
}

func controllerBeside(w write) write {
	other := map[string]string{v1beta1: v1beta2, v1beta2: v1beta1}[w.version]
	return write{"controller", other, settings{forProvider + "replicas": "1"}}
}

// Where the way back is the same for an apply that removes a value and one that keeps it, an answer that ended the
// lingering in the first would lose the value in the second. Only a further annotation can set the two apart.
func testWebhookCannotTell(t *testing.T, s *site) {
	const zone, initZone, mode = forProvider + "zone", initProvider + "zone", forProvider + "legacyMode"
	const diskType, size = forProvider + "disk.type", forProvider + "disk.sizeGb"
	minimal := http.HandlerFunc(minimalWebhook)
	for _, c := range []struct {
		name, removed string
		handler       http.Handler
		first         write
		lingers       bool
	}{
		{"winner", zone, nil, write{"gitops", v1beta1, settings{zone: "a", initZone: "b"}}, true},
		{"list", size, nil, write{"gitops", v1beta2, settings{diskType: "a", size: "1"}}, true},
		{"list-minimal", size, minimal, write{"gitops", v1beta2, settings{diskType: "a", size: "1"}}, true},
		{"hidden", mode, nil, write{"gitops", v1beta1, settings{mode: "a"}}, true},
		{"hidden-minimal", mode, minimal, write{"gitops", v1beta1, settings{mode: "a"}}, false},
	} {
		rest := maps.Clone(c.first.settings)
		delete(rest, c.removed)
		kept, removed := s.waysBack(t, c.name, c.handler, c.first, c.first.settings, rest)
		if shown := s.shown(t, c.name+"-1")[c.first.version]; (kept == removed) != c.lingers || (shown[c.removed] != "") != c.lingers {
			t.Errorf("%s: the object has %v, and the ways back were\n%s\n%s", c.name, shown, kept, removed)
		}
	}
}

// The block must stay for the peer. Kubernetes 1.34 leaves it null, and converts nothing before it refuses that.
func testEmptiedBlockKeepsThePeersValue(t *testing.T, s *site) {
	const mode = forProvider + "net.legacyMode"
	s.installWidgets(t, v1beta2, nil)
	faults := s.play(t, "a", sequence{writes: []write{
		{"gitops", v1beta2, settings{forProvider + "net.id": "a"}}, {"peer", v1beta1, settings{mode: "a"}}, {"gitops", v1beta2, nil},
	}})
	if shown := s.shown(t, "a")[v1beta1]; shown[mode] != "a" {
		t.Errorf("the peer's value is gone from %v: %v", shown, faults)
	}
}
