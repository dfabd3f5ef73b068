// Package cloud is a cloud for tests: a store of JSON documents that logs every call.
package cloud

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Call is one request.
type Call struct {
	Method string
	// ID is that of the resource, such as zone-1.
	ID string
}

func (c Call) String() string { return c.Method + " " + c.ID }

// Server is an [http.Handler]. POST /KIND creates a resource and answers with its ID.
// GET, PUT and DELETE take /ID. The zero value is an empty cloud.
type Server struct {
	mutex     sync.Mutex
	documents map[string]json.RawMessage
	created   int
	calls     []Call
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	id := strings.TrimPrefix(r.URL.Path, "/")
	if r.Method == http.MethodPost {
		s.created++
		id = fmt.Sprint(id, "-", s.created)
	}
	s.calls = append(s.calls, Call{r.Method, id})
	document, exists := s.documents[id]
	switch {
	case r.Method == http.MethodPost:
		s.store(id, body)
		_ = json.NewEncoder(w).Encode(id)
	case !exists:
		http.NotFound(w, r)
	case r.Method == http.MethodPut:
		s.store(id, body)
	case r.Method == http.MethodDelete:
		delete(s.documents, id)
	default:
		_, _ = w.Write(document)
	}
}

func (s *Server) store(id string, document json.RawMessage) {
	if s.documents == nil {
		s.documents = map[string]json.RawMessage{}
	}
	s.documents[id] = bytes.TrimSpace(document)
}

// Set creates or changes a resource without a call, as someone at the cloud's console would.
func (s *Server) Set(id string, document json.RawMessage) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.store(id, document)
}

// Get returns a resource without a call, or nil.
func (s *Server) Get(id string) json.RawMessage {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.documents[id]
}

// Calls returns every call so far, in order.
func (s *Server) Calls() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.calls)
}

// Writes returns the calls that are not reads.
func (s *Server) Writes() []Call {
	return slices.DeleteFunc(s.Calls(), func(c Call) bool { return c.Method == http.MethodGet })
}
