// Package manifest rewrites users' manifests and Compositions for newer
// versions, from the same plans as the webhook. Only what must change changes,
// and an object that cannot be migrated safely stays as it is, with a finding.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/composite"
	"github.com/convgen/convgen/internal/command/migrate/gotemplating"
	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

// Options adjust a migration.
type Options struct {
	// To is the target version. The default is each kind's newest served one.
	To string
	// AllowLoss drops the values that the target cannot hold, with a warning.
	AllowLoss bool
	// Objects are files and folders of live objects, as kubectl prints them.
	Objects []string
	// Namespace asks for the move to namespaced kinds, instead of a new version.
	Namespace string
	// RemoveOld asks for that move's second phase.
	RemoveOld bool
	// Values are more files that each Helm chart is rendered with, to prove its rewrite.
	Values []string
	// Stdin is what the path - reads.
	Stdin io.Reader
	// Exclude keeps the files and folders out that a pattern matches, as a .gitignore does. A named path always counts.
	Exclude []string
}

// run is what all files of a migration share.
type run struct {
	Options
	catalog *migration.Catalog
	kinds   resource.Index[kind]
	// kindsByGroup has their names without the group.
	kindsByGroup map[string][]string
	mentions     *mention.Catalog
	overlays     *kustomize.Index
	composites   *composite.Index
	// removed are the kinds that only an earlier release has, and withRemoved finds those too.
	removed     []string
	withRemoved *mention.Catalog
	// templateFolders are those that steps run.
	templateFolders map[stepKey][]*gotemplating.Folder
	kclFunctions    kclFunctions
	// live are a cluster's objects. They stay text, since files are migrated in parallel.
	live      []document.Document
	liveByKey map[objectKey][]document.Document
}

func newRun(catalog *migration.Catalog, options Options, live []document.Document) *run {
	r := &run{
		Options: options, catalog: catalog, kindsByGroup: byGroup(catalog.Names()), removed: catalog.Removed(),
		live: live, liveByKey: xslices.GroupBy(live, func(d document.Document) objectKey { return keyOf(d.Value()) }),
	}
	r.kinds = resource.NewIndex(catalog, r.newKind)
	r.mentions = mention.NewCatalog(r.kindsByGroup)
	if len(r.removed) > 0 {
		r.withRemoved = mention.NewCatalog(byGroup(slices.Concat(catalog.Names(), r.removed)))
	}
	return r
}

func byGroup(names []string) map[string][]string {
	kinds := map[string][]string{}
	for _, name := range names {
		short, group, _ := strings.Cut(name, ".")
		kinds[group] = append(kinds[group], short)
	}
	return kinds
}

// Migrate works out the new text of the files and folders, and writes nothing.
// A file that cannot be read is in the result's Faults, and does not stop the rest,
// except in a move to a namespace, where nothing then changes.
func Migrate(catalog *migration.Catalog, paths []string, options Options) (*Result, error) {
	return MigrateEach(catalog, paths, options, func(*File) (bool, error) { return true, nil })
}

// MigrateEach is [Migrate] for more text than memory should hold. It calls keep for each file once its
// text is final, and in order for those that change; their notes come only with the result. Where keep
// returns false, the result's file has no Before and After, and is neither written nor copied.
func MigrateEach(
	catalog *migration.Catalog, paths []string, options Options, keep func(*File) (bool, error),
) (*Result, error) {
	if err := options.check(catalog, paths); err != nil {
		return nil, err
	}
	live, err := document.LoadAll(options.Objects, options.Stdin)
	if err != nil {
		return nil, err
	}
	if _, err := parallel.Map(options.Values, document.Load); err != nil {
		return nil, err
	}
	sources, excluded, err := listSources(paths, options)
	if err != nil {
		return nil, err
	}
	r := newRun(catalog, options, document.Objects(live))
	r.overlays = findOverlays(paths, sources, excluded)
	r.composites = findComposites(paths, slices.Concat(sources, excluded))
	if options.Namespace != "" { // it rewrites no template in place, which would delete what that has made
		err = r.moveToNamespace(sources, keep)
	} else {
		r.joinWithExcluded(sources, excluded)
		r.joinFamilies(sources)
		err = inBatches(sources, r.upgradeFile, func(s *source) error { return s.offer(keep) })
		r.listOldPaths(sources)
	}
	if err != nil {
		return nil, err
	}
	result := r.result(sources)
	result.excluded = len(excluded)
	return result, nil
}

// inBatches works on a megabyte of files at a time, on all cores, and then finishes those in order.
func inBatches(sources []*source, work, finish func(*source) error) error {
	const batchSize = 1 << 20
	for len(sources) > 0 {
		count, size := 1, sources[0].size
		for ; count < len(sources) && size+sources[count].size <= batchSize; count++ {
			size += sources[count].size
		}
		_, err := parallel.Map(sources[:count], func(s *source) (*source, error) { return s, work(s) })
		for i := 0; i < count && err == nil; i++ {
			err = finish(sources[i])
		}
		if err != nil {
			return err
		}
		sources = sources[count:]
	}
	return nil
}

func (o Options) check(catalog *migration.Catalog, paths []string) error {
	stdins := 0
	for _, path := range slices.Concat(paths, o.Objects) {
		if path == stdinPath {
			stdins++
		}
	}
	switch {
	case stdins > 1:
		return errors.New("- is named twice, and standard input can be read only once; put one of them in a file")
	case stdins > 0 && o.Stdin == nil:
		return errors.New("- is named, but there is no standard input")
	case o.RemoveOld && o.Namespace == "":
		return errors.New("--remove-old ends a move to namespaced kinds; add --namespaced")
	case o.To != "" && o.Namespace != "":
		return fmt.Errorf("--namespaced picks each kind's version by its schema; leave out --to %s", o.To)
	case o.To != "":
		return catalog.CheckVersion(o.To)
	}
	return nil
}
