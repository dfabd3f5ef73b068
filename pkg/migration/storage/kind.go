package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/pkg/migration"
)

// kind is a CRD as the cluster has it, and as it was planned. The two differ when
// the plan is that of another release.
type kind struct {
	name      string
	installed *definition
	storage   string
	planned   *resource.Kind
	release   *definition
	origin
	// Check sets these if there are --crds. current is planned from the installed CRD alone, or is nil.
	current           *kind
	changesConversion bool
	// firstHop is past upjet's own converters if Check need not try those.
	firstHop int
	// retire is Options.Retire if that concerns this kind, and otherwise "".
	retire string
	// Migrate counts the objects that it went through. complete says that it had no finding.
	rewritten int
	complete  bool
}

func (k *kind) has(version string) bool {
	return crd.Version(k.installed, version) != nil || crd.Version(k.release, version) != nil
}

func (k *kind) isStored(version string) bool {
	return slices.Contains(k.installed.Status.StoredVersions, version)
}

func (k *kind) hasSeveral() bool {
	return len(k.installed.Spec.Versions)+len(k.release.Spec.Versions) > 2 || crd.Version(k.release, k.storage) == nil
}

func (k *kind) apiVersion(version string) string { return k.installed.Spec.Group + "/" + version }

func (k *kind) at(path string) finding.Place { return at(k.name, "", path) }

func (k *kind) in(o *object, path string) finding.Place { return at(k.name, nameOf(o), path) }

// mayLackARule is true if the plan stashes a field that a rule of the provider's could move.
func (k *kind) mayLackARule() bool {
	return k.planned.Rules == "" && slices.ContainsFunc(k.planned.Changes, func(c migration.Change) bool {
		return c.Step == "stash" && c.Change != migration.Added
	})
}

func kindName(d *definition) string { return d.Spec.Names.Kind + "." + d.Spec.Group }

// isWanted is false for a kind that was not named, and has no version to convert or to retire.
func (c *cluster) isWanted(k *kind) bool {
	return len(c.options.Names) > 0 || k.retire != "" || c.options.Retire == "" && k.hasSeveral()
}

// selectKinds returns the kinds that the options name, or that are in their group.
func (c *cluster) selectKinds(ctx context.Context) ([]*kind, error) {
	chosen, err := c.chooseDefinitions()
	if err != nil {
		return nil, err
	}
	origins, err := c.readOrigins(ctx, chosen)
	if err != nil {
		return nil, err
	}
	project, err := c.plan(chosen)
	if err != nil {
		return nil, err
	}
	named := len(c.options.Names) > 0
	var kinds []*kind
	for _, d := range chosen {
		planned := project.Kind(kindName(d))
		if planned == nil && named {
			return nil, fmt.Errorf("%s is not among the --crds; "+
				"add it, or leave the flag out to use the cluster's", d.Name)
		}
		hasItsName := func(k *migration.Kind) bool { return k.CRDName() == d.Name }
		if planned == nil && slices.ContainsFunc(project.Kinds, hasItsName) {
			c.renamed = append(c.renamed, d)
			continue
		}
		if planned == nil {
			c.unplanned = append(c.unplanned, d)
			continue
		}
		release, err := planned.Definition()
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, &kind{
			name: d.Name, installed: d, storage: crd.StorageVersion(d),
			planned: resource.New(planned), release: release, origin: origins[d.Name],
		})
	}
	if c.options.Retire != "" {
		return kinds, c.chooseRetiring(kinds)
	}
	return kinds, nil
}

func (c *cluster) chooseDefinitions() (chosen []*definition, err error) {
	names, group := c.options.Names, c.options.Group
	var known, found []string
	for _, d := range c.definitions {
		known = append(known, d.Name)
		inGroup := group == "" || strings.HasSuffix("."+d.Spec.Group, "."+group)
		if len(names) == 0 && inGroup || slices.Contains(names, d.Name) || slices.Contains(names, kindName(d)) {
			chosen, found = append(chosen, d), append(found, d.Name, kindName(d))
		}
	}
	var errs []error
	for _, name := range names {
		if !slices.Contains(found, name) {
			errs = append(errs, fmt.Errorf("the cluster has no CRD %q%s", name, nearest.Hint(name, known)))
		}
	}
	if len(chosen) == 0 && group != "" {
		errs = append(errs,
			fmt.Errorf("the cluster has no CRD in the group %q; check its spelling and the kubeconfig", group))
	}
	return chosen, errors.Join(errs...)
}

func (c *cluster) plan(chosen []*definition) (*migration.Project, error) {
	switch sources := c.options.Sources; {
	case len(sources.CRDs) > 0:
		return migration.Load(sources)
	case sources.Config != "":
		// The config may name kinds that were not chosen.
		project, err := migration.LoadDefinitions(c.definitions,
			migration.Sources{Config: sources.Config, Warn: sources.Warn})
		if err != nil && c.hasFinished(chosen) { // and the version that has gone since
			return migration.FromDefinitions(chosen, "")
		}
		return project, err
	default:
		return migration.FromDefinitions(chosen, "")
	}
}
