package upjet

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/crossplane/upjet/v2/pkg/config"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/webhook"
)

// Provider is what the adapter needs of a provider.
type Provider struct {
	// Converter is the generated package's, and Options its hooks.
	Converter *conversion.Converter
	Options   []conversion.Option
	// Lock is the text of convgen.lock.
	Lock []byte
	// Cluster and Namespaced are the configs that go to upjet's
	// RegisterConversions, which the provider must still call. One may be nil.
	Cluster, Namespaced *config.Provider
}

// Register calls [Adapt] and serves /convert. Call it before the controllers and
// their webhooks are set up. The kinds that have converters of the provider's
// own go to controller-runtime's handler, and so through the adapter.
func Register(manager webhook.Manager, provider Provider) error {
	a, err := adapt(manager.GetScheme(), provider)
	if err != nil {
		return err
	}
	if err := outlastWrites(manager); err != nil {
		return err
	}
	var own []string
	for kind, route := range a.routes {
		if route.ownUpTo != "" {
			own = append(own, kind.String())
		}
	}
	return webhook.Register(manager, provider.Converter.Without(own...), provider.Options...)
}

// Adapt makes upjet's ConvertTo and ConvertFrom run convgen's conversions, with
// the rules that server-side apply needs. Call it once. Prefer [Register]: Go
// types hide a null that one rule goes by, and without it an apply can lose a value.
//
// Where a resource has converters of the provider's own, they keep the versions
// that they were written for: all, or those before the lock's first bump. upjet
// matches exact pairs, so the adapter takes an object across in two legs. To
// hand such a kind over to convgen, delete its converters.
func Adapt(scheme *runtime.Scheme, provider Provider) error {
	_, err := adapt(scheme, provider)
	return err
}

// adapter is a conversion of upjet's, the first of each resource that it serves.
type adapter struct {
	scheme    *runtime.Scheme
	converter *conversion.Converter
	options   []conversion.Option
	routes    map[schema.GroupKind]route
}

// route says who converts a kind's versions.
type route struct {
	// ownUpTo is the newest version of the provider's own converters, or "" if it has none.
	ownUpTo string
	// ownHub is the version that those all convert to and from.
	ownHub string
	// versions are the plan's, from the oldest to the newest.
	versions []string
}

func adapt(scheme *runtime.Scheme, provider Provider) (*adapter, error) {
	if provider.Converter == nil {
		return nil, errors.New("upjet.Provider has no Converter; pass the generated package's Converter()")
	}
	locked, err := lock.Parse(lock.DefaultFile, provider.Lock)
	if err != nil {
		return nil, err
	}
	options := append(slices.Clip(provider.Options), conversion.ForAPIServer())
	a := &adapter{scheme, provider.Converter, options, map[schema.GroupKind]route{}}
	configs := withoutNil(provider.Cluster, provider.Namespaced)
	history, served := locked.ByKind(), map[string]bool{}
	for _, c := range configs {
		for name, r := range c.Resources {
			if slices.ContainsFunc(r.Conversions, isAdapter) {
				return nil, fmt.Errorf("%s has convgen's adapter already; call Adapt or Register once", name)
			}
			kind := schema.GroupKind{Group: groupOf(r, c), Kind: r.Kind}
			entries := history[kind.String()]
			switch {
			case a.converter.Converts(kind.Group, kind.Kind):
				a.routes[kind], err = a.routeOf(kind, r, entries)
				if err != nil {
					return nil, err
				}
				served[name] = true
			case entries != nil && entries[len(entries)-1].Phase != lock.Removed:
				return nil, entries[0].At.Errorf("%s is bumped, and the converter has no plan for it; "+
					"run convgen generate", kind)
			}
		}
	}
	if err := a.checkHooks(); err != nil {
		return nil, err
	}
	// upjet picks the config by an object's namespace, which a pruned object lacks. So both get the adapter.
	for _, c := range configs {
		for name, r := range c.Resources {
			if served[name] {
				r.Conversions = append([]ujconfig.Conversion{a}, a.gated(r.Conversions)...)
			}
		}
	}
	return a, nil
}

func isAdapter(c ujconfig.Conversion) bool {
	_, ok := c.(*adapter)
	return ok
}

var upjetDefault = []ujconfig.Conversion{
	ujconfig.NewIdentityConversionExpandPaths(ujconfig.AllVersions, ujconfig.AllVersions, nil),
}

func (a *adapter) routeOf(kind schema.GroupKind, r *config.Resource, entries []lock.Entry) (route, error) {
	if len(r.Conversions) == 0 || reflect.DeepEqual(r.Conversions, upjetDefault) {
		return route{}, nil
	}
	// The plan knows the versions; upjet's PreviousVersions is optional.
	plan, err := a.converter.Plan(kind.Group, kind.Kind)
	if err != nil {
		return route{}, fmt.Errorf("%s: %w", kind, err)
	}
	own := route{ownUpTo: plan.Versions[len(plan.Versions)-1].Name, ownHub: r.CRDHubVersion()}
	own.versions = xslices.Map(plan.Versions, func(v conversion.Version) string { return v.Name })
	if entries != nil {
		own.ownUpTo = entries[0].From
		if own.isOlder(own.ownUpTo, own.ownHub) {
			own.ownHub = own.ownUpTo
		}
	}
	if !own.isOlder(plan.Versions[0].Name, own.ownUpTo) {
		return route{}, nil // the versions that they were for are gone
	}
	return own, nil
}

// isOlder takes a version that the plan lacks for one that is gone, and so older than the rest.
func (r route) isOlder(a, b string) bool {
	return slices.Index(r.versions, a) < slices.Index(r.versions, b)
}

// Applicable is false for the pairs that the provider's own converters do in one leg.
func (a *adapter) Applicable(src, dst runtime.Object) bool {
	from, to := src.GetObjectKind().GroupVersionKind(), dst.GetObjectKind().GroupVersionKind()
	r, ok := a.routes[from.GroupKind()]
	isOwn := r.ownUpTo != "" && !r.isOlder(r.ownUpTo, from.Version) && !r.isOlder(r.ownUpTo, to.Version)
	return ok && (!isOwn || from.Version != r.ownHub && to.Version != r.ownHub)
}

// Prioritized makes upjet run it first.
func (a *adapter) Prioritized() {}
