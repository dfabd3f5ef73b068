package migration

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
)

// asBefore ends the name of a version as an earlier release had it, where a later one gives it other
// types. Findings show that name. No manifest can have it, since it is no name for Kubernetes.
const asBefore = " of the earlier release"

// chain plans a kind, and puts before its oldest version those that its earlier releases, the newest first, lead from.
func chain(target *catalogEntry, earlier []*catalogEntry) (*Kind, error) {
	for _, e := range earlier {
		if follows(e.Versions, target.Versions) {
			return nil, errOrder(e, target)
		}
	}
	kind, err := target.plan()
	for err == nil {
		at := slices.IndexFunc(earlier, func(e *catalogEntry) bool { return leadsTo(e.Versions, kind.crd.Versions) })
		if at < 0 {
			break
		}
		var before *Kind
		if before, err = earlier[at].plan(); err == nil {
			kind, err = kind.after(before)
		}
	}
	return kind, err
}

// checkOrder refuses a release that its kinds only show to be newer than one that comes later. So
// the kinds whose versions are alike in both do not migrate to the older release either.
func checkOrder(earlier []*catalogEntry, later ...[]*catalogEntry) error {
	for _, release := range later {
		byName := xslices.GroupBy(release, (*catalogEntry).KindName)
		var wrong error
		isRight := false
		for _, e := range earlier {
			for _, next := range byName[e.KindName()] {
				isRight = isRight || follows(next.Versions, e.Versions)
				if wrong == nil && follows(e.Versions, next.Versions) {
					wrong = errOrder(e, next)
				}
			}
		}
		if wrong != nil && !isRight {
			return wrong
		}
	}
	return nil
}

func errOrder(e, next *catalogEntry) error {
	return e.Errorf("%s has %s here, and %s at %s, which --crds names later; name the oldest release first",
		e.KindName(), strings.Join(e.Versions, ", "), strings.Join(next.Versions, ", "), next.Position)
}

// planEarlier is planKind for an earlier release. The config may be a later release's, and so lack
// the hops of versions that are gone: those keep their stamped rules.
func planEarlier(c *crd.CRD, settings *config.Config, ignoreStamps bool) (*Kind, error) {
	stamp := c.Stamps[config.StampKey]
	if stamp == "" || ignoreStamps || !hasRules(settings, c) {
		return planKind(c, settings, ignoreStamps)
	}
	stamped, err := config.ParseStamp(c.Position, stamp)
	if err != nil {
		return nil, err
	}
	stamped.Kinds = slices.DeleteFunc(stamped.Kinds, func(e config.Entry) bool {
		return slices.ContainsFunc(settings.Kinds, func(own config.Entry) bool {
			return own.From == e.From && appliesTo(own, c)
		})
	})
	both := *settings
	both.Kinds = slices.Concat(stamped.Kinds, settings.Kinds)
	kind, err := planKind(c, &both, ignoreStamps)
	if err != nil {
		return kind, err
	}
	return kind, checkRules(stamped, []*Kind{kind})
}

// follows reports whether a release looks like the later of two: it has a newer version, or lost the oldest.
func follows(versions, other []string) bool {
	newest, otherNewest := versions[len(versions)-1], other[len(other)-1]
	if slices.Contains(other, newest) {
		return newest == otherNewest && slices.Index(other, versions[0]) > 0
	}
	return slices.Contains(versions, otherNewest) || apiversion.ByAge(otherNewest, newest) < 0
}

func leadsTo(earlier, later []string) bool {
	at := slices.Index(earlier, later[0])
	return at > 0 && !slices.ContainsFunc(earlier[:at], func(name string) bool { return slices.Contains(later, name) })
}

// after returns the kind with the versions and the hops that an earlier release has before its oldest.
//
// If that version has changed since, its two forms get a hop between them. So the earlier rules meet just the
// schema that they were written for, and what was removed in place is a loss like any other.
func (k *Kind) after(earlier *Kind) (*Kind, error) {
	old, errOld := earlier.Definition()
	own, errOwn := k.Definition()
	if err := errors.Join(errOld, errOwn); err != nil {
		return nil, err
	}
	shared := k.crd.Versions[0]
	was, _ := schema.FromVersion(crd.Version(old, shared)) // it is planned
	is, err := schema.FromVersion(crd.Version(own, shared))
	if err != nil {
		return nil, k.crd.Errorf("%s: %w", k.crd.Name, err)
	}
	count := slices.Index(earlier.crd.Versions, shared)
	plan := *earlier.Plan
	plan.Versions, plan.Hops = slices.Clone(plan.Versions[:count]), slices.Clone(plan.Hops[:count])
	joined := &Kind{Plan: &plan, Rules: k.Rules, crd: k.crd, outcomes: map[*config.Rule]error{}}
	for _, change := range earlier.Changes {
		if slices.Contains(earlier.crd.Versions[:count], change.From) {
			joined.Changes = append(joined.Changes, change)
		}
	}
	if !reflect.DeepEqual(was.Shape(), is.Shape()) {
		plan.Hops[count-1].To = shared + asBefore
		plan.Versions = append(plan.Versions, conversion.Version{Name: shared + asBefore, Types: was.Shape().JSON()})
		joined.planHop(shared+asBefore, shared, was, is, new(config.Config))
	}

	definition := *own
	definition.Spec.Versions = slices.Clone(own.Spec.Versions)
	var names []string
	for i, planned := range plan.Versions {
		added := *crd.Version(old, earlier.crd.Versions[i])
		added.Name, added.Served, added.Storage = planned.Name, false, false
		definition.Spec.Versions, names = append(definition.Spec.Versions, added), append(names, added.Name)
	}
	text, err := crd.AsDocument(&definition, k.crd.Position)
	joined.crd = &crd.CRD{
		Document: text, Name: k.crd.Name, Group: k.crd.Group, Kind: k.crd.Kind, Stamps: k.crd.Stamps, XRD: k.crd.XRD,
		Versions: append(names, k.crd.Versions...),
	}

	plan.Versions = append(plan.Versions, conversion.Version{Name: shared, Types: is.Shape().JSON()})
	if k.Plan != nil {
		plan.Versions, plan.Hops = append(plan.Versions, k.Plan.Versions[1:]...), append(plan.Hops, k.Plan.Hops...)
	}
	joined.Changes = append(joined.Changes, k.Changes...)
	joined.Incomplete = errors.Join(earlier.Incomplete, joined.Incomplete, k.Incomplete)
	return joined, err
}
