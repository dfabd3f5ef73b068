// Package webhook answers the API server's ConversionReview requests, inside a
// provider's controller-runtime manager or as a server of its own.
//
// A failing webhook breaks LIST for a whole kind, so one request never harms
// another: a panic fails its request alone, and large ones wait their turn. Logs
// and metrics never hold a field's value.
package webhook

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// Path is where Crossplane points a CRD's conversion webhook.
const Path = "/convert"

const reviewVersion = "apiextensions.k8s.io/v1"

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
	review, err := parseReview(&space.parser, body)
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case h.others != nil && h.isForOthers(review):
		result = delegated
		h.delegate(w, r, body, review.version)
	default:
		result = h.answer(w, r, review, space)
	}
}

// review is a ConversionReview's request.
type review struct {
	uid            string
	group, version string // those that are desired
	objects        *jsontree.Node
}

func parseReview(parser *jsontree.Parser, body string) (review, error) {
	root, err := parser.ParseToScan(body)
	if err != nil {
		return review{}, err
	}
	request := root.Find("request")
	if root.Find("apiVersion").Text() != reviewVersion || root.Find("kind").Text() != "ConversionReview" ||
		request.Kind() != jsontree.Object {
		return review{}, errors.New("expected a request in a ConversionReview of " + reviewVersion +
			"; set the CRD's conversionReviewVersions to [v1]")
	}
	parsed := review{uid: request.Find("uid").Text(), objects: request.Find("objects")}
	parsed.group, parsed.version, _ = strings.Cut(request.Find("desiredAPIVersion").Text(), "/")
	if kind := parsed.objects.Kind(); kind != jsontree.Array && kind > jsontree.Null {
		return review{}, errors.New("request.objects must be a list")
	}
	return parsed, nil
}

// isForOthers goes by the first object, since a review is about one CRD.
func (h *handler) isForOthers(request review) bool {
	for _, first := range request.objects.Scan() {
		id, _ := identify(first)
		return !h.converter.Converts(id.group, id.kind)
	}
	return false
}

// identity is what an object is.
type identity struct{ group, version, kind string }

// identify also returns convgen's annotation.
func identify(object *jsontree.Node) (id identity, annotation jsontree.Node) {
	for name, value := range object.Scan() {
		switch name {
		case "apiVersion":
			id.group, id.version, _ = strings.Cut(value.Text(), "/")
		case "kind":
			id.kind = value.Text()
		case "metadata":
			annotations := memberOf(value, "annotations")
			annotation = memberOf(&annotations, record.Key)
		}
	}
	return id, annotation
}

// memberOf is Find without an allocation.
func memberOf(object *jsontree.Node, name string) (found jsontree.Node) {
	for key, value := range object.Scan() {
		if key == name {
			found = *value
		}
	}
	return found
}
