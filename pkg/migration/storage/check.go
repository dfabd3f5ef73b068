package storage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// Check finds what would break in an upgrade, and with Options.Retire what still
// names that version. It only reads.
func Check(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	return run(ctx, config, options, (*cluster).check)
}

func (c *cluster) check(ctx context.Context, kinds []*kind) error {
	for _, k := range kinds {
		c.checkOrigin(k)
		c.checkDefinition(k)
		if err := c.checkObjects(ctx, k); err != nil {
			return fmt.Errorf("%s: %w", k.name, err)
		}
	}
	if line := policycheck.LateInitializeSummary(c.lateInitializing); line != "" {
		c.summary = append(c.summary, line)
	}
	if c.options.Retire == "" {
		return nil
	}
	if err := c.checkDependents(ctx, kinds); err != nil {
		return err
	}
	return c.checkCompositions(ctx, kinds)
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
	if hooks := k.hooks(); len(hooks) > 0 {
		c.find(finding.NeedsHook.At(k.at(""),
			"its conversions were not tried, because only the provider has the hook "+strings.Join(hooks, ", "),
			"compare its objects' initProvider with their atProvider yourself"))
	}
	for _, stored := range k.installed.Status.StoredVersions {
		switch {
		case stored == c.options.Retire && k.storage == c.options.Retire:
			c.find(finding.StillStored.At(k.at("spec.versions"), stored+" is the storage version",
				"store another version, and then "+runRetire(stored)))
		case stored == c.options.Retire:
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
	for _, version := range servedVersions(k.installed) {
		resource := resourceAt(k.installed, version)
		var err error
		if examined || crd.Version(k.release, version) == nil {
			err = c.eachMetadataPage(ctx, resource, func([]objectMeta) error { return nil })
		} else {
			err = c.examineAll(ctx, k, resource)
			examined = err == nil
		}
		if err == nil {
			err = c.readPastCache(ctx, resource)
		}
		if err != nil && (ctx.Err() != nil || isDenied(err)) {
			return err
		}
		if err != nil {
			c.find(finding.NotListed.Atf(k.at(""),
				"%s is served but cannot be listed: %s; see that the webhook runs, and read its log", version, err))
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
func (c *cluster) examineAll(ctx context.Context, k *kind, resource resourceID) error {
	var findings finding.List
	count, late := 0, 0
	err := c.eachObject(ctx, resource, func(o *object) {
		settings := managedSettings(o)
		if policycheck.LateInitializesInitProvider(settings) {
			late++
		}
		found := slices.Concat(c.examine(k, o), policyFindings(k, o, settings))
		findings, count = append(findings, found...), count+1
	})
	if err == nil {
		c.lateInitializing += late
		c.find(findings...)
		c.summarize(k, "%s examined", plural.Count(count, "object"))
	}
	return err
}

func (c *cluster) examine(k *kind, o *object) finding.List {
	findings := managerFindings(k, o)
	if k.planned.Plan != nil && len(k.hooks()) == 0 {
		findings = append(findings, conversionFindings(k, o)...)
	}
	if version := c.options.Retire; version != "" {
		remedy := "switch that manager to another version, and then " + runRetire(version)
		findings = append(findings, retiredEntries(k, o, version, remedy)...)
		records := record.Parse(o.GetAnnotations()[record.Key])
		entries, _ := records.Retire(version)
		if paths := savedSettings(o, entries); len(paths) > 0 && versionOf(o.GetAPIVersion()) != version {
			findings = append(findings, discardFinding(k, o, version, paths))
		}
	}
	return findings
}

func conversionFindings(k *kind, o *object) (findings finding.List) {
	failure := func(version string, err error) finding.List {
		return append(findings, finding.NotConvertible.Atf(k.in(o, ""),
			"would not convert to %s: %s; fix it first, or no list of the kind will work", version, err))
	}
	for _, hop := range k.planned.Plan.Hops {
		older, err := k.convert(o, hop.From)
		if err != nil {
			return failure(hop.From, err)
		}
		newer, err := k.convert(older, hop.To)
		if err != nil {
			return failure(hop.To, err)
		}
		enforced, err := moveFindings(k, hop, older, newer)
		if err != nil {
			return failure(hop.To, err)
		}
		findings = append(findings, enforced...)
	}
	return findings
}

func managerFindings(k *kind, o *object) (findings finding.List) {
	entries, err := readEntries(o)
	if err != nil {
		place := k.in(o, "metadata.managedFields")
		return finding.List{finding.BadManagedFields.At(place, err.Error(), "remove that entry")}
	}
	var managers []string
	versions := map[string]bool{}
	for _, e := range entries {
		if e.ownsSpec() {
			managers = append(managers, fmt.Sprintf("%s (%s)", e.Manager, versionOf(e.APIVersion)))
			versions[e.APIVersion] = true
		}
		if e.fields.Has(recordsField) {
			place := k.in(o, `metadata.annotations["`+record.Key+`"]`)
			findings = append(findings, finding.AnnotationOwned.At(place,
				e.Manager+" owns convgen's annotation, so it can bring back stale values",
				"take the annotation out of that manager's manifests"))
		}
	}
	if len(versions) > 1 {
		findings = append(findings, finding.MixedManagers.At(k.in(o, "spec"),
			"its managers use different versions, so an apply may fail to remove a field: "+
				strings.Join(managers, ", "),
			"switch them to one version, and then run convgen storage migrate --retire on the other"))
	}
	return findings
}

func retiredEntries(k *kind, o *object, version, remedy string) finding.List {
	var managers []string
	for _, e := range o.GetManagedFields() {
		if e.APIVersion == k.apiVersion(version) && !slices.Contains(managers, e.Manager) {
			managers = append(managers, e.Manager)
		}
	}
	if managers == nil {
		return nil
	}
	return finding.List{finding.RetiredManager.Atf(k.in(o, "metadata.managedFields"),
		"an entry at %s blocks server-side apply once that version is gone: %s; %s",
		version, strings.Join(managers, ", "), remedy)}
}
