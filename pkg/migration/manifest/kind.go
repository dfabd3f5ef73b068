package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/apiversion"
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

func (k *kind) schemaAt(version string, path fieldpath.Path) *schema.Node {
	return k.Schemas[version].Exactly(path)
}
