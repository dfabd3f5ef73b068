package webhook

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/convgen/convgen/pkg/conversion"
)

// The values of the result label.
const (
	succeeded = "success"
	failed    = "failure"
	refused   = "refused"   // it was no review, too large, or found no room
	delegated = "delegated" // to controller-runtime's handler
	abandoned = "abandoned" // by the caller
)

var (
	conversions = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "convgen_conversions_total", Help: "Objects that the webhook was asked to convert.",
	}, []string{"kind", "from", "to", "result"})

	reviewSeconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "convgen_review_duration_seconds", Help: "Time taken by ConversionReview requests.",
		Buckets: prometheus.ExponentialBuckets(0.0001, 4, 10),
	}, []string{"result"})

	registerMetrics = sync.OnceValue(func() error {
		return errors.Join(metrics.Registry.Register(conversions), metrics.Registry.Register(reviewSeconds))
	})
)

// tally counts a review's objects in runs of the same kind and version.
type tally struct {
	converter *conversion.Converter
	to        string
	current   identity
	count     int
}

func (t *tally) add(id identity) {
	if id != t.current {
		t.flush()
	}
	t.current = id
	t.count++
}

func (t *tally) flush() {
	if t.count > 0 {
		t.counter(t.current, t.current.version, t.to, succeeded).Add(float64(t.count))
	}
	t.count = 0
}

// addFailure uses only names from a plan, so that requests cannot add series without end.
func (t *tally) addFailure(id identity) {
	const unknown = "unknown"
	plan, err := t.converter.Plan(id.group, id.kind)
	if err != nil {
		conversions.WithLabelValues(unknown, unknown, unknown, failed).Inc()
		return
	}
	known := func(name string) string {
		if slices.ContainsFunc(plan.Versions, func(v conversion.Version) bool { return v.Name == name }) {
			return name
		}
		return unknown
	}
	t.counter(id, known(id.version), known(t.to), failed).Inc()
}

// counter copies its labels, which would else keep a whole request in memory.
func (t *tally) counter(id identity, from, to, result string) prometheus.Counter {
	return conversions.WithLabelValues(id.kind+"."+id.group, strings.Clone(from), strings.Clone(to), result)
}
