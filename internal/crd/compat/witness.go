package compat

import (
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/constraint"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const (
	// A search makes so many random edits to its first object, so many times over.
	editsInRound, rounds = 60, 20
	// mostBytes is the size up to which a witness is worth reading.
	mostBytes = 1 << 17
	// A search, and then the shrinking, each stop once they have had so much validated.
	mostBytesTried = 1 << 19
)

// hunt is the search for one witness.
type hunt struct {
	*judge
	experiment
	// alone has only the experiment's keywords, if it has any.
	alone *validator.Validator
	// reads are what the experiment's rule looks at.
	reads  celrule.Reads
	random *rand.Rand
	bytes  int
}

// attempt is a request with what the two releases make of it.
type attempt struct {
	request
	refusals field.ErrorList
	shown    *Witness
}

func (a attempt) isWitness() bool { return a.refusals == nil && a.shown != nil }

// distance is 0 for a witness.
func (a attempt) distance() int {
	if a.shown == nil {
		return len(a.refusals) + 1
	}
	return len(a.refusals)
}

// witness edits a guess until it is one, and then makes it small. It is the same in every run.
func (j *judge) witness(e experiment, guess constraint.Guess) *Witness {
	if old, next := j.validators(); old == nil || next == nil {
		return nil
	}
	h := &hunt{judge: j, experiment: e, random: rand.New(rand.NewPCG(1, 1))}
	if e.keywords != nil {
		var err error
		if h.alone, err = validator.New(e.isolate(j.nextSchema, e.at)); err != nil {
			return nil
		}
		for _, rule := range e.keywords.XValidations {
			h.reads.Add(rule.Rule, e.at)
		}
	}
	if e.onlyRejection {
		h.reads.Paths = []fieldpath.Path{e.at[:len(e.at)-1]}
		for length := range e.at {
			for _, rule := range j.next.Kept(e.at[:length]).Props.XValidations {
				h.reads.Add(rule.Rule, e.at[:length])
			}
		}
	}
	found, ok := h.search(guess)
	if !ok {
		return nil
	}
	found = h.shrink(found)
	w := found.shown
	w.Object = asJSON(found.object)
	if found.stored != nil {
		w.Object, w.Update = asJSON(found.stored), w.Object
	}
	_, next := j.validators()
	if errs := found.sendTo(next).Errors; errs != nil && w.Result != "rejected" {
		w.Result, w.Message = "rejected", w.Message+"; "+message(errs)
	} else if e.keywords != nil {
		j.ratchet(e, h.alone, found.request, w)
	}
	return w
}

func (h *hunt) try(r request) attempt {
	a := attempt{request: r, refusals: h.refusals(r)}
	h.bytes += len(asJSON(r.object))
	if h.keywords != nil {
		a.shown = h.rejection(h.experiment, h.alone, r)
		return a
	}
	if !h.onlyRejection {
		a.shown = h.difference(h.at, r.object)
	}
	if a.shown == nil {
		a.shown = h.rejectionOfValue(h.at, r)
	}
	return a
}

func (h *hunt) search(guess constraint.Guess) (attempt, bool) {
	object, _ := guess.Value.(map[string]any)
	if len(asJSON(object)) > mostBytes {
		return attempt{}, false
	}
	if object == nil {
		object = map[string]any{"apiVersion": h.apiVersion, "kind": h.kind, "metadata": map[string]any{"name": "a"}}
	}
	starts := []attempt{h.try(request{object: object})}
	if h.reads.OldSelf {
		starts = append(starts, h.try(request{runtime.DeepCopyJSON(object), object}))
	}
	if stored, ok := guess.Stored.(map[string]any); ok && h.reads.OldSelf {
		starts = append(starts, h.try(request{stored, object}))
	}
	slices.Reverse(starts)
	for round := range rounds {
		if h.onlyRejection && round > len(starts) { // it is asked of every field that becomes nullable
			break
		}
		current := starts[round%len(starts)]
		for range editsInRound {
			if current.isWitness() {
				return current, true
			}
			if h.bytes > mostBytesTried {
				return attempt{}, false
			}
			edited := current.clone()
			h.mutate(edited, current.refusals)
			h.apply(edited.object)
			if len(asJSON(edited.object)) > mostBytes {
				continue
			}
			// Some ways lead through an object that is worse.
			if next := h.try(edited); next.distance() <= current.distance() || h.random.IntN(10) == 0 {
				current = next
			}
		}
	}
	return attempt{}, false
}

// shrink takes out what a witness does not need, from both sides of an update at once where it can.
func (h *hunt) shrink(found attempt) attempt {
	h.bytes = 0
	for shrunk := true; shrunk; {
		shrunk = false
		for _, each := range slices.Concat(allSpots(found.object), allSpots(found.stored)) {
			if h.bytes > mostBytesTried || h.isNeeded(each.path) {
				continue
			}
			smaller, removed := found.clone(), false
			for _, s := range slices.Concat(spotsAt(smaller.object, each.path), spotsAt(smaller.stored, each.path)) {
				_, isSet := s.get()
				removed = removed || isSet
				s.remove()
			}
			if next := h.try(smaller); removed && next.isWitness() {
				found, shrunk = next, true
			}
		}
	}
	return found
}

// isNeeded is true for a required field. A list, too, is long only where the witness needs that.
func (h *hunt) isNeeded(path fieldpath.Path) bool {
	block, field := h.old.Kept(path[:len(path)-1]), h.old.Kept(path)
	return slices.ContainsFunc(path, func(segment fieldpath.Segment) bool { return segment.Index > 3 }) ||
		field != nil && field.Props.Default == nil && slices.Contains(block.Props.Required, path[len(path)-1].Name)
}
