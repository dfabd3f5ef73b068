package crd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Ordering decides which of a kind's versions is the older. The first of these that applies counts:
//
//  1. the config's list of versions;
//  2. the list that is stamped into the CRD;
//  3. the order of an earlier plan;
//  4. Kubernetes' priority, if rules or the lock name a pair that are neighbours only by that;
//  5. the age that the names show.
type Ordering struct {
	Config *config.Config
	// Lock is called only for a kind whose order depends on it.
	Lock         func() (*lock.Lock, error)
	IgnoreStamps bool
	// Earlier has the versions of earlier plans, by Kind.group.
	Earlier map[string][]string
}

// Apply sorts each CRD's Versions.
func (o Ordering) Apply(crds []*CRD) (err error) {
	for _, c := range crds {
		c.Versions, err = o.Sorted(c.KindName(), c.Versions, c.Stamps)
		if err != nil {
			return c.Errorf("%w", err)
		}
	}
	return nil
}

// MayFollow reports whether a bump to a version makes that the newest, and leaves the others in their order.
func (o Ordering) MayFollow(c *CRD, next string) bool {
	newest, wanted := c.Versions[len(c.Versions)-1], append(slices.Clone(c.Versions), next)
	sorted, _ := o.Sorted(c.KindName(), wanted, c.Stamps, pair{newest, next}) // nil, if a list lacks the version
	return slices.Equal(sorted, wanted) && apiversion.MayPrecede(newest, next)
}

// Sorted returns versions from the oldest to the newest. planned are pairs that the lock will have.
func (o Ordering) Sorted(kind string, versions []string, stamps map[string]string, planned ...pair) ([]string, error) {
	if o.IgnoreStamps {
		stamps = nil
	}
	byAge := slices.SortedFunc(slices.Values(versions), apiversion.ByAge)
	if stated, at, err := o.stated(kind, stamps); err != nil {
		return nil, err
	} else if stated != nil {
		return inStatedOrder(kind, byAge, stated, at)
	}
	byPriority := slices.SortedFunc(slices.Values(versions), apiversion.ByPriority)
	if slices.Equal(byAge, byPriority) {
		return inKeptOrder(kind, o.Earlier[kind], byAge, nil)
	}
	pairs, err := o.pairs(kind, stamps)
	if err != nil {
		return nil, err
	}
	pairs = append(pairs, planned...)
	if slices.ContainsFunc(pairs, func(p pair) bool { return p.isIn(byPriority) && !p.isIn(byAge) }) {
		return inKeptOrder(kind, o.Earlier[kind], byPriority, pairs)
	}
	return inKeptOrder(kind, o.Earlier[kind], byAge, pairs)
}

func (o Ordering) stated(kind string, stamps map[string]string) (versions []string, where string, err error) {
	for _, entry := range o.Config.Kinds {
		if entry.Versions == nil || !entry.Kind.Matches(kind) {
			continue
		}
		if versions != nil && !slices.Equal(versions, entry.Versions) {
			return nil, "", fmt.Errorf("%s and %s list different versions for %s; keep one", where, entry.Kind.At, kind)
		}
		versions, where = entry.Versions, entry.Kind.At.String()
	}
	if stamp := stamps[config.VersionsKey]; versions == nil && stamp != "" {
		versions, where = strings.Fields(strings.ReplaceAll(stamp, ",", " ")), "the annotation "+config.VersionsKey
	}
	return versions, where, nil
}

// inStatedOrder puts the versions that were added since after the others, if their names agree.
func inStatedOrder(kind string, byAge, stated []string, where string) ([]string, error) {
	sorted := xslices.Unique(among(stated, byAge))
	for _, name := range byAge {
		if slices.Contains(sorted, name) {
			continue
		}
		if len(sorted) > 0 && apiversion.ByAge(name, sorted[len(sorted)-1]) < 0 {
			return nil, fmt.Errorf("%s lists the versions of %s without %s; add it in its place", where, kind, name)
		}
		sorted = append(sorted, name)
	}
	return sorted, nil
}

type pair struct{ from, to string }

func (p pair) isIn(versions []string) bool { return AreNeighbours(versions, p.from, p.to) }

// AreNeighbours reports whether one version comes right after another.
func AreNeighbours(versions []string, from, to string) bool {
	at := slices.Index(versions, from)
	return at >= 0 && at+1 < len(versions) && versions[at+1] == to
}

func (o Ordering) pairs(kind string, stamps map[string]string) (pairs []pair, _ error) {
	stamped, _ := config.ParseStamp(document.Position{}, stamps[config.StampKey]) // planning reports a mistake
	for _, entry := range slices.Concat(o.Config.Kinds, stamped.Kinds) {
		if entry.Kind.Matches(kind) {
			pairs = append(pairs, pair{entry.From, entry.To})
		}
	}
	locked, err := o.Lock()
	if err != nil {
		return nil, fmt.Errorf("the order of the versions of %s depends on the lock: %w", kind, err)
	}
	for _, entry := range locked.ByKind()[kind] {
		pairs = append(pairs, pair{entry.From, entry.To})
	}
	return pairs, nil
}
