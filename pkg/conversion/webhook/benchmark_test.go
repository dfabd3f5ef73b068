package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion/roundtrip"
)

type discarded struct{ *httptest.ResponseRecorder }

func (discarded) Write(text []byte) (int, error) { return len(text), nil }

// BenchmarkReview reports how many times as long a review takes as json.Valid on its body.
func BenchmarkReview(b *testing.B) {
	project, h := widgets(b, ""), widgetHandler(b)
	definition, err := project.Kinds[0].Definition()
	testkit.Must(b, err)
	random, err := roundtrip.NewChecker(definition, project.Converter())
	testkit.Must(b, err)
	for _, count := range []int{1, 500} {
		objects := make([]string, count)
		for i := range objects {
			objects[i] = string(random.RandomObject("v1beta1", 1, i))
		}
		body := reviewOf("v1beta2", objects...)
		b.Run(fmt.Sprint(count, " objects"), func(b *testing.B) {
			var reviewing, validating time.Duration
			text, answer := []byte(body), discarded{httptest.NewRecorder()}
			for b.Loop() {
				request, start := httptest.NewRequest(http.MethodPost, Path, strings.NewReader(body)), time.Now()
				h.ServeHTTP(answer, request)
				middle := time.Now()
				json.Valid(text)
				reviewing, validating = reviewing+middle.Sub(start), validating+time.Since(middle)
			}
			b.ReportMetric(float64(reviewing)/float64(validating), "times-json.Valid")
		})
	}
}
