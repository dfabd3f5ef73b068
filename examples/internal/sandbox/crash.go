package sandbox

import (
	"errors"
	"net/http"
	"path"
	"strings"
	"sync"
)

var errCrashed = errors.New("the provider has crashed")

// CrashAfter lets the provider take so many more steps for the object of that
// name, and then nothing until it is restarted. A step is a write to the object's
// spec or metadata, or a create or a delete in the cloud.
func (s *Sandbox) CrashAfter(name string, steps int) {
	s.fuses.mutex.Lock()
	defer s.fuses.mutex.Unlock()
	if s.fuses.left == nil {
		s.fuses.left = map[string]int{}
	}
	s.fuses.left[name] = steps
}

// Crashed reports whether those steps are used up.
func (s *Sandbox) Crashed(name string) bool { return s.fuses.blown(name) }

// fuses count the steps that are left for each object.
type fuses struct {
	mutex sync.Mutex
	left  map[string]int
}

func (f *fuses) blown(name string) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	left, limited := f.left[name]
	return limited && left == 0
}

func (f *fuses) step(name string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if left, limited := f.left[name]; limited && left == 0 {
		return errCrashed
	} else if limited {
		f.left[name]--
	}
	return nil
}

func (f *fuses) reset() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	clear(f.left)
}

func (f *fuses) guard(next http.RoundTripper) http.RoundTripper { return guardedTransport{f, next} }

type guardedTransport struct {
	fuses *fuses
	next  http.RoundTripper
}

func (g guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	object, isStatus := strings.CutSuffix(request.URL.Path, "/status")
	name, writes := path.Base(object), request.Method != http.MethodGet
	if writes && g.fuses.blown(name) {
		return nil, errCrashed
	}
	response, err := g.next.RoundTrip(request)
	if writes && !isStatus && err == nil && response.StatusCode == http.StatusOK {
		_ = g.fuses.step(name) // this one has happened
	}
	return response, err
}
