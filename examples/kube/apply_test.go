//go:build e2e

package kube

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
)

var applySequences = flag.Int("apply-sequences", 8, "how many sequences of applies to try for each storage version")

// installWidgets gives Disk the schemas of the Widget. Without a handler, the webhook is convgen's.
func (s *site) installWidgets(t *testing.T, storage string, handler http.Handler) {
	t.Helper()
	widgets, err := apiserver.LoadCRDs(os.DirFS(testkit.Path("testdata", "cases", "widget")), "crd.yaml")
	testkit.Must(t, err)
	crd := s.release(t, storage, version(v1beta1, sized), version(v1beta2, sized))
	for i, v := range widgets[0].Spec.Versions {
		crd.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: v.Schema.OpenAPIV3Schema}
	}
	s.install(t, crd)
	if handler != nil {
		s.handler.Store(&handler)
	}
}

func (s *site) manifest(t *testing.T, name string, labelled bool, w write) *object {
	t.Helper()
	o := s.disk(t, w.version, name, w.settings.spec(w.version))
	if labelled {
		o.SetLabels(map[string]string{"team": "a"})
	}
	return o
}

// reconcile updates as a controller does: an annotation, a late-initialized field, and status.
func (s *site) reconcile(t *testing.T, name, version string, replicas string) error {
	t.Helper()
	if err := s.patch(t, version, name, "{metadata: {annotations: {seen: a}}, spec: {forProvider: {replicas: "+replicas+"}}}"); err != nil {
		return err
	}
	return s.patch(t, version, name, "{status: {atProvider: {id: a}}}", "status")
}

const refused = "refused" // the API server fails a write

// play returns the first fault of each kind, with the writes that led to it. It forces applies, as Flux does.
func (s *site) play(t *testing.T, name string, history sequence) map[string]string {
	t.Helper()
	faults, last := map[string]string{}, map[string]write{}
	for i, w := range history.writes {
		var err error
		if w.manager == "controller" {
			err = s.reconcile(t, name, w.version, w.settings[forProvider+"replicas"])
		} else {
			o := s.manifest(t, name, history.labelled, w)
			_, err = s.resource(o).Apply(t.Context(), name, o, metav1.ApplyOptions{FieldManager: w.manager, Force: true})
		}
		if err != nil {
			faults[refused] = fmt.Sprint(err, " after ", history.writes[:i+1])
			break
		}
		last[w.manager] = w
		shown := s.shown(t, name)
		for _, wanted := range last {
			for fault, path := range wanted.judge(shown) {
				if faults[fault] == "" {
					faults[fault] = fmt.Sprint(path, " after ", history.writes[:i+1])
				}
			}
		}
	}
	return faults
}

// shown returns what each version shows of an object.
func (s *site) shown(t *testing.T, name string) map[string]settings {
	t.Helper()
	shown := map[string]settings{}
	for _, version := range []string{v1beta1, v1beta2} {
		o := s.get(t, version, name)
		shown[version] = settings{}.read("", o.Object["spec"])
	}
	return shown
}

// count plays the sequences with either storage version, and returns how many had each fault.
func (s *site) count(t *testing.T, handler http.Handler, moves bool) map[string]int {
	t.Helper()
	counts, steady := map[string]int{}, map[string]int{}
	for i, storage := range []string{v1beta1, v1beta2} {
		s.installWidgets(t, storage, handler)
		for n := range *applySequences {
			seed := uint64(i**applySequences + n)
			history := newSequence(seed, moves)
			faults := s.play(t, fmt.Sprint("seed", seed), history)
			faults["sequences"] = ""
			for fault, story := range faults {
				counts[fault]++
				if !history.switches() {
					steady[fault]++
				}
				if story != "" {
					t.Logf("seed %d, stored as %s: %s: %s", seed, storage, fault, strings.ReplaceAll(story, "Provider", ""))
				}
			}
		}
	}
	t.Logf("in all: %v; of those in which no applier switches version: %v", counts, steady)
	return counts
}

func (s sequence) switches() bool {
	versions := map[string]string{}
	for _, w := range s.writes {
		if before := versions[w.manager]; before != "" && before != w.version {
			return true
		}
		versions[w.manager] = w.version
	}
	return false
}

func testSequences(t *testing.T, s *site) {
	if counts := s.count(t, nil, true); counts[lost] > 0 {
		t.Errorf("want no value lost, got %v", counts)
	}
}
