package replace_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/convgen/convgen/pkg/replace"
)

func TestAStrangerAtTheNewAddressIsNotDeleted(t *testing.T) {
	for change, c := range map[string]struct{ address, region, want string }{
		"region: us": {"p/us/srv-1", "us", "Refused: may not be the one on record"},
		"project: q": {"q/eu/srv-1", "eu", "Refused: may lead to another resource"},
	} {
		t.Run(change, func(t *testing.T) {
			w := start(t)
			w.servers[c.address] = settings{Region: c.region, Zone: "x"}
			w.set(change + ", zone: b")
			w.settle()
			w.expect(1, 0, c.want)
		})
	}
}

func TestAnotherExternalNameIsNotSoughtAtTheOldAddress(t *testing.T) {
	w := start(t)
	w.servers["p/eu/theirs"] = settings{Region: "eu"}
	w.edit("{metadata: {annotations: {" + meta.AnnotationKeyExternalName + ": theirs}}, spec: {forProvider: {region: us}}}")
	w.must(w.kube.Delete(t.Context(), w.object()))
	w.settle()
	w.expectCalls(1, 0)
}

func TestANewAddressMakesNoSecondResourceWhileDeleteFails(t *testing.T) {
	for name, c := range map[string]struct {
		change, want string
		next         func(*world)
	}{
		"a new API version": {"region: us", "Refused: no second one", func(w *world) {
			w.annotate(replace.StateAnnotation, strings.Replace(w.state(), "/v1", "/v1beta1", 1))
			w.options.RetryDelete = 1
		}},
		"an address never shown": {"zone: b", "Refused: not found", func(w *world) { w.set("project: q") }},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.deleteError = errors.New("deletion protection is on")
			w.set(c.change)
			w.settle()
			c.next(w)
			w.settle()
			w.expect(1, 1, c.want)
		})
	}
}

func (w *world) expectNothingLeft() {
	w.Helper()
	if err := w.kube.Get(w.Context(), key, new(Server)); !apierrors.IsNotFound(err) {
		w.Errorf("the object stays, with %v", w.object().Status.Conditions)
	}
	w.expectServers(0)
}

func TestAnObjectOutlastsAResourceThatCannotBeFound(t *testing.T) {
	t.Run("an address never shown", func(t *testing.T) {
		w := start(t)
		w.set("project: q")
		w.must(w.kube.Delete(t.Context(), w.object()))
		w.settle()
		w.expect(1, 0, "Refused: undo the change")
		w.set("project: p")
		w.settle()
		w.expectNothingLeft()
	})
	t.Run("a create that was cut off", func(t *testing.T) {
		w := start(t)
		w.set("zone: b")
		for range 3 {
			w.pass()
		}
		w.servers["p/eu/srv-2"] = settings{}
		w.annotate(replace.StateAnnotation, strings.Replace(w.state(), `"phase":"Creating"`, `"phase":"Creating","creator":"earlier"`, 1))
		w.must(w.kube.Delete(t.Context(), w.object()))
		w.settle()
		w.expect(1, 1, "Refused: restarted")
		w.annotate(meta.AnnotationKeyExternalName, "srv-2")
		w.settle()
		w.expectNothingLeft()
	})
}

func TestAFieldThatIsNeverShownDoesNotBlockDeletion(t *testing.T) {
	w := start(t)
	w.observed = func(s *Server) { s.Status.AtProvider.Zone = "" }
	w.set("zone: b")
	w.settle()
	w.expect(1, 0, "Refused: cannot be confirmed")
	w.must(w.kube.Delete(t.Context(), w.object()))
	w.settle()
	w.expectNothingLeft()
}

func TestAResourceThatVanishesIsCreatedAgain(t *testing.T) {
	w := start(t)
	w.annotate(replace.ChangesAnnotation, "-zone")
	w.set("zone: b")
	clear(w.servers)
	w.settle()
	w.expect(2, 0, "")
}
