package webhook

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// smallObject is the most bytes that an object may have and share its turn with others.
	smallObject = 128 << 10
	smallAtOnce = 8
	// hugeObject is more than the API server accepts, so as a rule only an annotation can give it.
	hugeObject = 4 << 20
)

// turns bounds the conversions under way, since an object can take a hundred times its size. They
// need only the processor, so more at once would be no faster. A turn is for one object, and turns
// go in the order of asking, so a long review does not hold up the others.
type turns struct {
	small, large *semaphore.Weighted
	// unsent is for the bytes of large results. A slow client keeps those, and not a turn.
	unsent *semaphore.Weighted
	// batches is for those that have started and are not yet sent. Nothing waits for it.
	batches *semaphore.Weighted
}

const unsentLimit = 4 * objectLimit

func newTurns() *turns {
	return &turns{
		small: semaphore.NewWeighted(smallAtOnce), large: semaphore.NewWeighted(1),
		unsent: semaphore.NewWeighted(unsentLimit), batches: semaphore.NewWeighted(batchesAtOnce),
	}
}

// acquire makes a timer only if it has to wait.
func acquire(ctx context.Context, room *semaphore.Weighted, size int64) error {
	if ctx.Err() == nil && room.TryAcquire(size) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	return room.Acquire(ctx, size)
}

// take converts an object in its turn. A large result also gets room, which send gives back.
func (t *turns) take(
	ctx context.Context, object, annotation *jsontree.Node, convert func() ([]byte, error),
) (result []byte, unsent int64, err error) {
	lane := t.laneOf(object, annotation)
	if err := acquire(ctx, lane, 1); err != nil {
		return nil, 0, busy(object)
	}
	defer lane.Release(1)
	result, err = convert()
	if err != nil || lane == t.small || len(result) <= 2*smallObject {
		return result, 0, err
	}
	if len(result) > hugeObject {
		runtime.GC() // or its garbage would let the heap grow to three times what the next one needs
	}
	unsent = min(int64(len(result)), unsentLimit)
	if err := acquire(ctx, t.unsent, unsent); err != nil {
		return nil, 0, busy(object)
	}
	return result, unsent, nil
}

func (t *turns) send(w io.Writer, result []byte, unsent int64) error {
	defer t.unsent.Release(unsent)
	_, err := w.Write(result)
	return err
}

func busy(object *jsontree.Node) error {
	id, _ := identify(object)
	return fmt.Errorf("%s has waited %v behind other objects; try again", describe(object, id), requestTime)
}

// laneOf goes by what an object becomes. Only expanding an annotation would tell its size.
func (t *turns) laneOf(object, annotation *jsontree.Node) *semaphore.Weighted {
	text := annotation.String()
	mayBeCompressed := strings.Contains(text, "gzip") || strings.Contains(text, `\u`)
	if len(object.String()) > smallObject || mayBeCompressed && record.IsCompressed(annotation.Text()) {
		return t.large
	}
	return t.small
}
