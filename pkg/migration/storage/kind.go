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
	// Migrate counts the objects that it went through. complete says that it had no finding.
	rewritten int
	complete  bool
}

func (k *kind) apiVersion(version string) string { return k.installed.Spec.Group + "/" + version }

func (k *kind) at(path string) finding.Place { return at(k.name, "", path) }

func (k *kind) in(o *object, path string) finding.Place { return at(k.name, nameOf(o), path) }

func (k *kind) hooks() []string {
	if k.planned.Plan == nil {
		return nil
	}
	return k.planned.Plan.Hooks()
}

// mayLackARule is true if the plan stashes a field that a rule of the provider's could move.
func (k *kind) mayLackARule() bool {
	return k.planned.Rules == "" && slices.ContainsFunc(k.planned.Changes, func(c migration.Change) bool {
		return c.Step == "stash" && c.Change != migration.Added
	})
}

func kindName(d *definition) string { return d.Spec.Names.Kind + "." + d.Spec.Group }

// selectKinds returns the kinds that the options ask for.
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
	named, retire := len(c.options.Names) > 0, c.options.Retire
	var kinds []*kind
	for _, d := range chosen {
		planned := project.Kind(kindName(d))
		if planned == nil && named {
			return nil, fmt.Errorf("%s is not among the --crds; "+
				"add it, or leave the flag out to use the cluster's", d.Name)
		}
		if planned == nil {
			continue
		}
		release, err := planned.Definition()
		if err != nil {
			return nil, err
		}
		lacksVersion := retire != "" && crd.Version(d, retire) == nil && crd.Version(release, retire) == nil
		if lacksVersion && named {
			return nil, fmt.Errorf("%s has no version %s, only %s; if it is removed already, "+
				"give --crds of a release that had it", d.Name, retire, strings.Join(planned.Versions(), ", "))
		}
		storage := crd.StorageVersion(d)
		hasSeveral := len(d.Spec.Versions)+len(release.Spec.Versions) > 2 || crd.Version(release, storage) == nil
		if named || !lacksVersion && hasSeveral {
			kinds = append(kinds, &kind{
				name: d.Name, installed: d, storage: storage,
				planned: resource.New(planned), release: release, origin: origins[d.Name],
			})
		}
	}
	if len(kinds) == 0 && retire != "" {
		return nil, fmt.Errorf("none of the chosen CRDs has %s beside another version; "+
			"check the version, the group and the kubeconfig", retire)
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
		return migration.FromDefinitions(c.definitions, sources.Config) // it may name kinds that were not chosen
	default:
		return migration.FromDefinitions(chosen, "")
	}
}
