package webhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

func widgets(t testing.TB, config string) *migration.Project {
	t.Helper()
	project, err := migration.Load(migration.Sources{
		CRDs: []string{testkit.Path("testdata", "cases", "widget", "crd.yaml")}, Config: testkit.Write(t, t.TempDir(), "convgen.yaml", config),
	})
	testkit.Must(t, err)
	return project
}

func widgetHandler(t testing.TB) *handler {
	t.Helper()
	h, err := NewHandler(widgets(t, "").Converter())
	testkit.Must(t, err)
	return h.(*handler)
}

func widget(name, zone string) string {
	return fmt.Sprintf(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","metadata":{"name":%q,"uid":"1"},"spec":{"initProvider":{"zone":%q}}}`, name, zone)
}

func reviewOf(version string, objects ...string) string {
	return `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"objects":[` + strings.Join(objects, ",") +
		`],"desiredAPIVersion":"demo.convgen.dev/` + version + `","uid":"the-uid"}}`
}

func post(h http.Handler, body string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, Path, strings.NewReader(body)))
	return answer
}

func response(t *testing.T, answer *httptest.ResponseRecorder) *apiextensionsv1.ConversionResponse {
	t.Helper()
	var review apiextensionsv1.ConversionReview
	if err := json.Unmarshal(answer.Body.Bytes(), &review); err != nil || answer.Code != http.StatusOK || review.Kind != "ConversionReview" || review.Response.UID != "the-uid" {
		t.Fatalf("%d %.300s (%v)", answer.Code, answer.Body, err)
	}
	return review.Response
}

func counted(t *testing.T, labels string) float64 {
	t.Helper()
	families, err := metrics.Registry.Gather()
	testkit.Must(t, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			var values []string
			for _, label := range metric.GetLabel() {
				values = append(values, label.GetValue())
			}
			if family.GetName() == "convgen_conversions_total" && strings.Join(values, " ") == labels {
				return metric.GetCounter().GetValue()
			}
		}
	}
	return 0
}

func TestOrderIsKeptAndObjectsAreCounted(t *testing.T) {
	const labels = "v1beta1 Widget.demo.convgen.dev success v1beta2"
	h, objects := widgetHandler(t), make([]string, 2000)
	for i := range objects {
		objects[i] = widget(fmt.Sprint("w", i), fmt.Sprint("z", i))
	}
	before := counted(t, labels)
	got := response(t, post(h, reviewOf("v1beta2", objects...)))
	if got.Result.Status != "Success" || len(got.ConvertedObjects) != len(objects) || counted(t, labels)-before != 2000 {
		t.Fatalf("%+v with %d objects, and %v counted", got.Result, len(got.ConvertedObjects), counted(t, labels)-before)
	}
	for i, object := range got.ConvertedObjects {
		testkit.Contains(t, string(object.Raw), fmt.Sprintf(`"name":"w%d"`, i), fmt.Sprintf(`"forProvider":{"zone":"z%d"}`, i))
	}
	if empty := response(t, post(h, reviewOf("v1beta2"))); empty.Result.Status != "Success" {
		t.Errorf("no objects: %+v", empty.Result)
	}

	// The answer has begun by the time that this one fails.
	late := response(t, post(h, reviewOf("v1beta2", append(objects, strings.Replace(widget("odd", ""), "v1beta1", "v7", 1))...)))
	if testkit.Contains(t, late.Result.Message, `"odd"`, `no version "v7"`); late.Result.Status != "Failure" || counted(t, "unknown Widget.demo.convgen.dev failure v1beta2") == 0 {
		t.Errorf("got %+v", late.Result)
	}
}

func TestWhatIsNoReviewIsRefused(t *testing.T) {
	h := widgetHandler(t)
	for body, want := range map[string]string{
		"":   "invalid JSON",
		"[]": "expected a request",
		strings.Replace(reviewOf("v1beta2"), "request", "response", 1):         "expected a request",
		strings.Replace(reviewOf("v1beta2"), "k8s.io/v1", "k8s.io/v1beta1", 1): "conversionReviewVersions",
		strings.Replace(reviewOf("v1beta2"), "[]", "{}", 1):                    "must be a list",
		reviewOf("v1beta2", strings.Repeat("[", 1<<20)):                        "nest more than 10000",
	} {
		if answer := post(h, body); answer.Code != http.StatusBadRequest || !strings.Contains(answer.Body.String(), want) {
			t.Errorf("%.40s: %d %s", body, answer.Code, answer.Body)
		}
	}
	for object, want := range map[string]string{
		"5": "needs an apiVersion",
		strings.Replace(widget("w", ""), "Widget", "Other", 1): "no plan",
		strings.Replace(widget("w", ""), "demo.", "else.", 1):  "cannot become",
		widget("w", strings.Repeat("z", objectLimit)):          `"w" is larger than 16 MiB`,
	} {
		testkit.Contains(t, response(t, post(h, reviewOf("v1beta2", object))).Result.Message, want)
	}
	answer := httptest.NewRecorder()
	if h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, Path, nil)); answer.Code != http.StatusMethodNotAllowed {
		t.Errorf("GET gives %d", answer.Code)
	}
}

// meteredBody counts what is read, and waits for a gate before it ends.
type meteredBody struct {
	io.Reader
	read *atomic.Int64
	gate chan struct{}
}

func (b meteredBody) Read(buffer []byte) (int, error) {
	count, err := b.Reader.Read(buffer)
	if b.read.Add(int64(count)); err != nil && b.gate != nil {
		<-b.gate
	}
	return count, err
}

func send(h http.Handler, body meteredBody, length int64) int {
	request, answer := httptest.NewRequest(http.MethodPost, Path, body), httptest.NewRecorder()
	request.ContentLength = length
	h.ServeHTTP(answer, request)
	return answer.Code
}

func TestALargeBodyIsRefusedWithoutBeingRead(t *testing.T) {
	const limit = 1 << 20
	h := widgetHandler(t)
	h.admission = newAdmission(limit)
	for _, test := range []struct {
		size, declared, mostRead int64
		status                   int
	}{
		{2 * limit, 2 * limit, 0, http.StatusRequestEntityTooLarge},
		{2 * limit, -1, limit + 1, http.StatusRequestEntityTooLarge},
		{limit, -1, limit, http.StatusOK},
		{1000, -1, 1000, http.StatusOK},
	} {
		var read atomic.Int64
		text := fmt.Sprint(reviewOf("v1beta2"), strings.Repeat(" ", int(test.size)))[:test.size]
		if status := send(h, meteredBody{strings.NewReader(text), &read, nil}, test.declared); status != test.status || read.Load() > test.mostRead {
			t.Errorf("%+v: status %d after %d bytes", test, status, read.Load())
		}
	}
}

func TestLargeRequestsWaitTheirTurnAndSmallOnesDoNot(t *testing.T) {
	const limit = 1 << 20
	h := widgetHandler(t)
	synctest.Test(t, func(t *testing.T) {
		h.admission = newAdmission(limit)
		large, gate := reviewOf("v1beta2", widget("w", strings.Repeat("z", limit/3))), make(chan struct{})
		var read, answered atomic.Int64
		for range 20 {
			go func() {
				if send(h, meteredBody{strings.NewReader(large), &read, gate}, int64(len(large))) == http.StatusOK {
					answered.Add(1)
				}
			}()
		}
		if synctest.Wait(); read.Load() != 2*int64(len(large)) {
			t.Errorf("%d bytes are in memory, and there is room for two bodies of %d", read.Load(), len(large))
		}
		for range 40 {
			go func() {
				if send(h, meteredBody{strings.NewReader(large), &read, gate}, -1) == http.StatusOK {
					answered.Add(1)
				}
			}()
		}
		synctest.Wait()
		if got := response(t, post(h, reviewOf("v1beta2", widget("small", "a")))); got.Result.Status != "Success" {
			t.Errorf("the small one got %+v", got.Result)
		}
		close(gate)
		if synctest.Wait(); answered.Load() != 60 {
			t.Errorf("%d of 60 were answered", answered.Load())
		}
	})
}

type zoned struct {
	Spec struct {
		InitProvider struct {
			Zone string `json:"zone"`
		} `json:"initProvider"`
	} `json:"spec"`
}

func TestAPanicFailsOneRequestAndNoValueIsLogged(t *testing.T) {
	converter := widgets(t, "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: [hook: h]}]").Converter()
	h, err := NewHandler(converter, conversion.WithHooks(conversion.NewHook("Widget.demo.convgen.dev", "h", func(source, _ *zoned) error {
		switch zone := source.Spec.InitProvider.Zone; zone {
		case "secret-panic":
			panic(zone)
		case "secret-error":
			return errors.New(zone)
		}
		return nil
	}, nil)))
	testkit.Must(t, err)
	var log bytes.Buffer
	logged := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(w, r.WithContext(logr.NewContextWithSlogLogger(r.Context(), slog.New(slog.NewTextHandler(&log, nil)))))
	})
	panicked := response(t, post(logged, reviewOf("v1beta2", widget("fine", "a"), widget("bad", "secret-panic"))))
	if testkit.Contains(t, panicked.Result.Message, `"bad"`, "a panic (string)", "handler_test.go"); len(panicked.ConvertedObjects) > 0 || strings.Contains(panicked.Result.Message, "secret") {
		t.Errorf("got %+v", panicked)
	}
	testkit.Contains(t, response(t, post(logged, reviewOf("v1beta2", widget("worse", "secret-error")))).Result.Message, `"worse"`, "hook h")
	if next := response(t, post(logged, reviewOf("v1beta2", widget("fine", "a")))); next.Result.Status != "Success" {
		t.Errorf("the next request got %+v", next.Result)
	}
	if testkit.Contains(t, log.String(), "bad", "worse", "handler_test.go"); strings.Contains(log.String(), "secret") {
		t.Errorf("the log has a value:\n%s", &log)
	}
}

func TestParallelAnswersEqualSerialOnes(t *testing.T) {
	project := widgets(t, "")
	definition, err := project.Kinds[0].Definition()
	testkit.Must(t, err)
	random, err := roundtrip.NewChecker(definition, project.Converter())
	testkit.Must(t, err)
	serial, parallel, want := widgetHandler(t), widgetHandler(t), map[string]string{}
	for run := range 40 {
		var objects []string
		for i := range 1 + run*run/4 {
			objects = append(objects, string(random.RandomObject([]string{"v1beta1", "v1beta2"}[i%2], uint64(run), i)))
		}
		body := reviewOf([]string{"v1beta1", "v1beta2"}[run%2], objects...)
		want[body] = post(serial, body).Body.String()
		testkit.Contains(t, want[body], `"status":"Success"`)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for body, answer := range want {
				if got := post(parallel, body).Body.String(); got != answer {
					t.Errorf("got %.200s\nwant %.200s", got, answer)
				}
			}
		})
	}
	group.Wait()
}

func TestOtherKindsAreDelegatedWithoutTheNullsOfGoTypes(t *testing.T) {
	const converted = `{"spec":{"a":[{"b":null,"c":1}]}}`
	others := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("Other")) {
			fmt.Fprintf(w, `{"response":{"convertedObjects":[%s,%[1]s]}}`, converted)
		}
	})
	h, err := newHandler(widgets(t, "").Converter(), others, nil)
	testkit.Must(t, err)
	const other = `{"apiVersion":"demo.convgen.dev/v1","kind":"Other","metadata":{"creationTimestamp":null},"spec":{"free":%s}}`
	got := post(h, reviewOf("v2", fmt.Sprintf(other, "1"), fmt.Sprintf(other, "null"))).Body.String()
	if want := `{"response":{"convertedObjects":[{"spec":{"a":[{"c":1}]}},` + converted + `]}}`; got != want {
		t.Errorf("got %s", got)
	}
	testkit.Contains(t, post(h, reviewOf("v1beta2", widget("w", "a"))).Body.String(), "Success")
}
