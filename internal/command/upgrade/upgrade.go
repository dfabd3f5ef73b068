// Package upgrade tells where a cluster stands on its way to a package, and takes the steps that need no person.
// It keeps no state: each run works everything out from the two. Package storage does the checks and the writes.
package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/installed"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/releases"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

// Options say what to upgrade to, and how.
type Options struct {
	// Package is as the user named it, and IsReference says that a Provider can name it too.
	Package     string
	IsReference bool
	// Sources have the package's CRDs.
	Sources migration.Sources

	Apply bool
	// SaveDir is where the backup is made.
	SaveDir string
	// Settle is how long every API server gets to see a changed CRD, before objects are stored again.
	Settle      time.Duration
	SkipSecrets bool
	QPS         float32
	PageSize    int64
	Progress    io.Writer

	Shell Shell
}

// requestTimeout is above the API server's own, whose answer says more.
const requestTimeout = 90 * time.Second

type run struct {
	Options
	config  *rest.Config
	client  dynamic.Interface
	release []*crd.CRD
}

// Run returns a report even with an error: it then has what was found and done until then.
func Run(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	r := &run{Options: options, config: config}
	s := &standing{run: r}
	err := r.prepare()
	if err == nil {
		err = s.examine(ctx)
	}
	if err == nil && r.Apply {
		err = s.apply(ctx)
	}
	return s.report(err), err
}

func (r *run) prepare() (err error) {
	if r.release, err = load(r.Sources.CRDs...); err != nil {
		return err
	}
	if c := xslices.Find(r.release, func(c *crd.CRD) bool { return c.XRD != "" }); c != nil {
		return fmt.Errorf("%s has the XRD %s, and upgrade is for providers; "+
			"check an XRD with convgen storage check --crds", r.Package, c.XRD)
	}
	config := rest.CopyConfig(r.config)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(r.QPS, 1)
	config.Timeout, config.WarningHandler = cmp.Or(config.Timeout, requestTimeout), rest.NoWarnings{}
	r.client, err = dynamic.NewForConfig(config)
	return err
}

// load sorts versions by the stamps alone: a config fits only one of the two releases.
func load(paths ...string) ([]*crd.CRD, error) {
	crds, err := crd.Load(paths...)
	if err != nil {
		return nil, err
	}
	noLock := func() (*lock.Lock, error) { return new(lock.Lock), nil }
	return crds, crd.Ordering{Config: new(config.Config), Lock: noLock}.Apply(crds)
}

// standing is where the upgrade is at one time.
type standing struct {
	*run
	// kinds are those that both the cluster and the package have, and added counts the package's others.
	kinds []*kind
	added int
	// provider is nil unless exactly one is known to have the kinds.
	provider                *provider
	isInstalled, isRollback bool
	stops                   []releases.Stop
	// isChecked says that the objects were examined, which is of no use before an earlier step.
	isChecked bool
	// blockers are those of no single kind.
	blockers, warnings finding.List

	backup string
}

func (s *standing) examine(ctx context.Context) error {
	current, err := s.readCluster(ctx)
	if err != nil {
		return err
	}
	if err := s.findProvider(ctx); err != nil {
		return err
	}
	s.isInstalled, s.isRollback = s.hasPackage(), s.goesBack()
	if s.checkProvider(); len(s.blockers) > 0 {
		return nil
	}
	if err := s.findStops(ctx, current); err != nil || len(s.blockers) > 0 {
		return err
	}
	return s.check(ctx)
}

func (s *standing) readCluster(ctx context.Context) ([]*crd.CRD, error) {
	foreign := fmt.Errorf("the cluster has none of the kinds of %s, so there is nothing to upgrade; "+
		"check the package, --kubeconfig and --context", s.Package)
	// storage reports the rules that the cluster does not tell.
	files, _, err := installed.Read(ctx, s.config, installed.Selection{Release: s.release})
	if errors.Is(err, installed.ErrNothingToReplace) {
		return nil, foreign
	} else if err != nil {
		return nil, err
	}
	current, err := load(crd.Hold("the cluster", files...))
	if err != nil {
		return nil, err
	}
	byKind := xslices.GroupBy(current, (*crd.CRD).KindName)
	for _, next := range s.release {
		for _, now := range byKind[next.KindName()] {
			k, err := newKind(now, next)
			if err != nil {
				return nil, err
			}
			s.kinds = append(s.kinds, k)
		}
	}
	if s.added = len(s.release) - len(s.kinds); len(s.kinds) == 0 {
		return nil, foreign
	}
	return current, nil
}

func (s *standing) findStops(ctx context.Context, current []*crd.CRD) (err error) {
	if s.isInstalled {
		return nil
	}
	if s.isRollback {
		if kinds := xslices.Filter(s.kinds, func(k *kind) bool { return !k.next.has(k.now.storage) }); len(kinds) > 0 {
			names := plural.Some(xslices.Map(kinds, func(k *kind) string { return k.name }), mostAlike, "kind")
			s.add(finding.ReleaseSkipped.At(finding.Place{Subject: s.Package}, "it lacks the storage version of "+names,
				"go back one release at a time, first to one that has the storage version and stores an older one"))
		}
		return nil
	}
	from := releases.Release{Reference: cmp.Or(s.provider.running(), "the cluster"), CRDs: current}
	s.stops, err = releases.Stops(ctx, from, releases.Release{Reference: s.Package, CRDs: s.release})
	if errors.Is(err, releases.ErrNoWay) {
		s.blockers = append(s.blockers, finding.ReleaseSkipped.Atf(finding.Place{}, "%s", err))
		return nil
	}
	for i, stop := range s.stops {
		place, remedy := finding.Place{Subject: stop.Reference}, "upgrade to it first"
		if i > 0 {
			remedy = "upgrade to it after " + s.stops[i-1].Reference
		}
		s.blockers = append(s.blockers, finding.ReleaseSkipped.At(place, "cannot be skipped: "+stop.Reason, remedy))
		if stop.Warning != "" {
			s.add(finding.RollbackBlocked.At(place, stop.Warning, "").AsWarning())
		}
	}
	return err
}

// add files findings under the kind that they hold up. Two checks may find the same.
func (s *standing) add(found ...finding.Finding) {
	for _, f := range found {
		if k := s.kindOf(f); !f.IsError() {
			s.warnings = append(s.warnings, f)
		} else if k != nil {
			k.blockers = append(k.blockers, f)
		} else {
			s.blockers = append(s.blockers, f)
		}
	}
}

func (s *standing) kindOf(f finding.Finding) *kind {
	return xslices.Find(s.kinds, func(k *kind) bool { return k.name == cmp.Or(f.Holds, f.Kind) })
}

func (s *standing) some(is func(*kind) bool) bool { return slices.ContainsFunc(s.kinds, is) }
