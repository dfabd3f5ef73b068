package webhook

import (
	"sync"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// batchSize is the least text that a batch is given, unless the review ends first.
	batchSize = 64 << 10
	// batchResults is the size at which a batch stops, if its objects grow that much.
	batchResults = 4 * batchSize
)

// batch is a run of a review's objects, which another goroutine scans and converts before the answer needs them.
//
// That goroutine has no hooks and never waits. It stops at the first object that needs either, or that
// fails, and leaves the rest to the review's own. So hooks and failures come one at a time and in order.
type batch struct {
	// start is where its first object is thought to be, and end is after the last that it has converted.
	start, end int
	// results have their texts in out.
	results []early
	out     []byte
	// isWhole says that it has left nothing to the review's own goroutine.
	isWhole bool
	parser  jsontree.Parser
	running sync.WaitGroup
}

// early is an object that a batch has converted. The zero value stands for one that is yet to be converted.
type early struct {
	id   identity
	text []byte
}

var idleBatches = sync.Pool{New: func() any { return new(batch) }}

func startBatch(h *handler, to target, objects jsontree.Stream) *batch {
	b := idleBatches.Get().(*batch)
	b.start, b.results, b.out, b.isWhole = objects.Offset(), b.results[:0], b.out[:0], false
	b.running.Go(func() { b.convert(h, to, objects) })
	return b
}

func (b *batch) convert(h *handler, to target, objects jsontree.Stream) {
	defer func() { _ = recover() }() // net/http guards only the review's own goroutine, which will meet it again
	for more := true; more && objects.Rest() != ""; _, more = objects.Next() {
		object, start := objects.Read(&b.parser), len(b.out)
		id, annotation := identify(object)
		if object == nil || start > batchResults || h.turns.laneOf(object, &annotation) != h.turns.small ||
			!h.turns.small.TryAcquire(1) {
			return
		}
		out, err := to.convert(h.withoutHooks, b.out, object, id)
		h.turns.small.Release(1)
		if err != nil {
			return
		}
		b.out, b.results, b.end = out, append(b.results, early{id, out[start:]}), objects.Offset()
	}
	b.isWhole = true
}

// recycle is for a batch that has stopped.
func (b *batch) recycle() {
	if cap(b.out) <= keptBuffer {
		b.parser.Release() // or the pool would keep the whole request in memory
		clear(b.results)
		idleBatches.Put(b)
	}
}
