package crd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/support/xslices"
)

// inKeptOrder leaves the versions of an earlier plan in their order, since stored objects have records
// for its pairs. New versions go where the pairs that rules or the lock name stay neighbours.
func inKeptOrder(kind string, earlier, inferred []string, named []pair) ([]string, error) {
	kept := among(earlier, inferred)
	if len(kept) == len(inferred) {
		return kept, nil
	}
	if len(kept) < 2 {
		return inferred, nil
	}
	byPriority := slices.SortedFunc(slices.Values(inferred), apiversion.ByPriority)
	for _, order := range [][]string{extended(kept, inferred), byPriority, inferred} {
		isSplit := func(p pair) bool { return p.isIn(inferred) && !p.isIn(order) }
		if slices.Equal(among(order, kept), kept) && !slices.ContainsFunc(named, isSplit) {
			return order, nil
		}
	}
	return nil, fmt.Errorf("the generated plan of %s has the order %s, but its rules or the lock call for %s; "+
		"choose one with versions: in the config", kind, strings.Join(kept, ", "), strings.Join(inferred, ", "))
}

// extended adds each missing version: last if its name allows, or else before the first that is younger.
func extended(kept, all []string) []string {
	order := slices.Clone(kept)
	for _, name := range slices.SortedFunc(slices.Values(all), apiversion.ByAge) {
		isYounger := func(other string) bool { return apiversion.ByAge(name, other) < 0 }
		switch {
		case slices.Contains(order, name):
		case isYounger(order[len(order)-1]):
			order = slices.Insert(order, slices.IndexFunc(order, isYounger), name)
		default:
			order = append(order, name)
		}
	}
	return order
}

func among(versions, others []string) []string {
	return xslices.Filter(versions, func(name string) bool { return slices.Contains(others, name) })
}

// WarningIfBetween returns a warning if a version that an earlier release lacks has
// come between two that it has, or else "".
func WarningIfBetween(name string, order, earlier []string) string {
	at := slices.Index(order, name)
	before, after := among(order[:at], earlier), among(order[at+1:], earlier)
	if slices.Contains(earlier, name) || len(before) == 0 || len(after) == 0 {
		return ""
	}
	return fmt.Sprintf("%s comes between %s and %s, so objects that were stored before may lose values that one of "+
		"those saved for the other; to keep them neighbours, put it first or last with versions: in the config",
		name, before[len(before)-1], after[0])
}
