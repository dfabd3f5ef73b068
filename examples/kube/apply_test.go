//go:build e2e

package kube

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/internal/testkit"
)

const fewSequences = 8

var (
	applySequences = flag.Int("apply-sequences", fewSequences, "how many sequences of applies to try for each storage version")
	applySeed      = flag.Int("apply-seed", 0, "the seed of the first sequence")
)

// widgets gives Disk the schemas of the Widget, with those of blockFields.
func (s *site) widgets(t *testing.T, storage string) *apiserver.CRD {
	t.Helper()
	widgets, err := apiserver.LoadCRDs(os.DirFS(testkit.Path("testdata", "cases", "widget")), "crd.yaml")
	testkit.Must(t, err)
	crd := s.release(t, storage, version(v1beta1, sized), version(v1beta2, sized))
	for i, v := range widgets[0].Spec.Versions {
		crd.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: v.Schema.OpenAPIV3Schema}
		for _, parent := range []string{forProvider, initProvider} {
			blocks := v.Schema.OpenAPIV3Schema.Properties["spec"].Properties[strings.TrimSuffix(parent, ".")].Properties
			for _, field := range slices.Concat(blockFields["gitops"], blockFields["peer"]) {
				if name, member, isNested := strings.Cut(field, "."); isNested && hasPath(v.Name, parent+field) {
					addText(blocks, spelled(v.Name, name), member)
				}
			}
		}
	}
	s.addRule(crd, `{"move":{"from":"spec.forProvider.boot","to":"spec.forProvider.startup"}}`)
	return crd
}

func addText(blocks map[string]apiextensionsv1.JSONSchemaProps, name, member string) {
	if blocks[name].Type == "" {
		blocks[name] = apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	}
	block := blocks[name]
	if block.Items != nil {
		block = *block.Items.Schema
	}
	block.Properties[member] = apiextensionsv1.JSONSchemaProps{Type: "string"}
}

func (s *site) addRule(crd *apiserver.CRD, rule string) {
	crd.Annotations = map[string]string{"convgen.dev/rules": `{"kinds":[{"kind":"Disk.` + s.group +
		`","from":"v1beta1","to":"v1beta2","rules":[` + rule + `]}]}`}
}

// installWidgets uses convgen's webhook, unless it is given a handler.
func (s *site) installWidgets(t *testing.T, storage string, handler http.Handler) {
	t.Helper()
	s.install(t, s.widgets(t, storage))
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
	faults, last, lingers := map[string]string{}, map[string]write{}, map[string]bool{}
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
		before, shown := last[w.manager], s.shown(t, name)
		last[w.manager] = w
		for _, wanted := range last {
			found := wanted.judge(shown)
			if seen := wanted.leftIn(v1beta2, shown); seen != nil || found[ignored] != "" {
				found[inNewest] = fmt.Sprint(seen, found[ignored])
			}
			for _, path := range slices.Concat(wanted.leftIn(wanted.version, shown), wanted.leftIn(v1beta2, shown)) {
				if _, field, _ := strings.Cut(path, "."); !lingers[field] {
					lingers[field], found[w.causeOf(path, before)] = true, path
				}
			}
			for fault, path := range found {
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
func (s *site) count(t *testing.T, handler http.Handler, r recipe) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for i, storage := range []string{v1beta1, v1beta2} {
		s.installWidgets(t, storage, handler)
		for n := range *applySequences {
			seed := uint64(*applySeed + i**applySequences + n)
			faults := s.play(t, fmt.Sprint("seed", seed), r.sequence(seed))
			counts["sequences"]++
			for fault, story := range faults {
				counts[fault]++
				t.Logf("seed %d, stored as %s: %s: %s", seed, storage, fault, strings.ReplaceAll(story, "Provider", ""))
			}
		}
	}
	t.Logf("in all: %v", counts)
	return counts
}

func testSequences(t *testing.T, s *site) {
	plain, blocks := recipe{fields: plainFields, moves: true}, recipe{fields: blockFields, moves: true}
	for _, c := range []struct {
		name    string
		recipe  recipe
		handler func(*site, *testing.T) http.Handler
		// onRequest is for the counts that the docs give. Only Adapt alone may lose a value.
		onRequest, loses bool
	}{
		{name: "plain", recipe: plain},
		{name: "usual", recipe: recipe{fields: plainFields, moves: true, usual: true}, onRequest: true},
		{name: "blocks", recipe: blocks},
		{name: "plain in Go types", recipe: plain, handler: (*site).behindRegister, onRequest: true},
		{name: "blocks in Go types", recipe: blocks, handler: (*site).behindRegister},
		{name: "blocks with Adapt alone", recipe: blocks, handler: (*site).adaptAlone, onRequest: true, loses: true},
	} {
		if c.onRequest && *applySequences == fewSequences {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			s, handler := s.newSite(t), http.Handler(nil)
			if c.handler != nil {
				handler = c.handler(s, t)
			}
			counts := s.count(t, handler, c.recipe)
			if counts[lost] > 0 && !c.loses || counts[refused] > *applySequences/2 {
				t.Errorf("want no value lost, and few applies refused, got %v", counts)
			}
		})
	}
	s.installBoth(t) // for the site's cleanup
}
