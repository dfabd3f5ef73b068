package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// kind is a CRD as the cluster has it, and as it was planned. The two differ when
// the plan is that of another release.
type kind struct {
	name      string
	installed *definition
	storage   string
	planned   *migration.Kind
	release   *definition
	converter *conversion.Converter
	origin
}

func (k *kind) apiVersion(version string) string { return k.installed.Spec.Group + "/" + version }

func (k *kind) hooks() []string {
	if k.planned.Plan == nil {
		return nil
	}
	return k.planned.Plan.Hooks()
}

// mayLackARule is true if the plan stashes a field that a rule of the provider's could move.
func (k *kind) mayLackARule() bool {
	return k.planned.Rules == "" && slices.ContainsFunc(k.planned.Changes, func(c migration.Change) bool { return c.Step == "stash" && c.Change != migration.Added })
}

func (k *kind) knows(version string) bool {
	return crd.Version(k.installed, version) != nil || crd.Version(k.release, version) != nil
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
	converter := project.Converter()
	var kinds []*kind
	for _, installed := range chosen {
		k := &kind{
			name: installed.Name, installed: installed, storage: crd.StorageVersion(installed),
			planned: project.Kind(kindName(installed)), converter: converter, origin: origins[installed.Name],
		}
		if k.planned == nil && named {
			return nil, fmt.Errorf("%s is not among the --crds; add it, or leave the flag out to use the cluster's", k.name)
		}
		if k.planned == nil {
			continue
		}
		if k.release, err = k.planned.Definition(); err != nil {
			return nil, err
		}
		lacksVersion := retire != "" && !k.knows(retire)
		if lacksVersion && named {
			return nil, fmt.Errorf("%s has no version %s, only %s; if it is removed already, give --crds of a release that had it", k.name, retire, strings.Join(k.planned.Versions(), ", "))
		}
		hasSeveral := len(installed.Spec.Versions)+len(k.release.Spec.Versions) > 2 || crd.Version(k.release, k.storage) == nil
		if named || !lacksVersion && hasSeveral {
			kinds = append(kinds, k)
		}
	}
	if len(kinds) == 0 && retire != "" {
		return nil, fmt.Errorf("none of the chosen CRDs has %s beside another version; check the version, the group and the kubeconfig", retire)
	}
	return kinds, nil
}

func (c *cluster) chooseDefinitions() ([]*definition, error) {
	var chosen []*definition
	var known []string
	for _, d := range c.definitions {
		known = append(known, d.Name)
		inGroup := c.options.Group == "" || strings.HasSuffix("."+d.Spec.Group, "."+c.options.Group)
		if len(c.options.Names) == 0 && inGroup || slices.Contains(c.options.Names, d.Name) || slices.Contains(c.options.Names, kindName(d)) {
			chosen = append(chosen, d)
		}
	}
	var faults []error
	for _, name := range c.options.Names {
		if !slices.ContainsFunc(chosen, func(d *definition) bool { return d.Name == name || kindName(d) == name }) {
			faults = append(faults, fmt.Errorf("the cluster has no CRD %q%s", name, nearest.Hint(name, known)))
		}
	}
	if len(chosen) == 0 && c.options.Group != "" {
		faults = append(faults, fmt.Errorf("the cluster has no CRD in the group %q; check its spelling and the kubeconfig", c.options.Group))
	}
	return chosen, errors.Join(faults...)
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
