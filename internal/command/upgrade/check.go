package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/progress"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/storage"
)

// mendable are the findings that retiring a version takes away.
var mendable = []finding.Code{
	finding.StillStored, finding.StoredVersionMissing, finding.RetiredManager, finding.RetiredOwner,
}

type job func(storage.Safeguards, context.Context, *rest.Config, storage.Options) (storage.Report, error)

// call runs storage. It never allows a loss.
func (r *run) call(ctx context.Context, do job, options storage.Options) (found finding.List, err error) {
	options.QPS, options.PageSize, options.Progress = r.QPS, r.PageSize, r.Progress
	_, err = do(storage.Safeguards{SkipSecrets: r.SkipSecrets}, finding.WithList(ctx, &found), r.config, options)
	// An install does nothing to these. They end when manifests move or a version is retired, which have findings.
	return without(found, finding.MixedManagers), err
}

// retiring returns the options that work on some kinds by the cluster's rules. The package may lack them.
func (r *run) retiring(version string, kinds []*kind) storage.Options {
	sources := r.Sources
	sources.CRDs = nil
	return storage.Options{Names: xslices.Map(kinds, (*kind).crdName), Retire: version, Sources: sources}
}

func (s *standing) check(ctx context.Context) error {
	unlisted, err := s.checkObjects(ctx)
	if err != nil {
		return err
	}
	leaving := map[string][]*kind{}
	for _, k := range s.kinds {
		for _, version := range k.leaving(s.isInstalled) {
			leaving[version] = append(leaving[version], k)
		}
	}
	for _, version := range slices.Sorted(maps.Keys(leaving)) {
		if err := s.checkRetiring(ctx, version, leaving[version]); err != nil {
			return err
		}
	}
	if err := s.checkPackage(ctx); err != nil {
		return err
	}
	// storage passes over what has one version and stays the same. But an install restarts the provider for them too.
	rest := xslices.Filter(s.kinds, func(k *kind) bool {
		return len(k.now.all) == 1 && k.hasSameVersions() && (k.objects > 0 || unlisted[k] != nil)
	})
	if len(rest) > 0 {
		found, err := s.call(ctx, storage.Safeguards.Check, storage.Options{Names: xslices.Map(rest, (*kind).crdName)})
		if s.add(found...); err != nil {
			return err
		}
	}
	for _, k := range s.kinds {
		if err := unlisted[k]; err != nil && !has(k.blockers, finding.NotListed) {
			s.add(finding.NotListed.At(k.at(""), "its objects could not be listed: "+reasonOf(err), "run again"))
		}
		s.add(k.risks()...)
		if unlisted[k] == nil {
			s.passHook(k)
		}
	}
	s.isChecked = true
	return nil
}

// passHook lets a kind by if the package leaves no conversion untried. No step would ever unblock it.
func (s *standing) passHook(k *kind) {
	isHook := func(f finding.Finding) bool { return f.Code == finding.NeedsHook }
	at := slices.IndexFunc(k.blockers, isHook)
	if at < 0 || k.objects > 0 && !k.isSame {
		return
	}
	if k.objects > 0 {
		s.add(k.blockers[at].AsWarning())
		clear(k.pending) // storage cannot retire them
	}
	k.blockers = slices.DeleteFunc(k.blockers, isHook)
}

// checkObjects returns the kinds that cannot be listed, for storage to say why.
func (s *standing) checkObjects(ctx context.Context) (map[*kind]error, error) {
	unlisted := map[*kind]error{}
	meter := progress.New(s.Progress, "kinds", len(s.kinds))
	defer meter.Finish()
	for _, k := range xslices.Filter(s.kinds, func(k *kind) bool { return len(k.now.served) > 0 }) {
		err := s.eachOf(ctx, k, func(o *object) error {
			s.checkObject(k, o)
			return nil
		})
		if ctx.Err() != nil || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return nil, fmt.Errorf("%s: %w", k.crdName(), cmp.Or(ctx.Err(), err))
		}
		unlisted[k] = err
		meter.Add(1)
	}
	return unlisted, nil
}

// reasonOf leaves out an answer's message, in which a webhook may quote a value.
func reasonOf(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return fmt.Sprint("the API server answered ", status.Status().Code)
	}
	return err.Error()
}

func (s *standing) checkRetiring(ctx context.Context, version string, kinds []*kind) error {
	found, err := s.call(ctx, storage.Safeguards.Check, s.retiring(version, kinds))
	for _, f := range found {
		k := s.kindOf(f)
		if k != nil && slices.Contains(mendable, f.Code) {
			k.pending[version] = append(k.pending[version], f)
			continue
		}
		if k != nil && f.Code == finding.NeedsHook {
			k.hasHook = true
		}
		s.add(s.withRemedy(f, version))
	}
	for _, k := range kinds {
		switch {
		case len(k.pending[version]) == 0:
		case !k.hasWebhook:
			s.add(finding.NoWebhook.At(k.at("spec.conversion"),
				version+" cannot be retired, since without a webhook a write prunes whatever differs",
				"first install a release that has a conversion webhook"))
		case k.liesBetween(version, s.isInstalled):
			s.add(finding.VersionBetween.At(k.at("spec.versions"),
				version+" cannot be retired while it lies between two others",
				"first install a release that lacks the older ones"))
		}
	}
	return err
}

// withRemedy gives the whole command with which a person can accept a loss.
func (s *standing) withRemedy(f finding.Finding, version string) finding.Finding {
	if k := s.kindOf(f); k != nil && f.Code == finding.ValueDiscarded {
		f.Remedy = "remove the value, or save it to a file and discard it with " +
			s.Shell.retireUpTo(k, version) + " --allow-loss"
	}
	return f
}

func (s *standing) checkPackage(ctx context.Context) error {
	sources := s.Sources
	if sources.Config != "" && s.some((*kind).losesVersion) {
		// The config has just been used on the cluster, and may name a version that the package lacks.
		if _, err := migration.Load(sources); err != nil {
			sources.Config = ""
		}
	}
	found, err := s.call(ctx, storage.Safeguards.Check, storage.Options{Sources: sources})
	for _, f := range found {
		// checkRetiring has judged these, by the rules that the package no longer has.
		k := s.kindOf(f)
		isJudged := k != nil && (slices.Contains(mendable, f.Code) || f.Code == finding.ValueDiscarded ||
			f.Code == finding.NotValidated && f.Path == "status.storedVersions" && len(k.toRetire()) > 0)
		if k != nil && f.Code == finding.NoWebhook && k.getsWebhook && !s.isInstalled { // the package is the remedy
			f = f.AsWarning()
		}
		if !isJudged {
			f.Problem, f.Remedy = asPackage.Replace(f.Problem), asPackage.Replace(f.Remedy)
			s.add(f)
		}
	}
	return err
}

// asPackage takes storage's flag and arguments out of its findings, since upgrade has neither.
var asPackage = strings.NewReplacer("the --crds", "the package's CRDs", "name the CRDs to check", "name all of it")

func has(found finding.List, code finding.Code) bool {
	return slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Code == code })
}

func without(found finding.List, code finding.Code) finding.List {
	return xslices.Filter(found, func(f finding.Finding) bool { return f.Code != code })
}
