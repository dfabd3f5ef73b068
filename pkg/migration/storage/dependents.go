package storage

import (
	"context"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// target is a version that a kind is to lose.
type target struct {
	*kind
	version string
	// listed says that the CRD keeps the version, and only stops serving it.
	listed bool
}

// targets returns the versions that are leaving, and those that the release stops serving.
func (k *kind) targets() (all []target) {
	for _, version := range k.leaving() {
		all = append(all, target{kind: k, version: version})
	}
	for _, version := range servedVersions(k.installed) {
		if next := crd.Version(k.release, version); next != nil && !next.Served && version != k.retire {
			all = append(all, target{kind: k, version: version, listed: true})
		}
	}
	return all
}

func (t target) groupVersion() string { return t.apiVersion(t.version) }

func (t target) shortName() string { return t.installed.Spec.Names.Kind }

func (t target) String() string { return t.shortName() + " as " + t.groupVersion() }

// targetOf returns the one that a reference names, or one without a kind.
func targetOf(targets []target, apiVersion, name string) target {
	return xslices.Find(targets, func(t target) bool { return name == t.shortName() && apiVersion == t.groupVersion() })
}

// search looks for what depends on some versions, and what only its owner can change.
type search struct {
	*cluster
	targets []target
	needed  map[*kind]bool
	// reported counts the findings that concern one kind. Any other says that convgen cannot tell.
	reported int
}

// findDependents reports them, and returns the kinds that have any, or may.
func (c *cluster) findDependents(ctx context.Context, targets []target) (needed map[*kind]bool, _ error) {
	if len(targets) == 0 {
		return nil, nil
	}
	if c.safeguards.SkipSecrets {
		c.warn(finding.NotListed.At(at(secrets.Resource, "", ""),
			"not searched for Helm releases or owner references, because of --skip-secrets",
			"see for yourself that none names "+targets[0].version))
	}
	s, before := &search{cluster: c, targets: targets, needed: map[*kind]bool{}}, c.findings()
	for _, find := range []func(context.Context) error{s.admission, s.helmReleases, s.compositions, s.referrers} {
		if err := find(ctx); err != nil {
			return nil, err
		}
	}
	if c.findings() > before+s.reported {
		for _, t := range targets {
			s.needed[t.kind] = true
		}
	}
	return s.needed, nil
}

func (s *search) depends(t target, f finding.Finding) {
	s.needed[t.kind] = true
	s.reported++
	s.find(t.heldBy(f))
}

func (t target) heldBy(f finding.Finding) finding.Finding {
	f.Holds = kindName(t.installed)
	return f
}

// eachOf visits the objects of a CRD, if the cluster has it.
func (s *search) eachOf(ctx context.Context, d *definition, visit func(*object, *jsontree.Node)) error {
	if d == nil {
		return nil
	}
	resource, ok := readable(d)
	if !ok {
		return nil
	}
	err := s.eachObject(ctx, resource, func(o *object) { visit(o, treeOf(o)) })
	return s.noteUnsearched(ctx, resource, "the retiring version", err)
}

// referrers are kinds whose objects name others by apiVersion and kind.
var referrers = []struct {
	code   finding.Code
	remedy string
	fields []string // of spec
	crds   []string
}{
	{
		finding.RetiredInUsage, "name another version, or the Usage can neither be reconciled nor deleted",
		[]string{"of", "by"},
		[]string{
			"usages.apiextensions.crossplane.io", "usages.protection.crossplane.io",
			"clusterusages.protection.crossplane.io",
		},
	},
	{
		finding.RetiredInObject, "move it to another version; convgen migrate rewrites an Object's manifest",
		[]string{"forProvider", "references", "connectionDetails", "observeObjects"},
		[]string{
			"objects.kubernetes.crossplane.io", "observedobjectcollections.kubernetes.crossplane.io",
			"objects.kubernetes.m.crossplane.io", "observedobjectcollections.kubernetes.m.crossplane.io",
		},
	},
	{
		finding.RetiredInComposition, "move it to another version",
		[]string{"watch", "operationTemplate"},
		[]string{"cronoperations.ops.crossplane.io", "watchoperations.ops.crossplane.io"},
	},
}

func (s *search) referrers(ctx context.Context) error {
	for _, r := range referrers {
		for _, name := range r.crds {
			err := s.eachOf(ctx, s.definition(name), func(o *object, tree *jsontree.Node) {
				for _, field := range r.fields {
					for _, m := range s.mentions(tree, fieldpath.Of("spec", field)) {
						s.depends(m.target, r.code.At(at(name, nameOf(o), m.path), m.problem, r.remedy))
					}
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
