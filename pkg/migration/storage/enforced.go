package storage

import (
	"fmt"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

const (
	losesProblem   = "differs from %s, and %s has only forProvider's setting, which the provider would enforce"
	losesRemedy    = "put the value that you mean in forProvider, and remove this one"
	changesProblem = "%s; with %s the provider %s update or replace the resource"
)

// moveFindings finds what a hop takes from initProvider to forProvider, where a provider acts on every difference.
func moveFindings(k *kind, hop conversion.Hop, older, newer *object) (findings finding.List, err error) {
	before, after := treeOf(older), treeOf(newer)
	if observed.InitProvider.In(before).Len() == 0 {
		return nil, nil
	}
	api, err := k.planned.API()
	if err != nil {
		return nil, err
	}
	change := observed.Change{Schema: api.Schemas[hop.To], After: observed.SpecOf(after)}
	change.Before, err = observed.Unmoved(before, func(object *jsontree.Node) (*jsontree.Node, error) {
		return api.Convert(object, hop.To)
	})
	if err != nil {
		return nil, err
	}
	change.Live, change.AtProvider = change.Before, observed.AtProvider.In(after)

	found := func(code finding.Code, path fieldpath.Path, problem, remedy string) {
		findings = append(findings, code.At(k.in(older, path.String()), problem, remedy))
	}
	var origins observed.Origins
	way := route.Recorded(hop, newer.GetAnnotations()[record.Key])
	observed.InitProvider.Walk(observed.InitProvider.In(before), func(path fieldpath.Path, value *jsontree.Node) bool {
		trip := way.Up(path)
		origins.Add(path, trip.To)
		if !observed.IsSetting(path, value) {
			return true
		}
		if trip.To.StartsWith(observed.ForProvider) && (trip.Lost || trip.Surplus) {
			if other := winnerOver(before, path, change.Schema.At(trip.To)); other != nil {
				found(finding.ValueLost, path, fmt.Sprintf(losesProblem, other, hop.To), losesRemedy)
			}
		}
		return false
	})
	for _, d := range change.Differences() {
		found(finding.ForDifference(d), origins.Of(d), fmt.Sprintf(changesProblem, d.Problem(), hop.To, d.Modal()),
			d.Remedy())
	}
	return findings, nil
}

// winnerOver returns the place that holds another value than an initProvider setting that loses, or nil. The
// conversion drops that setting, but whoever migrates the manifest or Composition that has it will enforce it.
func winnerOver(older *jsontree.Node, path fieldpath.Path, field *schema.Node) fieldpath.Path {
	for _, block := range []fieldpath.Path{observed.ForProvider, observed.AtProvider} {
		if other := observed.In(block, path); other.In(older) != nil {
			if observed.Compare(field, path.In(older), other.In(older)).Verdict() == observed.Same {
				return nil
			}
			return other
		}
	}
	return nil
}

func treeOf(o *object) *jsontree.Node {
	value, _ := jsontree.Marshal(o) // it was decoded from JSON
	return value
}
