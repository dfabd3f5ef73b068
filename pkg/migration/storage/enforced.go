package storage

import (
	"fmt"

	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/observed"
	"github.com/convgen/convgen/internal/record"
	"github.com/convgen/convgen/internal/route"
	"github.com/convgen/convgen/pkg/conversion"
)

// enforcedFindings finds the initProvider values that a hop takes to forProvider,
// where a provider acts on every difference.
func enforcedFindings(k *kind, hop conversion.Hop, older, newer *object) (findings []Finding) {
	before, after, way := k.observed(older), k.observed(newer), route.Recorded(hop, newer.GetAnnotations()[record.Key])
	observed.InitProvider.Walk(observed.InitProvider.In(before.Value), func(path fieldpath.Path, value *jsontree.Node) bool {
		if !observed.IsSetting(path, value) {
			return true
		}
		found := func(problem, remedy string) {
			findings = append(findings, Finding{k.name, nameOf(older), path.String(), problem, remedy})
		}
		switch trip := way.Up(path); {
		case !trip.To.StartsWith(observed.ForProvider):
		case trip.Lost || trip.Surplus:
			// A loser is compared in the older version, where it still has a place.
			for _, block := range []fieldpath.Path{observed.ForProvider, observed.AtProvider} {
				if other := observed.In(block, path); before.Compare(other, value) == observed.Differs {
					found(fmt.Sprintf("differs from %s, and %s has only forProvider's setting, which the provider would enforce", other, hop.To),
						"put the value that you mean in forProvider, and remove this one")
					break
				}
			}
		case trip.To.In(after.Value) != nil && after.Observed(trip.To, trip.To.In(after.Value)) == observed.Differs:
			found(fmt.Sprintf("differs from %s, and %s has it in forProvider, so the provider would update or replace the resource", observed.In(observed.AtProvider, trip.To), hop.To),
				"set it to the observed value, or remove it")
		}
		return false
	})
	return findings
}

func (k *kind) observed(o *object) observed.Object {
	text, _ := o.MarshalJSON() // it was decoded from JSON
	value, _ := jsontree.Parse(string(text))
	return observed.Object{Value: value, Schema: k.schemaOf(o)}
}
