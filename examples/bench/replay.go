package main

import (
	"bytes"
	"hash/maphash"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// replay is a webhook that does no work. It reads a review, and sends what another
// webhook once answered to the same objects, so that the bodies have the same size.
type replay struct {
	source http.Handler
	seed   maphash.Seed

	mutex sync.Mutex
	// answers are by the hash of what follows the review's uid.
	answers map[uint64][]byte
	buffer  bytes.Buffer
}

func newReplay(source http.Handler) *replay {
	return &replay{source: source, seed: maphash.MakeSeed(), answers: map[uint64][]byte{}}
}

// cutAtUID returns the uid of a review or an answer, and what follows, which has the objects.
func cutAtUID(body []byte) (uid, after []byte) {
	const key = `"uid":"`
	start := bytes.Index(body, []byte(key)) + len(key)
	end := start + bytes.IndexByte(body[start:], '"')
	return body[start:end], body[end:]
}

// record has the source answer, and keeps that.
func (p *replay) record(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the source refuses a part
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := httptest.NewRecorder()
	p.source.ServeHTTP(answer, r)
	_, objects := cutAtUID(body)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.answers[maphash.Bytes(p.seed, objects)] = answer.Body.Bytes()
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(answer.Body.Bytes()) // the LIST fails
}

func (p *replay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.buffer.Reset()
	_, _ = p.buffer.ReadFrom(r.Body) // a part has no answer
	uid, objects := cutAtUID(p.buffer.Bytes())
	answer := p.answers[maphash.Bytes(p.seed, objects)]
	if answer == nil {
		http.Error(w, "these objects were not recorded", http.StatusInternalServerError)
		return
	}
	recorded, _ := cutAtUID(answer)
	copy(recorded, uid) // the API server's all have the same length
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(answer) // the LIST fails
}

// exchange is a webhook that passes reviews on to another, and counts them.
type exchange struct {
	mutex   sync.Mutex
	handler http.Handler
	counted listing
}

// swap sets the handler, and returns what was counted for the one before.
func (e *exchange) swap(handler http.Handler) (counted listing) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	counted, e.counted, e.handler = e.counted, listing{}, handler
	return counted
}

func (e *exchange) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mutex.Lock()
	handler := e.handler
	e.mutex.Unlock()
	start := time.Now()
	handler.ServeHTTP(w, r)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.counted.inWebhook += time.Since(start)
	e.counted.reviews++
}
