package webhook

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

func useCores(t *testing.T, cores int) {
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// manyWidgets fill about ten batches. Each one's zone starts with its index.
func manyWidgets() []string {
	objects := make([]string, 600)
	for i := range objects {
		objects[i] = widget(fmt.Sprint("w", i), fmt.Sprintf("%-1000d", i))
	}
	return objects
}

func checkNoRoomIsKept(t *testing.T, turns *turns) {
	t.Helper()
	if !turns.batches.TryAcquire(batchesAtOnce) || !turns.small.TryAcquire(smallAtOnce) {
		t.Fatal("room was not given back")
	}
	turns.batches.Release(batchesAtOnce)
	turns.small.Release(smallAtOnce)
}

func TestBatchesChangeNoAnswer(t *testing.T) {
	h, inBatches := widgetHandler(t), new(atomic.Int64)
	convert := h.withoutHooks
	h.withoutHooks = func(out []byte, object *jsontree.Node, version string) ([]byte, error) {
		inBatches.Add(1)
		return convert(out, object, version)
	}
	for name, odd := range map[string]string{
		"ordinary":   widget("w", "z"),
		"failing":    strings.Replace(widget("odd", ""), "v1beta1", "v7", 1),
		"no object":  "5",
		"large":      widget("large", strings.Repeat("z", 3*smallObject)),
		"compressed": expanding("gzip", 10),
		"dense":      strings.Replace(widget("dense", ""), `"spec"`, `"free":[`+strings.Repeat("[[[[[[[[]]]]]]]],", 7000)+`[]],"spec"`, 1),
	} {
		for _, at := range []int{0, 100, 450, 600} {
			objects := slices.Insert(manyWidgets(), at, odd)
			if name == "failing" {
				objects = slices.Insert(objects, min(at+70, len(objects)), "6") // the next batch may meet this one first
			}
			body := reviewOf("v1beta2", objects...)
			useCores(t, 1)
			want := post(h, body).Body.String()
			useCores(t, 4)
			if got := post(h, body).Body.String(); got != want {
				t.Errorf("%s at %d: it ends in %s\nwant %s", name, at, got[len(got)-150:], want[len(want)-150:])
			}
			if count := inBatches.Swap(0); count < int64(at-1) { // the first is never in a batch
				t.Errorf("%s at %d: batches converted only %d objects", name, at, count)
			}
			checkNoRoomIsKept(t, h.turns)
		}
	}
}

func TestAReviewCallsHooksInOrderAndNoneAfterAFailure(t *testing.T) {
	useCores(t, 4)
	converter := widgets(t, "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: [hook: h]}]").Converter()
	for want, fail := range map[string]func() error{
		"hook h: refused":  func() error { return errors.New("refused") },
		"a panic (string)": func() error { panic("refused") },
	} {
		calls := 0
		h, err := NewHandler(converter, conversion.WithHooks(conversion.NewHook("Widget.demo.convgen.dev", "h", func(source, _ *zoned) error {
			if zone := strings.TrimSpace(source.Spec.InitProvider.Zone); zone != fmt.Sprint(calls) {
				t.Errorf("call %d is for object %s", calls, zone)
			}
			if calls++; calls > 400 {
				return fail()
			}
			return nil
		}, nil)))
		testkit.Must(t, err)
		testkit.Contains(t, response(t, post(h, reviewOf("v1beta2", manyWidgets()...))).Result.Message, `"w400"`, want)
		if calls != 401 {
			t.Errorf("the hook was called %d times", calls)
		}
	}
}

func TestSlowClientsKeepFewBatchesAndHoldUpNoReview(t *testing.T) {
	useCores(t, 4)
	h, body := widgetHandler(t), reviewOf("v1beta2", manyWidgets()...)
	want := post(h, body).Body.String()
	synctest.Test(t, func(t *testing.T) {
		h.turns, h.admission = newTurns(), newAdmission(bodyLimit)
		gate := make(chan struct{})
		for range batchesAtOnce {
			request := httptest.NewRequest(http.MethodPost, Path, strings.NewReader(body))
			go h.ServeHTTP(stalledClient{httptest.NewRecorder(), gate}, request)
			synctest.Wait()
		}
		if h.turns.batches.TryAcquire(1) {
			t.Error("their batches are not counted")
		}
		if post(h, body).Body.String() != want {
			t.Error("the answer differs")
		}
		close(gate)
		synctest.Wait()
		checkNoRoomIsKept(t, h.turns)
	})
}

func TestABatchStopsOnceItsResultsAreLarge(t *testing.T) {
	h, result := widgetHandler(t), make([]byte, batchResults/2+1)
	h.withoutHooks = func(out []byte, _ *jsontree.Node, _ string) ([]byte, error) { return append(out, result...), nil }
	request, err := openReview(serversReview(manyWidgets()...))
	testkit.Must(t, err)
	request.more()
	b := startBatch(h, request.target, request.stream)
	if b.running.Wait(); len(b.results) != 2 || b.isWhole {
		t.Errorf("it holds %d results", len(b.results))
	}
}

func TestNoBatchStartsAfterOneHasFallenShort(t *testing.T) {
	useCores(t, 4)
	h, tried := widgetHandler(t), new(atomic.Int64)
	h.withoutHooks = func([]byte, *jsontree.Node, string) ([]byte, error) {
		tried.Add(1)
		return nil, conversion.ErrMissingHook
	}
	if got := response(t, post(h, serversReview(manyWidgets()...))); got.Result.Status != "Success" || tried.Load() != batchesAhead {
		t.Errorf("%+v after %d batches", got.Result, tried.Load())
	}
}
