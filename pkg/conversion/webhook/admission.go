package webhook

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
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
	return &admission{
		limit: limit, smallLimit: limit / 256, large: semaphore.NewWeighted(limit),
		small: semaphore.NewWeighted(limit / 8), unsized: semaphore.NewWeighted(limit / 8),
	}
}

type refusal struct {
	status int
	reason string
}

func (a *admission) tooLarge() *refusal {
	reason := fmt.Sprintf("the review is larger than %d MiB; list in pages", a.limit>>20)
	return &refusal{http.StatusRequestEntityTooLarge, reason}
}

// read returns a request's body once there is room for it. The caller must
// call release in any case.
func (a *admission) read(w http.ResponseWriter, r *http.Request) (body string, release func(), refused *refusal) {
	if r.ContentLength > a.limit {
		return "", func() {}, a.tooLarge()
	}
	// A slow client must not keep its room. Not every ResponseWriter has deadlines.
	deadline, controller := time.Now().Add(requestTime), http.NewResponseController(w)
	_ = controller.SetReadDeadline(deadline)
	_ = controller.SetWriteDeadline(deadline.Add(requestTime))
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()

	var text strings.Builder
	if r.ContentLength >= 0 {
		release, refused = a.readInLane(ctx, &text, r.Body, r.ContentLength, true)
		return text.String(), release, refused
	}
	// Without a length, it counts as small until it proves otherwise.
	release, refused = a.readInLane(ctx, &text, r.Body, a.smallLimit, false)
	if refused != nil || int64(text.Len()) <= a.smallLimit {
		return text.String(), release, refused
	}
	defer release()
	releaseLarge, refused := a.readInLane(ctx, &text, r.Body, a.limit, false)
	if refused == nil && int64(text.Len()) > a.limit {
		refused = a.tooLarge()
	}
	return text.String(), releaseLarge, refused
}

const copySize = 32 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copySize]byte) }}

// readInLane reads until the text has one byte more than size, or the body ends.
func (a *admission) readInLane(
	ctx context.Context, text *strings.Builder, body io.Reader, size int64, exact bool,
) (release func(), refused *refusal) {
	lane := a.large
	if size <= a.smallLimit && exact {
		lane = a.small
	} else if size <= a.smallLimit {
		lane = a.unsized
	}
	if err := lane.Acquire(ctx, size); err != nil {
		return func() {}, &refusal{http.StatusServiceUnavailable, "too many large reviews are under way; try again"}
	}
	if exact {
		text.Grow(int(size))
	}
	buffer := copyBuffers.Get().(*[copySize]byte)
	defer copyBuffers.Put(buffer)
	rest := io.LimitReader(body, size+1-int64(text.Len()))
	if _, err := io.CopyBuffer(text, rest, buffer[:]); err != nil {
		refused = &refusal{http.StatusBadRequest, "cannot read the request: " + err.Error()}
	}
	return func() { lane.Release(size) }, refused
}
