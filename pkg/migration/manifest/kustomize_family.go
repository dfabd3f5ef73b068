package manifest

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/command/migrate/kustomize"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// family is the files of some objects and of their patches. It is decided when the run reaches the first of them.
type family struct {
	migrator
	sources []*source
	byPath  map[string]*source
	decide  func() error
	objects kustomize.Objects
	// patches are the files whose patches change, and judged the objects whose builds are validated.
	patches kustomize.Texts
	judged  map[*kustomize.Object]tally
}

// joinFamilies gives one to each file that overlays patch, and to each that holds such a patch.
func (r *run) joinFamilies(sources []*source) {
	sources = xslices.Filter(sources, func(s *source) bool {
		return s.role == primary && !s.isStream && s.readOnly == "" && s.unit == nil
	})
	patched := map[string]bool{}
	for _, s := range sources {
		if r.overlays.IsPatched(s.realPath) && r.hasGroup(s.content(), "/") {
			patched[s.realPath] = true
		}
	}
	if len(patched) == 0 {
		return
	}
	nameOf := r.overlays.Families(slices.Collect(maps.Keys(patched)))
	for _, members := range xslices.GroupBy(sources, func(s *source) string { return nameOf(s.realPath) }) {
		manifests := xslices.Filter(members, func(s *source) bool { return patched[s.realPath] })
		if manifests == nil {
			continue
		}
		f := &family{migrator: migrator{run: r}, sources: manifests, byPath: map[string]*source{}}
		f.decide = sync.OnceValue(f.work)
		for _, s := range members {
			s.family, f.byPath[s.realPath] = f, s
		}
	}
}

func (f *family) MayEdit(file string) bool { return f.byPath[file] != nil }

func (f *family) Convert(value *jsontree.Node) (next *jsontree.Node, isCurrent bool) {
	lossy := *f.run
	lossy.AllowLoss, lossy.liveByKey = true, nil
	o := &object{source: &source{reach: &kustomize.Reach{}}, document: &rewrite.Document{}, value: value, patched: true}
	e := &editor{run: &lossy, object: o}
	next, err := e.anyKind(nil, value.Clone(), nil)
	if err != nil { // the run meets it
		return value, false
	}
	return next, !e.refused && jsontree.Equal(next, value)
}

// work migrates copies of the files until kustomize agrees with the result. The run then does the same to them.
func (f *family) work() error {
	members, objects := f.overlays.NewFamily(f)
	defer members.Close()
	for _, s := range f.sources {
		if err := f.addObjects(members, *s); err != nil {
			return err
		}
	}
	if members.Build(); len(members.Objects) == 0 {
		return nil
	}
	f.objects, f.judged = objects, map[*kustomize.Object]tally{}
	_, err := f.try(func(o *kustomize.Object, moves bool) { o.Moves = moves })
	for isProven := false; err == nil && !isProven; {
		f.patches = members.Rewrite()
		var texts kustomize.Texts
		isAsPlanned := true
		texts, err = f.try(func(o *kustomize.Object, moves bool) {
			if o.Moves && !moves { // another object in its document stays, and the rest cannot be edited alone
				o.Moves, isAsPlanned = false, false
			}
		})
		isProven = err == nil && isAsPlanned && members.Prove(texts)
	}
	return err
}

// addObjects adds those that a patch may select, and that have something to migrate. It takes a copy of a source.
func (f *family) addObjects(members *kustomize.Family, s source) error {
	text := f.open(&s)
	if text == nil {
		return nil
	}
	isOld := func(value *jsontree.Node) bool {
		_, isCurrent := f.Convert(value)
		return !isCurrent
	}
	return f.eachDocument(&s, text, func(*rewrite.Document) error {
		for _, o := range s.objects {
			patches := f.patchesOf(o)
			// A patch may bring what is old to an object that has the target's version.
			mayGainOld := isComposition(o.value) || isKubernetesObject(o.value) ||
				slices.ContainsFunc(patches, hasSinglePolicy)
			buildsOld := func(b kustomize.Build) bool {
				built := b.Run(o.value).Value
				return built != nil && isOld(built)
			}
			if patches != nil && !o.readOnly &&
				(isOld(o.value) || mayGainOld && slices.ContainsFunc(s.reach.Builds(patches), buildsOld)) {
				members.Add(s.realPath, o.value, patches)
			}
		}
		return nil
	})
}

func hasSinglePolicy(p *kustomize.Patch) bool { return strings.Contains(p.Body, `managementPolicy"`) }

// try returns the new texts of all files, and says of each object whether it moves.
func (f *family) try(note func(o *kustomize.Object, moves bool)) (kustomize.Texts, error) {
	texts := kustomize.Texts{}
	maps.Copy(texts, f.patches)
	for _, original := range f.sources {
		s := *original
		var seen []*object
		err := f.migrateEdited(&s, f.patches[s.realPath], func(s *source) error {
			seen = append(seen, s.objects...)
			return f.upgradeTogether(s)
		})
		if err != nil {
			return nil, err
		}
		for _, o := range seen {
			if built := f.objects.Find(s.realPath, o.value); built != nil {
				note(built, s.err == nil && !s.isText() && (o.changes || o.changesInPatches))
			}
		}
		if s.hasNewText() {
			texts[s.realPath] = s.After
		}
	}
	return texts, nil
}

// upgradeFile is [run.migrate] for a new version.
func (r *run) upgradeFile(s *source) error {
	if s.family == nil {
		return r.migrate(s, r.upgradeTogether)
	}
	if err := s.family.decide(); err != nil {
		return err
	}
	return r.migrateEdited(s, s.family.patches[s.realPath], r.upgradeTogether)
}

// migrateEdited starts from a file's text with its patches rewritten, if it has
// any. So it lists only what is left in those, with the lines of the old text.
func (r *run) migrateEdited(s *source, edited []byte, decide func(*source) error) error {
	if edited == nil {
		return r.migrate(s, decide)
	}
	before, err := document.ReadFile(s.Path)
	if err != nil {
		return err
	}
	s.Before, s.isStream = edited, true
	err = r.migrate(s, decide)
	s.Before, s.isStream, s.cuts = before, false, nil
	s.renumberFrom(string(before), string(edited), 1, 0, 0)
	return err
}
