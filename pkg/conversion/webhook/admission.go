package webhook

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// bodyLimit is a LIST of 50,000 objects of 5 KB. It is also how many bytes of
	// large requests are in memory at once.
	bodyLimit = 256 << 20
	// requestTime is how long the API server waits for a conversion.
	requestTime = 30 * time.Second
)

// admission bounds the bodies that are in memory. Small ones have a lane of
// their own, so that a large LIST does not hold up single objects.
type admission struct {
	limit, smallLimit int64
	// unsized is for the start of a body that does not state its length.
	small, large, unsized *semaphore.Weighted
}

func newAdmission(limit int64) *admission {
	return &admission{limit: limit, smallLimit: limit / 256, small: semaphore.NewWeighted(limit / 8), large: semaphore.NewWeighted(limit), unsized: semaphore.NewWeighted(limit / 8)}
}

type refusal struct {
	status int
	reason string
}

func (a *admission) tooLarge() *refusal {
	return &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the review is larger than %d MiB; list in pages", a.limit>>20)}
}

// read returns a request's body once there is room for it. The caller must
// call release in any case.
func (a *admission) read(w http.ResponseWriter, r *http.Request) (body string, release func(), refused *refusal) {
	if r.ContentLength > a.limit {
		return "", func() {}, a.tooLarge()
	}
	// A slow client must not keep its room. Not every ResponseWriter has deadlines.
	deadline := time.Now().Add(requestTime)
	_, _ = http.NewResponseController(w).SetReadDeadline(deadline), http.NewResponseController(w).SetWriteDeadline(deadline.Add(requestTime))
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()

	var text strings.Builder
	if r.ContentLength >= 0 {
		release, refused = a.readInLane(ctx, &text, r.Body, r.ContentLength, true)
		return text.String(), release, refused
	}
	// Without a length, it counts as small until it proves otherwise.
	if release, refused = a.readInLane(ctx, &text, r.Body, a.smallLimit, false); refused != nil || int64(text.Len()) <= a.smallLimit {
		return text.String(), release, refused
	}
	defer release()
	releaseLarge, refused := a.readInLane(ctx, &text, r.Body, a.limit, false)
	if refused == nil && int64(text.Len()) > a.limit {
		refused = a.tooLarge()
	}
	return text.String(), releaseLarge, refused
}

// readInLane reads until the text has one byte more than size, or the body ends.
func (a *admission) readInLane(ctx context.Context, text *strings.Builder, body io.Reader, size int64, exact bool) (release func(), refused *refusal) {
	lane := a.large
	if size <= a.smallLimit && exact {
		lane = a.small
	} else if size <= a.smallLimit {
		lane = a.unsized
	}
	if lane.Acquire(ctx, size) != nil {
		return func() {}, &refusal{http.StatusServiceUnavailable, "too many large reviews are under way; try again"}
	}
	if exact {
		text.Grow(int(size))
	}
	const copySize = 32 << 10
	if _, err := io.CopyBuffer(text, io.LimitReader(body, size+1-int64(text.Len())), make([]byte, min(size+1, copySize))); err != nil {
		refused = &refusal{http.StatusBadRequest, "cannot read the request: " + err.Error()}
	}
	return func() { lane.Release(size) }, refused
}
