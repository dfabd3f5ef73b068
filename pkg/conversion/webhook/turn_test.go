package webhook

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

// expanding returns a small object whose annotation has so many surplus items. The key is the spelling of gzip.
func expanding(key string, items int) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprintf(writer, `{"v":1,"v1beta1>v1beta2":{"surplus":{"spec.forProvider.disk":[%s{}]}}}`, strings.Repeat("{},", items-1))
	writer.Close()
	annotation := fmt.Sprintf(`{"v":1,"%s":%q}`, key, base64.StdEncoding.EncodeToString(packed.Bytes()))
	return fmt.Sprintf(`{"apiVersion":"demo.convgen.dev/v1beta2","kind":"Widget","metadata":{"name":"w","uid":"1",`+
		`"annotations":{%q:%q}},"spec":{"forProvider":{"disk":{"type":"a"}}}}`, record.Key, annotation)
}

// gated returns a handler whose conversions down wait for the gate, and counts those that have begun.
func gated(t *testing.T, converter *conversion.Converter, gate chan struct{}, begun *atomic.Int64) http.Handler {
	t.Helper()
	wait := func(_, _ *zoned) error {
		begun.Add(1)
		<-gate
		return nil
	}
	h, err := NewHandler(converter, conversion.WithHooks(conversion.NewHook("Widget.demo.convgen.dev", "h", nil, wait)))
	testkit.Must(t, err)
	return h
}

func TestObjectsTakeTurnsByWhatTheyBecome(t *testing.T) {
	converter := widgets(t, "kinds: [{kind: '*', from: v1beta1, to: v1beta2, rules: [hook: h]}]").Converter()
	newer := func(zone string) string { return strings.Replace(widget("w", zone), "v1beta1", "v1beta2", 1) }
	for name, test := range map[string]struct {
		object string
		atOnce int64
	}{
		"small":           {newer("a"), smallAtOnce},
		"only names gzip": {strings.Replace(expanding("other", 1), `\"other\":\"`, `\"other\":\"gzip`, 1), smallAtOnce},
		"long":            {newer(strings.Repeat("z", smallObject)), 1},
		"compressed":      {expanding("gzip", 10), 1},
		"with an escape":  {expanding(`\u0067zip`, 10), 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var begun, answered atomic.Int64
			gate := make(chan struct{})
			h := gated(t, converter, gate, &begun)
			for range 20 {
				go func() {
					if strings.Contains(post(h, reviewOf("v1beta1", test.object, test.object)).Body.String(), "Success") {
						answered.Add(1)
					}
				}()
			}
			if synctest.Wait(); begun.Load() != test.atOnce {
				t.Errorf("%s: %d at once, want %d", name, begun.Load(), test.atOnce)
			}
			if test.atOnce == 1 {
				testkit.Contains(t, post(h, reviewOf("v1beta2", widget("small", "a"))).Body.String(), "Success")
			}
			close(gate)
			if synctest.Wait(); answered.Load() != 20 {
				t.Errorf("%s: %d of 20 were answered", name, answered.Load())
			}
		})
	}
}

func TestWaitingForATurnEnds(t *testing.T) {
	h, body := widgetHandler(t), reviewOf("v1beta1", expanding("gzip", 10))
	synctest.Test(t, func(t *testing.T) {
		h.turns = newTurns()
		h.turns.large.TryAcquire(1)
		testkit.Contains(t, response(t, post(h, body)).Result.Message, `"w"`, "try again")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, Path, strings.NewReader(body)))
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("it waited %v for a caller that had gone", waited)
		}
	})
}

type stalledClient struct {
	*httptest.ResponseRecorder
	gate chan struct{}
}

func (c stalledClient) Write([]byte) (int, error) {
	<-c.gate
	return 0, io.ErrClosedPipe
}

func TestASlowClientKeepsItsResultAndNoTurn(t *testing.T) {
	const items = 100_000
	h, object := widgetHandler(t), expanding("gzip", items)
	synctest.Test(t, func(t *testing.T) {
		h.turns = newTurns()
		client := stalledClient{httptest.NewRecorder(), make(chan struct{})}
		go h.ServeHTTP(client, httptest.NewRequest(http.MethodPost, Path, strings.NewReader(reviewOf("v1beta1", object))))
		if synctest.Wait(); h.turns.unsent.TryAcquire(unsentLimit - 3*items) {
			t.Error("its result is not counted")
		}
		got := response(t, post(h, reviewOf("v1beta1", object, object))).ConvertedObjects
		if len(got) != 2 || bytes.Count(got[1].Raw, []byte(",{}")) != items {
			t.Errorf("%d objects came back, or not whole", len(got))
		}
		close(client.gate)
		if synctest.Wait(); !h.turns.unsent.TryAcquire(unsentLimit) {
			t.Error("room was not given back")
		}
	})
}
