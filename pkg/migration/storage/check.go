package storage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// Check finds what would break in an upgrade, and with Options.Retire what still
// names that version. It only reads.
func Check(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return Safeguards{}.Check(ctx, config, options)
}

// Check is [Check] with these safeguards.
func (s Safeguards) Check(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return s.run(ctx, config, options, (*cluster).check)
}

func (c *cluster) check(ctx context.Context, kinds []*kind) error {
	var err error
	if c.manifests, err = readManifests(c.safeguards.Manifests); err != nil {
		return err
	}
	var leaving []target
	unchanged := 0
	for _, k := range kinds {
		if c.hasRelease() {
			k.planInstalled()
		}
		k.passOverUpjets()
		isChanged := c.hasRelease() && k.changes()
		if !c.isWanted(k) && !isChanged {
			unchanged++
			continue
		}
		leaving = append(leaving, k.targets()...)
		c.checkOrigin(k)
		c.checkDefinition(k)
		if err := cmp.Or(c.checkObjects(ctx, k), c.checkCompositeTypes(ctx, k)); err != nil {
			return fmt.Errorf("%s: %w", k.name, err)
		}
	}
	c.summarizeManifests()
	if line := policycheck.LateInitializeSummary(c.lateInitializing); line != "" {
		c.summary = append(c.summary, line)
	}
	if c.hasRelease() {
		if unchanged > 0 {
			c.summary = append(c.summary, plural.Count(unchanged, "CRD")+" not examined: the same in the --crds")
		}
		if err := c.checkUnplanned(ctx, kinds); err != nil {
			return err
		}
	}
	if len(leaving) == 0 {
		return nil
	}
	if err := c.checkOwnerReferences(ctx, leaving); err != nil {
		return err
	}
	_, err = c.findDependents(ctx, leaving)
	return err
}

func runRetire(version string) string { return "run convgen storage migrate --retire " + version }

func (c *cluster) checkDefinition(k *kind) {
	const pruned = "the versions differ and the strategy is None, so the API server prunes what differs"
	differs := func(h conversion.Hop) bool {
		return len(h.Steps) > 0 && crd.Version(k.installed, h.From) != nil && crd.Version(k.installed, h.To) != nil
	}
	lacksWebhook := func(change migration.Change) bool { return change.Change == migration.NoWebhook }
	if k.planned.Plan != nil && !crd.UsesWebhook(k.installed) && slices.ContainsFunc(k.planned.Plan.Hops, differs) {
		c.find(finding.NoWebhook.At(k.at("spec.conversion"), pruned,
			"write no object until a release with a conversion webhook is installed"))
	} else if slices.ContainsFunc(k.planned.Changes, lacksWebhook) {
		c.find(finding.NoWebhook.At(k.at("spec.conversion"),
			"in the --crds, "+pruned, "do not install them; the provider must run convgen generate --stamp"))
	}
	c.warnOfPolicies(k)
	if c.hasRelease() {
		c.checkRelease(k)
	}
	if hooks := k.hooks(); len(hooks) > 0 {
		c.find(finding.NeedsHook.At(k.at(""),
			"its conversions were not tried, because only the provider has the hook "+strings.Join(hooks, ", "),
			"compare its objects' initProvider with their atProvider yourself"))
	}
	for _, stored := range k.installed.Status.StoredVersions {
		switch {
		case stored == k.retire && k.storage == k.retire:
			c.find(finding.StillStored.At(k.at("spec.versions"), stored+" is the storage version",
				"store another version, and then "+runRetire(stored)))
		case stored == k.retire:
			c.find(finding.StillStored.At(k.at("status.storedVersions"),
				"objects may still be stored as "+stored, runRetire(stored)))
		case crd.Version(k.release, stored) == nil:
			c.find(finding.StoredVersionMissing.Atf(k.at("status.storedVersions"),
				"objects may be stored as %s, which the --crds lack; before you install them, %s",
				stored, runRetire(stored)))
		}
	}
}

// checkObjects lists every served version, and examines the objects in the first
// one that the plan knows and that can be listed.
func (c *cluster) checkObjects(ctx context.Context, k *kind) error {
	examined := false
	next, err := newUpgrade(k, c.hasRelease())
	if err != nil {
		return err
	}
	for _, version := range servedVersions(k.installed) {
		resource := resourceAt(k.installed, version)
		var err error
		switch {
		case !examined && crd.Version(k.release, version) != nil:
			err = c.examineAll(ctx, k, resource, next)
			examined = err == nil
		case next.concerns(version):
			err = c.eachObject(ctx, resource, func(o *object) { c.find(next.examine(o)...) })
		default:
			err = c.eachMetadataPage(ctx, resource, func([]objectMeta) error { return nil })
		}
		if err == nil {
			err = c.readPastCache(ctx, resource)
		}
		if err != nil && (ctx.Err() != nil || isDenied(err)) {
			return err
		}
		if err != nil {
			c.find(finding.NotListed.At(k.at(""), version+" is served but cannot be listed: "+err.Error(),
				remedyFor(err, "see that the webhook runs, and read its log")))
		}
	}
	if !examined {
		c.find(finding.NotListed.At(k.at(""),
			"no object was examined", "a version that the plan has must be served, and must list"))
	}
	return nil
}

// readPastCache gets one object. The API server answers a list from its cache, which
// hides a webhook that is down until the next write or restart.
func (c *cluster) readPastCache(ctx context.Context, resource resourceID) error {
	page, err := c.metadata.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1})
	if err == nil && len(page.Items) > 0 {
		_, err = c.getMetadata(ctx, resource, &page.Items[0])
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return listError{err}
	}
	return nil
}

// examineAll reports nothing unless it has seen every object.
func (c *cluster) examineAll(ctx context.Context, k *kind, resource resourceID, next *upgrade) error {
	var findings finding.List
	count, late, compared := 0, 0, 0
	err := c.eachObject(ctx, resource, func(o *object) {
		settings := managedSettings(o)
		if policycheck.LateInitializesInitProvider(settings) {
			late++
		}
		found := slices.Concat(examine(k, o), claimFindings(k, o), policyFindings(k, o, settings), next.examine(o))
		if wanted := c.manifests.of(o); len(wanted) > 0 {
			found, compared = append(found, lingeringFindings(k, o, wanted)...), compared+1
		}
		findings, count = append(findings, found...), count+1
	})
	if err == nil {
		c.lateInitializing, c.compared = c.lateInitializing+late, c.compared+compared
		c.find(findings...)
		c.summarize(k, "%s examined", plural.Count(count, "object"))
	}
	return err
}
