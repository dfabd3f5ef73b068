package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

var forProvider, initProvider, atProvider = observed.ForProvider, observed.InitProvider, observed.AtProvider

// kind is a CRD with the version that its objects go to.
type kind struct {
	*resource.API
	versions []string
	// target is "" if the kind lacks the version that was asked for.
	target string
	// pair is set where its objects go on from there to a namespaced kind.
	pair *namespaced.Pair
}

func (r *run) newKind(planned *resource.Kind) (*kind, error) {
	api, err := planned.API()
	if err != nil {
		return nil, err
	}
	k := &kind{API: api, versions: api.Versions()}
	if r.To == "" && len(api.Served) > 0 {
		k.target = api.Served[len(api.Served)-1]
	} else if slices.Contains(k.versions, r.To) {
		k.target = r.To
	}
	return k, nil
}

// isBehind reports whether a version, which the kind need not have, is older than the target.
func (k *kind) isBehind(name string) bool {
	if at := slices.Index(k.versions, name); at >= 0 {
		return at < slices.Index(k.versions, k.target)
	}
	return k.target != "" && apiversion.ByAge(name, k.target) < 0
}

// Trip is the kind's, except for a field that a version on the way up lacks. Its value ends there,
// even if a later version uses that path again, so it gets a path that no version has.
func (k *kind) Trip(path fieldpath.Path, from, to string) step.Trip {
	trip, hops := k.API.Trip(path, from, to), k.Hops(from, to)
	if len(hops) < 2 || hops[0].From != from || k.schemaAt(from, path) == nil || k.schemaAt(to, trip.To) == nil {
		return trip
	}
	for _, hop := range hops[:len(hops)-1] {
		if early := k.API.Trip(path, from, hop.To); !early.Computed && k.schemaAt(hop.To, early.To) == nil {
			block, last := k.Trip(path[:len(path)-1], from, to).To, path[len(path)-1]
			if !last.IsItem() {
				last.Name += " of " + from
			}
			return step.Trip{To: block.With(last)}
		}
	}
	return trip
}

// askForRelease is the remedy for a version that is behind, and that the kind lacks.
func (k *kind) askForRelease(name string) string {
	if apiversion.ByAge(name, k.versions[0]) > 0 { // earlier releases add only older versions
		return "first migrate it with the --crds of a release that has it beside a later version"
	}
	return "give --crds for each release that leads from it to " + k.versions[0] + " too, the oldest first"
}

func (k *kind) schemaAt(version string, path fieldpath.Path) *schema.Node {
	return k.Schemas[version].Exactly(path)
}
