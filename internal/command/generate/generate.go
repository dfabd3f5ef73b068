// Package generate renders a project's conversions as Go code, in memory.
package generate

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/pkg/migration"
)

// Options say what to generate, and where.
type Options struct {
	// Out is the root package's folder.
	Out string
	// APIs is the folder of the Go API types, or "" for no typed functions.
	APIs string
	// HeaderFile starts every file, if it is set.
	HeaderFile string
	// CRDs are the paths that the generated tests read.
	CRDs []string
	// Immutable has each kind's immutable paths, or is nil for no file of them.
	Immutable map[string][]string
}

// source is a Go file before its header and formatting.
type source struct {
	path string // under Out
	code []byte
}

// Render returns the generated files, and the removal of earlier ones that are
// no longer wanted.
func Render(project *migration.Project, options Options) (fileset.Set, error) {
	for _, kind := range project.Kinds {
		if kind.Incomplete != nil {
			return nil, kind.Incomplete
		}
	}
	header, err := readHeader(options.HeaderFile)
	if err != nil {
		return nil, err
	}
	root, err := newRootPackage(project, options)
	if err != nil {
		return nil, err
	}
	var typed []source
	if options.APIs != "" {
		typed, err = renderTyped(project, root, options)
		if err != nil {
			return nil, err
		}
	}
	sources, err := root.render()
	if err != nil {
		return nil, err
	}
	sources = slices.Concat(sources, typed, xrdReader(project, root))
	contents, err := parallel.Map(sources, func(s source) ([]byte, error) { return finish(header, s) })
	if err != nil {
		return nil, err
	}
	files, err := earlierOutput(options.Out)
	if err != nil {
		return nil, err
	}
	var errs []error
	for i, s := range sources {
		path := filepath.Join(options.Out, s.path)
		if _, ours := files[path]; !ours && isForeign(path) {
			errs = append(errs, fmt.Errorf("%s was not written by convgen; move it, or choose another --out", path))
		}
		files[path] = contents[i]
	}
	maps.Copy(files, root.Spokes)
	return files, errors.Join(errs...)
}
