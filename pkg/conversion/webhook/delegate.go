package webhook

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// delegate hands a review to controller-runtime's handler. That encodes Go
// types, and upjet's write null for some unset fields, which server-side apply
// then refuses. So an object that came without nulls goes back without them.
// Go types also hide the API server's own nulls, so the converter sees them first.
func (h *handler) delegate(w http.ResponseWriter, r *http.Request, body string) {
	request, _ := jsontree.Parse(body) // it was parsed once already
	_, version, _ := strings.Cut(request.Get("request").Get("desiredAPIVersion").Text(), "/")
	sources, after := request.Get("request").Get("objects"), map[int]func(*jsontree.Node){}
	for i, source := range sources.Items() {
		if finish := step.AroundGoTypes(h.converter, source, version); finish != nil {
			after[i] = finish
		}
	}
	if len(after) > 0 {
		body = string(request.Append(nil))
	}
	r.Body = io.NopCloser(strings.NewReader(body))
	held := &heldAnswer{ResponseWriter: w}
	h.others.ServeHTTP(held, r)
	text := held.body.Bytes()
	if answer, err := jsontree.Parse(held.body.String()); err == nil {
		for i, object := range answer.Get("response").Get("convertedObjects").Items() {
			hadNulls := removeNulls(sources.Item(i))
			if !hadNulls {
				removeNulls(object)
			}
			if finish := after[i]; finish != nil {
				finish(object)
			}
		}
		text = answer.Append(nil)
	}
	w.WriteHeader(cmp.Or(held.status, http.StatusOK))
	_, _ = w.Write(text) // the caller has gone
}

// removeNulls reports whether any member was null. Metadata is the API server's own.
func removeNulls(object *jsontree.Node) (found bool) {
	for name, value := range object.Members() {
		found = name != "metadata" && removeNullsIn(value) || found
	}
	return found
}

func removeNullsIn(value *jsontree.Node) (found bool) {
	if !strings.Contains(value.String(), "null") {
		return false
	}
	for _, item := range value.Items() {
		found = removeNullsIn(item) || found
	}
	for name, member := range value.Members() {
		if member.Kind() == jsontree.Null {
			value.Set(name, nil)
		}
		found = member.Kind() == jsontree.Null || removeNullsIn(member) || found
	}
	return found
}

type heldAnswer struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (a *heldAnswer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }

func (a *heldAnswer) Write(text []byte) (int, error) { return a.body.Write(text) }
