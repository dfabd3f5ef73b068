package restate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/tree/shrink"
)

// failedInFunction tells a failure that may mean anything from upjet's own refusals, such as that of a second item.
func (t *trial) failedInFunction() bool { return t.failed != nil && t.failed.converter.isOwn() }

// rank puts a fresh object before a stored one, a failure before a wrong value, and the way up first.
func (t *trial) rank() (rank int) {
	for _, is := range []bool{len(t.route) > 2, t.failed == nil, t.from() > t.to()} {
		if rank *= 2; is {
			rank++
		}
	}
	return rank
}

// witness shrinks a trial's object, and finds the converter to look at.
func (k *kind) witness(closest attempt, t *trial) *verdict.Kept {
	problem := func(t *trial) string {
		switch {
		case t == nil:
			return ""
		case t.failedInFunction():
			return "it fails: " + t.failed.Error()
		}
		return cmp.Or(k.differences(closest.engine, t)...)
	}
	origin := runtime.DeepCopyJSON(t.origin)
	shrink.Object(origin, func() bool {
		metadata, _ := origin["metadata"].(object)
		if metadata["name"] == nil || k.isNamespaced() && metadata["namespace"] == nil {
			return false
		}
		smaller := k.try(origin, t.route)
		return smaller != nil && (smaller.failed == nil) == (t.failed == nil) && problem(smaller) != ""
	})
	k.isTracing, k.suspects = true, nil
	smallest := k.try(origin, t.route)
	k.isTracing = false
	if problem(smallest) != "" { // unless the function gives other results each time
		t = smallest
	}
	cause, given := k.suspect(), t.origin
	if t.failed != nil {
		cause = t.failed.converter
	}
	if len(t.route) > 2 {
		given = t.source // with upjet's annotation
	}
	kept := keep(cause, fmt.Sprintf("%s, %s, given %s", k.describe(t.route), problem(t), encode(given)))
	if rules := slices.Concat(closest.rules...); len(rules) > 0 && t.failed == nil {
		kept.Problem += fmt.Sprintf(" and the closest rules that were found, %s", encode(rules))
	}
	kept.Differs = t.failed == nil
	return kept
}

func (k *kind) untested(g gap) *verdict.Kept {
	path := strings.ReplaceAll(g.path.String(), "[0]", "[*]")
	if g.attempt == nil || g.attempt.failed == nil {
		return keep(nil, k.describe(g.route)+", no valid random object had "+path)
	}
	return keep(g.attempt.failed.converter,
		fmt.Sprintf("%s, upjet converted no object that had %s: %v", k.describe(g.route), path, g.attempt.failed))
}

func (k *kind) describe(r route) string {
	return "from " + k.versions[r.from()].Version + " to " + k.versions[r.to()].Version
}
