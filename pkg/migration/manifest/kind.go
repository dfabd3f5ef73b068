package manifest

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

var forProvider, initProvider, atProvider = observed.ForProvider, observed.InitProvider, observed.AtProvider

// kind is a CRD with the version that its objects go to.
type kind struct {
	*resource.API
	versions []string
	// target is "" if the kind lacks the version that was asked for.
	target string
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

// schemaAt returns a version's schema at exactly this path, or nil. As in
// Crossplane, either wildcard stands for a list's items or a map's values.
func (k *kind) schemaAt(version string, path fieldpath.Path) *schema.Node {
	n := k.Schemas[version]
	for _, segment := range path {
		switch {
		case n == nil || n.Type == shape.Any:
			return n
		case segment.Kind == fieldpath.Field:
			n = n.Member(segment.Name)
		case segment.Kind == fieldpath.Index:
			n = n.Items
		default:
			n = cmp.Or(n.Items, n.Others)
		}
	}
	return n
}
