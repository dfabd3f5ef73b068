// Package restate turns the converters that a provider has registered with upjet into convgen's rules, and proves
// the rules against them on random objects. convgen init runs it inside the provider's module. It links the API
// server's validation and CEL, so the provider's own binary should not import it.
package restate

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	ujconfig "github.com/crossplane/upjet/v2/pkg/config"
	ujconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"
	ujregistry "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/pkg/migration"
)

// Prove judges every kind that has several versions and converters of the provider's own, and writes the verdicts as
// JSON for convgen init. The configs are those that go to upjet's RegisterConversions, and one may be nil. upjet
// allows that call once in a process, so leave it to Prove. The same input gives the same verdicts.
func Prove(
	out io.Writer, sources migration.Sources, scheme *runtime.Scheme, cluster, namespaced *ujconfig.Provider,
) error {
	registry.Lock()
	defer registry.Unlock()
	if err := register(); err != nil {
		return fmt.Errorf("%w; do not call upjet's RegisterConversions while the configs are made", err)
	}
	sources.IgnoreStamps = true // as generate does once there is a config
	catalog, err := migration.Open(sources)
	if err != nil {
		return err
	}
	locked := new(lock.Lock)
	if sources.Lock != "" {
		if locked, err = lock.Load(sources.Lock); err != nil {
			return err
		}
	}
	history := locked.ByKind()
	subjects := slices.Concat(watch(cluster, &registry.cluster), watch(namespaced, &registry.namespaced))
	verdicts, err := parallel.Map(subjects, func(s subject) (*verdict.Verdict, error) {
		planned, err := catalog.Kind(s.name)
		if err != nil || planned == nil {
			return nil, err
		}
		versions := planned.Versions()
		if bumps := history[s.name]; bumps != nil { // the adapter gives the later versions to convgen
			versions = versions[:slices.Index(versions, bumps[0].From)+1]
		}
		if len(versions) < 2 {
			return nil, nil
		}
		k, err := newKind(s, planned, versions, scheme)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		return k.judge()
	})
	if err != nil {
		return err
	}
	verdicts = slices.DeleteFunc(verdicts, func(v *verdict.Verdict) bool { return v == nil })
	slices.SortFunc(verdicts, func(a, b *verdict.Verdict) int { return strings.Compare(a.Kind, b.Kind) })
	return json.NewEncoder(out).Encode(verdicts)
}

// registry is what upjet looks converters up in. Each call of Prove fills it anew.
var registry struct {
	sync.Mutex
	cluster, namespaced ujconfig.Provider
}

var register = sync.OnceValue(func() error {
	return ujregistry.RegisterConversions(&registry.cluster, &registry.namespaced, runtime.NewScheme())
})

// subject is a resource with converters of the provider's own.
type subject struct {
	name, hub string
	// olderReconciled is the controller's version, unless that is the newest.
	olderReconciled string
	// registered is the resource that upjet must find for the kind's objects.
	registered *ujconfig.Resource
	*watcher
}

var upjetDefault = []ujconversion.Conversion{
	ujconversion.NewIdentityConversionExpandPaths(ujconversion.AllVersions, ujconversion.AllVersions, nil),
}

// watch registers a config's converters, each with a watcher around it, and leaves the config as it is.
func watch(provider, into *ujconfig.Provider) (subjects []subject) {
	into.Resources = map[string]*ujconfig.Resource{}
	if provider == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(provider.Resources)) {
		r := provider.Resources[name]
		if len(r.Conversions) == 0 || reflect.DeepEqual(r.Conversions, upjetDefault) {
			continue
		}
		group := strings.TrimPrefix(strings.ToLower(r.ShortGroup)+"."+provider.RootGroup, ".")
		w, watched := newWatcher(r.Conversions)
		into.Resources[name] = &ujconfig.Resource{Conversions: watched}
		s := subject{name: r.Kind + "." + group, hub: r.CRDHubVersion(), registered: into.Resources[name], watcher: w}
		if reconciled := r.ControllerReconcileVersion; reconciled != r.Version { //nolint:staticcheck // upjet heeds it
			s.olderReconciled = reconciled
		}
		subjects = append(subjects, s)
	}
	return subjects
}
