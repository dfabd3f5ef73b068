// Package webhook answers the API server's ConversionReview requests, inside a
// provider's controller-runtime manager or as a server of its own.
//
// A failing webhook breaks LIST for a whole kind, so one request never harms
// another: a panic fails its request alone, and large ones wait their turn. Logs
// and metrics never hold a field's value.
package webhook

import (
	"net/http"
	"sync"
	"time"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Path is where Crossplane points a CRD's conversion webhook.
const Path = "/convert"

type handler struct {
	converter *conversion.Converter
	admission *admission
	turns     *turns
	// withoutHooks fails where a hook is needed.
	withHooks, withoutHooks step.Convert
	// others answers for the kinds that have no plan, if it is set.
	others http.Handler
}

// NewHandler returns the handler for a converter's kinds. It fails if a plan
// names a hook that the options do not supply. Its metrics are in
// controller-runtime's registry.
func NewHandler(converter *conversion.Converter, options ...conversion.Option) (http.Handler, error) {
	return newHandler(converter, nil, options)
}

func newHandler(
	converter *conversion.Converter, others http.Handler, options []conversion.Option,
) (http.Handler, error) {
	if err := converter.CheckHooks(options...); err != nil {
		return nil, err
	}
	h := &handler{converter: converter, admission: newAdmission(bodyLimit), turns: newTurns(), others: others}
	applied := conversion.NewOptions(options...)
	applied.APIServer = true
	h.withHooks = step.ConvertWith(converter, applied)
	applied.Hooks = nil
	h.withoutHooks = step.ConvertWith(converter, applied)
	return h, registerMetrics()
}

// workspace is the memory that one request hands on to the next.
type workspace struct {
	parser jsontree.Parser
	out    []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, result := time.Now(), refused
	defer func() { reviewSeconds.WithLabelValues(result).Observe(time.Since(start).Seconds()) }()
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST a ConversionReview", http.StatusMethodNotAllowed)
		return
	}
	body, release, refusal := h.admission.read(w, r)
	defer release()
	if refusal != nil {
		http.Error(w, refusal.reason, refusal.status)
		return
	}
	space := workspaces.Get().(*workspace)
	defer func() {
		space.parser.Release()
		workspaces.Put(space)
	}()
	request, err := openReview(body)
	first := request.next(&space.parser)
	if err == nil && first != nil && h.isForOthers(first) {
		if err = request.close(); err == nil {
			result = delegated
			h.delegate(w, r, body)
		}
	} else if err == nil {
		result, err = h.answer(w, r, &request, first, space)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// isForOthers goes by the first object, since a review is about one CRD.
func (h *handler) isForOthers(first *jsontree.Node) bool {
	if h.others == nil {
		return false
	}
	id, _ := identify(first)
	return !h.converter.Converts(id.group, id.kind)
}
