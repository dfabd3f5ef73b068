package manifest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/helm"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// chartIndex has the folders of a run's charts, by their names and by the names of what they depend on.
type chartIndex struct {
	byName map[string]string
	users  map[string][]string
}

// joinCharts makes a unit of each Helm chart.
func (r *run) joinCharts(sources []*source) {
	roots, members := map[string]string{}, map[string]map[string]bool{}
	units := map[string]*unit{}
	all := sync.OnceValue(func() chartIndex {
		all := chartIndex{map[string]string{}, map[string][]string{}}
		for _, root := range slices.Sorted(maps.Keys(members)) {
			all.byName[helm.Name(root)] = root
			for _, name := range helm.Dependencies(root) {
				all.users[name] = append(all.users[name], root)
			}
		}
		return all
	})
	for _, s := range sources {
		folder := filepath.Dir(s.realPath)
		if _, isKnown := roots[folder]; !isKnown && !s.isStream {
			roots[folder] = helm.Root(s.realPath)
		}
		root := roots[folder]
		if root == "" || s.role != primary || s.isStream || s.unit != nil {
			continue
		}
		if units[root] == nil {
			members[root] = map[string]bool{}
			units[root] = &unit{work: func() (map[string]*outcome, error) {
				return r.migrateChart(root, members[root], all)
			}}
		}
		s.unit, members[root][s.realPath] = units[root], true
	}
}

func (r *run) migrateChart(
	folder string, members map[string]bool, all func() chartIndex,
) (map[string]*outcome, error) {
	files, err := helm.Migrate(folder, helm.Options{
		Migration: chartMigrator{migrator{r, folder}, r.overlays.Reach(filepath.Join(folder, "Chart.yaml"), true)},
		Values:    r.Values, MayDeclare: r.mayDeclare,
		MayChange: func(path string) bool { return members[path] },
		Find:      func(name string) string { return all().byName[name] },
		Users:     func(name string) []string { return all().users[name] },
	})
	outcomes := map[string]*outcome{}
	for _, f := range files {
		o := &outcome{what: mention.Template, text: f.Text, found: f.Found}
		for _, plan := range f.Plans {
			if plan.IsRefused() { // its warnings are of a change that is not made
				o.found = append(o.found, xslices.Filter(plan.Found, finding.Finding.IsError)...)
				o.found = append(o.found, plan.Listings(o.what, 0)...)
				continue
			}
			o.found = append(o.found, plan.Found...)
			o.settled = append(o.settled, plan.Root.Named("apiVersion")[0].Line)
			o.count(plan, f.Proven[plan])
		}
		outcomes[f.Path] = o
	}
	return outcomes, err
}

// chartMigrator holds back what a post-renderer patches by its version, since kustomize cannot prove Helm's output.
type chartMigrator struct {
	migrator
	reach *kustomize.Reach
}

func (m chartMigrator) Migrate(manifest declaration.Manifest) (*jsontree.Node, finding.List, error) {
	old := manifest.Value
	next, found, err := m.migrator.Migrate(manifest)
	patches := m.reach.PatchesOfKind(resource.TypeOf(old))
	if err != nil || patches == nil || jsontree.Equal(old, next) {
		return next, found, err
	}
	s := &source{File: File{Path: m.file}, reach: m.reach}
	o := &object{source: s, document: &rewrite.Document{}, value: old, changes: true}
	o.successors = []successor{{value: next}}
	reasons, err := m.patchDependencies(o, patches)
	if reasons == nil {
		return next, found, err
	}
	m.holdBack(o, reasons, 0)
	return old, s.found, err
}

// mayDeclare reports whether a text has a group of the catalog, or is a kind's name with what computes its group.
func (r *run) mayDeclare(text string) bool {
	kind, _, _ := strings.Cut(text, " ")
	return r.hasGroup(text, "") || r.mentions.InAnyGroup([]string{kind}) != nil
}
