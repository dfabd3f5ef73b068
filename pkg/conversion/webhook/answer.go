package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"

	crlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// objectLimit is several times what the API server accepts.
	objectLimit = 16 << 20
	// keptBuffer is the largest that is used again.
	keptBuffer = 1 << 20
	// flushSize is how much of an answer is held before it is sent.
	flushSize = 64 << 10
)

// answer sends the objects as they are converted, and the result last. So a large review needs
// no memory for its answer. If the body proves to be no review before any is sent, it returns why.
func (h *handler) answer(
	w http.ResponseWriter, r *http.Request, request *review, first *jsontree.Node, space *workspace,
) (result string, err error) {
	w.Header().Set("Content-Type", "application/json")
	out := space.out[:0]
	out = append(out, `{"apiVersion":"`+reviewVersion+`","kind":"ConversionReview","response":{"uid":`...)
	out = append(jsontree.AppendQuoted(out, request.uid), `,"convertedObjects":[`...)
	start, separator := len(out), ""
	counts := tally{converter: h.converter, to: request.version}
	defer counts.flush()
	var failure error
	pending := queue{handler: h, request: request, parser: &space.parser, first: first}
	for object, made := range pending.objects {
		id, converted, unsent, err := h.appendObject(r.Context(), append(out, separator...), request.target, object, made)
		if err != nil && r.Context().Err() != nil {
			return abandoned, nil
		}
		if failure = err; failure != nil {
			counts.addFailure(id)
			logFailure(r, object, id, request.version, err)
			break
		}
		counts.add(id)
		out, separator = converted, ","
		if len(out) >= flushSize {
			if err := h.turns.send(w, out, unsent); err != nil {
				return abandoned, nil
			}
			out, start = out[:0], 0
		}
		if unsent > 0 && cap(out) > keptBuffer {
			out = nil // its memory is no longer counted
		}
	}
	result, ending := succeeded, `],"result":{"status":"Success"}}}`
	if err := request.close(); err != nil && start > 0 {
		return refused, err
	} else if failure = cmp.Or(err, failure); failure != nil {
		result, out = failed, out[:start]
		ending = `],"result":{"status":"Failure","message":` + jsontree.NewString(failure.Error()).String() + "}}}"
	}
	out = append(out, ending...)
	if cap(out) <= keptBuffer {
		space.out = out
	}
	if _, err := w.Write(out); err != nil {
		return abandoned, nil
	}
	return result, nil
}

// appendObject converts an object in its turn, unless a batch has done so.
func (h *handler) appendObject(
	ctx context.Context, out []byte, to target, object *jsontree.Node, made early,
) (id identity, converted []byte, unsent int64, err error) {
	if made.text != nil {
		return made.id, append(out, made.text...), 0, ctx.Err()
	}
	id, annotation := identify(object)
	converted, unsent, err = h.turns.take(ctx, object, &annotation, func() ([]byte, error) {
		return to.convert(h.withHooks, out, object, id)
	})
	return id, converted, unsent, err
}

func (to target) convert(with step.Convert, out []byte, object *jsontree.Node, id identity) (_ []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = newPanicError(cause, describe(object, id))
		}
	}()
	switch {
	case len(object.String()) > objectLimit:
		return nil, fmt.Errorf("%s is larger than %d MiB", describe(object, id), objectLimit>>20)
	case id.group != to.group && id.kind != "":
		return nil, fmt.Errorf("%s cannot become a kind of the group %q", describe(object, id), to.group)
	}
	parser := jsontree.Borrow()
	defer parser.Return()
	root, err := parser.Reparse(object)
	if err != nil {
		return nil, err
	}
	return with(out, root, to.version)
}

func describe(object *jsontree.Node, id identity) string {
	metadata := object.Find("metadata")
	name := strings.TrimPrefix(metadata.Find("namespace").Text()+"/"+metadata.Find("name").Text(), "/")
	return fmt.Sprintf("%.300s.%.300s %.600q", id.kind, id.group, name)
}

// panicError has where a panic came from, and not its value, which could be a field's.
type panicError struct {
	message string
	stack   []string
}

func (e *panicError) Error() string { return e.message }

func newPanicError(cause any, object string) error {
	e := &panicError{}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for frame, _ := frames.Next(); frame.PC != 0; frame, _ = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			e.stack = append(e.stack, fmt.Sprintf("%s (%s:%d)", frame.Function, frame.File, frame.Line))
		}
	}
	origin := strings.Join(e.stack[:min(1, len(e.stack))], "")
	e.message = fmt.Sprintf("cannot convert %s: a panic (%T) in %s", object, cause, origin)
	return e
}

// logFailure leaves the error to the answer: a hook's may quote a value.
func logFailure(r *http.Request, object *jsontree.Node, id identity, to string, err error) {
	log := crlog.FromContext(r.Context(), "object", describe(object, id),
		"from", fmt.Sprintf("%.100s", id.version), "to", fmt.Sprintf("%.100s", to))
	if panicked, ok := errors.AsType[*panicError](err); ok {
		log = log.WithValues("panic", panicked.stack)
	}
	log.Error(nil, "a conversion failed; the API server's answer to its client says why")
}
