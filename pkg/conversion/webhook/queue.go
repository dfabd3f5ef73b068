package webhook

import (
	"runtime"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// batchesAhead are under way for one review.
	batchesAhead = 4
	// batchesAtOnce is for all reviews together.
	batchesAtOnce = 16
)

// queue divides a long review into batches without scanning it, which would be a third of the work. It guesses that
// an object starts wherever the text is like the first object's start. A batch counts only if the objects before
// it end just there, so a wrong guess costs time and nothing else.
type queue struct {
	handler *handler
	request *review
	parser  *jsontree.Parser
	first   *jsontree.Node

	batches []*batch
	// opening is the first object's text up to the end of its kind.
	opening string
	// next is the offset of the next batch. It is 0 if there is to be none: the
	// review ends, the kind has a hook, or the server has no core to spare.
	next int
}

// objects yields the review's objects in order: each as it came, or else as a batch has converted it.
// Both are valid until the next.
func (q *queue) objects(yield func(*jsontree.Node, early) bool) {
	if q.first == nil || !yield(q.first, early{}) {
		return
	}
	defer q.discard()
	stream := &q.request.stream
	isLong := len(stream.Rest()) > 2*batchSize && runtime.GOMAXPROCS(0) > 1
	for q.request.more() {
		if isLong {
			q.opening, q.next, isLong = openingOf(q.first), stream.Offset(), false
		}
		if b := q.batchAt(stream.Offset()); b != nil {
			stream.SkipTo(b.end)
			for _, made := range b.results {
				if !yield(nil, made) {
					return
				}
			}
		} else if object := stream.Read(q.parser); object == nil || !yield(object, early{}) {
			return
		}
	}
}

func openingOf(object *jsontree.Node) string {
	text, kind := object.String(), object.Find("kind").String()
	return text[:strings.Index(text, kind)+len(kind)]
}

// batchAt returns the batch that has converted the object at an offset and some more, or nil.
func (q *queue) batchAt(offset int) *batch {
	for len(q.batches) > 0 && q.batches[0].start < offset {
		q.dropFirst()
	}
	for q.next >= offset && len(q.batches) < batchesAhead {
		q.startNext()
	}
	if len(q.batches) == 0 || q.batches[0].start > offset {
		return nil
	}
	b := q.batches[0]
	if b.running.Wait(); !b.isWhole {
		q.next = 0
	}
	if len(b.results) == 0 {
		return nil
	}
	return b
}

func (q *queue) startNext() {
	stream, start := &q.request.stream, q.next
	text := stream.Rest()[start-stream.Offset():]
	text, q.next = text[:min(len(text), batchSize+smallObject)], 0
	if at := strings.Index(text[min(len(text), batchSize):], q.opening); at >= 0 && len(text) > batchSize {
		text, q.next = text[:batchSize+at], start+batchSize+at
	}
	if !q.handler.turns.batches.TryAcquire(1) {
		q.next = 0
		return
	}
	q.batches = append(q.batches, startBatch(q.handler, q.request.target, stream.Part(start, start+len(text))))
}

// discard waits for the batches, which hold turns.
func (q *queue) discard() {
	for len(q.batches) > 0 {
		q.dropFirst()
	}
}

func (q *queue) dropFirst() {
	b := q.batches[0]
	q.batches = q.batches[1:]
	b.running.Wait()
	q.handler.turns.batches.Release(1)
	b.recycle()
}
