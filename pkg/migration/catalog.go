package migration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Catalog is a project for callers that need few of its kinds: it plans a kind
// on first use. It is safe for concurrent use.
type Catalog struct {
	settings *config.Config
	entries  []*catalogEntry // sorted by the names of their CRDs
	byName   map[string]func() (*Kind, error)
	// earlier are the kinds of the earlier releases, the newest release first.
	earlier []*catalogEntry
	before  map[string][]*catalogEntry // the same, by Kind.group
}

type catalogEntry struct {
	*crd.CRD
	hasRules bool // in the config
	plan     func() (*Kind, error)
}

// Open finds a project's kinds. It fails as [Load] does for a file that cannot
// be read, a kind that is defined twice, and any mistake in the config. An error
// in a kind's schemas or stamped rules may wait until that kind is asked for.
func Open(sources Sources) (*Catalog, error) { return checked(read(sources, crd.Load)) }

// OpenReleases is [Open] for CRDs of successive releases, the oldest first: a path is an earlier release where
// a later one defines one of its kinds differently. A kind is as the last release has it, and also gets the older
// versions that lead to it, as versions that are not served. Each such hop is planned from the newest release
// that has both its versions, with that release's schemas and stamped rules.
// Such plans are for manifests: no webhook has them.
func OpenReleases(sources Sources) (*Catalog, error) {
	return checked(readSuccessive(sources, crd.LoadSuccessive))
}

func checked(catalog *Catalog, err error) (*Catalog, error) {
	if err != nil {
		return nil, err
	}
	if _, err := catalog.plan(func(*crd.CRD) bool { return false }); err != nil {
		return nil, err
	}
	return catalog, nil
}

type loader func(paths ...string) ([]*crd.CRD, error)

func read(sources Sources, load loader) (*Catalog, error) {
	return readSuccessive(sources, func(paths ...string) (only crd.Successive, err error) {
		only.Last, err = load(paths...)
		return only, err
	})
}

func readSuccessive(sources Sources, load func(paths ...string) (crd.Successive, error)) (*Catalog, error) {
	settings, err := config.Load(sources.Config)
	if err != nil {
		return nil, err
	}
	releases, err := load(sources.CRDs...)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{settings: settings, byName: map[string]func() (*Kind, error){}}
	if catalog.entries, err = entriesOf(releases.Last, sources, settings, planKind); err != nil {
		return nil, err
	}
	later := [][]*catalogEntry{catalog.entries}
	for _, release := range releases.Earlier {
		entries, err := entriesOf(release, sources, settings, planEarlier)
		if err == nil {
			err = checkOrder(entries, later...)
		}
		if err != nil {
			return nil, err
		}
		catalog.earlier, later = append(catalog.earlier, entries...), append(later, entries)
	}
	crds := xslices.Map(catalog.all(), func(e *catalogEntry) *crd.CRD { return e.CRD })
	if err := checkKinds(settings, crds, sources.Warn); err != nil {
		return nil, err
	}
	warnOfRulesLeftBehind(crds, sources)
	catalog.before = xslices.GroupBy(catalog.earlier, (*catalogEntry).KindName)
	for _, e := range catalog.entries {
		name := e.KindName()
		catalog.byName[name] = sync.OnceValues(func() (*Kind, error) { return chain(e, catalog.before[name]) })
	}
	return catalog, nil
}

type kindPlanner func(c *crd.CRD, settings *config.Config, ignoreStamps bool) (*Kind, error)

func entriesOf(crds []*crd.CRD, sources Sources, settings *config.Config, plan kindPlanner) ([]*catalogEntry, error) {
	// In shared, a composite and its claim also have the rules that settings gives only one of them.
	shared, err := crd.ShareWithClaims(settings, crds)
	if err != nil {
		return nil, err
	}
	ordering := crd.Ordering{
		Config: shared, IgnoreStamps: sources.IgnoreStamps, Lock: sync.OnceValues(sources.lock),
		Earlier: sources.Earlier,
	}
	if err := ordering.Apply(crds); err != nil {
		return nil, err
	}
	return xslices.Map(crds, func(c *crd.CRD) *catalogEntry {
		return &catalogEntry{c, hasRules(shared, c), sync.OnceValues(func() (*Kind, error) {
			return plan(c, shared, sources.IgnoreStamps)
		})}
	}), nil
}

func (c *Catalog) all() []*catalogEntry { return slices.Concat(c.entries, c.earlier) }

func (s Sources) lock() (*lock.Lock, error) {
	if s.Lock == "" {
		return new(lock.Lock), nil
	}
	return lock.Load(s.Lock)
}

// warnOfRulesLeftBehind is for files with a cluster's CRDs. Most kinds have no rules, so it does not refuse them.
func warnOfRulesLeftBehind(crds []*crd.CRD, sources Sources) {
	at := slices.IndexFunc(crds, mayLackRules)
	if at < 0 || sources.Config != "" || sources.Warn == nil {
		return
	}
	author, source := "the provider's", crd.ManagedKind
	if crds[at].XRD != "" {
		author, source = "the platform's", crd.XRDKind
	}
	sources.Warn(fmt.Sprintf("%s: cannot tell %s rules for CRDs such as %s, since Crossplane keeps them in the %s; "+
		"add the output of kubectl get %ss -o yaml to --crds, or give %[2]s --config",
		crds[at].Position, author, crds[at].Name, source, strings.ToLower(source)))
}

// mayLackRules is false for an XRD's CRD without a webhook, since stamping sets both.
func mayLackRules(c *crd.CRD) bool {
	return c.Derived && len(c.Versions) > 1 &&
		(c.XRD == "" || c.Value().Get("spec").Get("conversion").Get("webhook") != nil)
}

// plan returns the wanted kinds. It also plans those that the config has rules
// for, since only that shows whether a rule works.
func (c *Catalog) plan(wanted func(*crd.CRD) bool) ([]*Kind, error) {
	isNeeded := func(e *catalogEntry) bool { return wanted(e.CRD) || e.hasRules }
	kinds, err := parallel.Map(xslices.Filter(c.all(), isNeeded), func(e *catalogEntry) (*Kind, error) {
		return e.plan()
	})
	if err := errors.Join(err, checkRules(c.settings, kinds)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(kinds, func(k *Kind) bool { return !wanted(k.crd) }), nil
}

// Names lists the kinds as Kind.group.
func (c *Catalog) Names() []string { return xslices.Map(c.entries, (*catalogEntry).KindName) }

// Removed lists the kinds that only an earlier release has, though the last has their API group.
func (c *Catalog) Removed() []string {
	return xslices.Filter(slices.Sorted(maps.Keys(c.before)), func(name string) bool { return c.byName[name] == nil })
}

// Kind returns the kind of that name, Kind.group, with its plan. It returns nil
// and no error if there is none.
func (c *Catalog) Kind(name string) (*Kind, error) {
	plan := c.byName[name]
	if plan == nil {
		return nil, nil
	}
	kind, err := plan()
	if err != nil {
		return nil, err
	}
	return kind, nil
}

// CheckVersion fails, with advice for --to, unless some kind has the version.
func (c *Catalog) CheckVersion(version string) error {
	known := xslices.SortedSet(xslices.FlatMap(c.all(), func(e *catalogEntry) []string { return e.Versions }))
	if slices.Contains(known, version) {
		return nil
	}
	return fmt.Errorf("no CRD has the version %q%s; set --to to one of %s",
		version, nearest.Hint(version, known), strings.Join(known, ", "))
}
