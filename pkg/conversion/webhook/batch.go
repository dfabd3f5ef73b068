package webhook

import (
	"runtime"
	"sync"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// A batch ends at this many bytes or objects.
	batchSize, batchLength = 64 << 10, 256
	// batchesAhead are under way for one review. More would gain little, since one core reads and scans it.
	batchesAhead = 4
	// batchesAtOnce is for all reviews together.
	batchesAtOnce = 16
)

// batch is a run of a review's objects, which another goroutine converts before the answer needs them.
//
// That goroutine has no hooks and never waits. It stops at the first object that needs either, or that
// fails, and leaves the rest to the review's own. So hooks and failures come one at a time and in order.
type batch struct {
	objects []jsontree.Node
	// results are for the first objects, and their texts are in out.
	results []early
	out     []byte
	started bool
	running sync.WaitGroup
}

// early is an object that a batch has converted. The zero value stands for one that is yet to be converted.
type early struct {
	id   identity
	text []byte
}

var idleBatches = sync.Pool{New: func() any { return new(batch) }}

// queue has a review's batches. Each starts when the next begins, or the answer reaches it.
type queue struct {
	handler *handler
	request review
	batches []*batch
	size    int // of the last batch
	// parallel ends once a batch falls short: the kind has a hook, or the server has no core to spare.
	parallel bool
}

// objects yields the review's objects in order, each with what a batch has made of it.
// Both are valid until the next.
func (q *queue) objects(yield func(*jsontree.Node, early) bool) {
	defer q.discard()
	q.parallel = len(q.request.objects.String()) > 2*batchSize && runtime.GOMAXPROCS(0) > 1
	for _, object := range q.request.objects.Scan() {
		if q.parallel {
			q.add(object)
			if len(q.batches) > batchesAhead && !q.yieldFirst(yield) {
				return
			}
		} else if !q.yieldAll(yield) || !yield(object, early{}) {
			return
		}
	}
	q.yieldAll(yield)
}

func (q *queue) add(object *jsontree.Node) {
	if len(q.batches) == 0 || q.size >= batchSize || len(q.last().objects) == batchLength {
		q.startLast()
		q.batches, q.size = append(q.batches, idleBatches.Get().(*batch)), 0
	}
	q.last().objects = append(q.last().objects, *object)
	q.size += len(object.String())
}

func (q *queue) last() *batch { return q.batches[len(q.batches)-1] }

func (q *queue) startLast() {
	if len(q.batches) > 0 && q.parallel && q.handler.turns.batches.TryAcquire(1) {
		b, h, request := q.last(), q.handler, q.request
		b.started = true
		b.running.Go(func() { b.convert(h, request) })
	}
}

func (q *queue) yieldAll(yield func(*jsontree.Node, early) bool) bool {
	q.startLast()
	for len(q.batches) > 0 {
		if !q.yieldFirst(yield) {
			return false
		}
	}
	return true
}

func (q *queue) yieldFirst(yield func(*jsontree.Node, early) bool) bool {
	b := q.batches[0]
	b.running.Wait()
	for i := range b.objects {
		var made early
		if i < len(b.results) {
			made = b.results[i]
		} else {
			q.parallel = false
		}
		if !yield(&b.objects[i], made) {
			return false
		}
	}
	q.dropFirst()
	return true
}

// discard waits for the batches, which read the review's parser.
func (q *queue) discard() {
	for len(q.batches) > 0 {
		q.dropFirst()
	}
}

func (q *queue) dropFirst() {
	b := q.batches[0]
	q.batches = q.batches[1:]
	b.running.Wait()
	if b.started {
		q.handler.turns.batches.Release(1)
	}
	if cap(b.out) <= keptBuffer {
		clear(b.objects) // or the pool would keep the whole request in memory
		clear(b.results)
		b.objects, b.results, b.out, b.started = b.objects[:0], b.results[:0], b.out[:0], false
		idleBatches.Put(b)
	}
}

func (b *batch) convert(h *handler, request review) {
	defer func() { _ = recover() }() // net/http guards only the review's own goroutine, which will meet it again
	for i := range b.objects {
		object, start := &b.objects[i], len(b.out)
		id, annotation := identify(object)
		if start > 2*batchSize || h.turns.laneOf(object, &annotation) != h.turns.small || !h.turns.small.TryAcquire(1) {
			return
		}
		out, err := request.convert(h.withoutHooks, b.out, object, id)
		h.turns.small.Release(1)
		if err != nil {
			return
		}
		b.out, b.results = out, append(b.results, early{id, out[start:]})
	}
}
