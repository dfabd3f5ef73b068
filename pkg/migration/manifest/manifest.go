// Package manifest rewrites users' manifests and Compositions for newer
// versions, from the same plans as the webhook. Only what must change changes,
// and an object that cannot be migrated safely stays as it is, with a finding.
package manifest

import (
	"errors"
	"fmt"
	"io"

	"github.com/convgen/convgen/internal/support/parallel"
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
	// Stdin is what the path - reads.
	Stdin io.Reader
}

// run is what all files of a migration share.
type run struct {
	Options
	kinds *kinds
	live  liveObjects
}

// Migrate works out the new text of the files and folders, and writes nothing.
// A file that cannot be read is in the result's Faults, and does not stop the rest,
// except in a move to a namespace, where nothing then changes.
func Migrate(catalog *migration.Catalog, paths []string, options Options) (*Result, error) {
	if err := options.check(catalog, paths); err != nil {
		return nil, err
	}
	live, err := loadLive(options.Objects, options.Stdin)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(paths, options.Objects, options.Stdin)
	if err != nil {
		return nil, err
	}
	r := &run{Options: options, kinds: newKinds(catalog, options.To), live: live}
	if options.Namespace != "" {
		err = r.moveToNamespace(sources)
	} else {
		_, err = parallel.Map(sources, r.upgradeAll)
	}
	if err != nil {
		return nil, err
	}
	inUse := kindsInUse(sources)
	files, err := parallel.Map(sources, func(s *source) (File, error) {
		if s.isBroken() {
			return s.File, nil
		}
		if err := r.listMentions(s, inUse); err != nil {
			return File{}, err
		}
		return r.rewrite(s)
	})
	if err != nil {
		return nil, err
	}
	if options.Namespace != "" {
		holdBack(sources, files)
	}
	return r.result(sources, files), nil
}

func (o Options) check(catalog *migration.Catalog, paths []string) error {
	stdins := 0
	for _, path := range append(paths[:len(paths):len(paths)], o.Objects...) {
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

func (r *run) upgradeAll(s *source) (*source, error) {
	for _, o := range s.objects {
		e := &editor{run: r, object: o}
		if err := e.migrate(); err != nil {
			return nil, err
		}
	}
	return s, nil
}
