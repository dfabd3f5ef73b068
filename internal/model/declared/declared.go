// Package declared reads what a provider says of its immutable fields: in the
// file for --immutable, in convgen.yaml, and in the rules stamped into its CRDs.
package declared

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Fields is the file of immutable fields with the config's corrections. It is
// safe for concurrent use.
type Fields struct {
	// Config is all of convgen.yaml.
	Config *config.Config

	// entries are those of the file, and then the config's corrections.
	file, entries []config.Entry

	mutex sync.Mutex
	// misses has an entry for each path that was looked up: nil once a kind has it.
	misses map[config.Path]error
}

// Load reads both files, of which either may be "". They may name only the given kinds.
func Load(file, configFile string, kinds []string) (*Fields, error) {
	f, err := Read(file, configFile)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, entry := range f.entries {
		if !slices.Contains(kinds, entry.Kind.Text) && !slices.ContainsFunc(kinds, entry.Kind.Matches) {
			hint := nearest.Hint(entry.Kind.Text, kinds)
			errs = append(errs, entry.Kind.At.Errorf("there is no kind %q%s", entry.Kind.Text, hint))
		}
	}
	return f, errors.Join(errs...)
}

// Read is Load for a caller that may have only some of the provider's CRDs.
func Read(file, configFile string) (f *Fields, err error) {
	f = &Fields{misses: map[config.Path]error{}}
	f.Config, err = config.Load(configFile)
	if err == nil && file != "" {
		f.file, err = config.LoadImmutable(file)
	}
	if err != nil {
		return nil, err
	}
	f.entries = slices.Concat(f.file, withImmutable(f.Config))
	return f, nil
}

func withImmutable(c *config.Config) []config.Entry {
	return xslices.Filter(c.Kinds, func(e config.Entry) bool { return e.Immutable != nil })
}

// Empty reports whether neither file names a kind.
func (f *Fields) Empty() bool { return len(f.entries) == 0 }

// Names reports whether either file speaks of a kind.
func (f *Fields) Names(kind string) bool { return about(f.entries, kind) != nil }

// Lists reports whether the file of immutable fields speaks of a kind.
func (f *Fields) Lists(kind string) bool { return about(f.file, kind) != nil }

// Adds reports whether either file gives a kind an immutable field.
func (f *Fields) Adds(kind string) bool {
	return slices.ContainsFunc(about(f.entries, kind), func(said *config.Immutable) bool { return len(said.Add) > 0 })
}

// Of returns what the two files say of a kind whose forProvider has that schema.
// inLists are the leaves of repeated blocks that a bump may remove.
func (f *Fields) Of(kind string, parameters *schema.Node) (layer immutability.Layer, inLists immutability.Set) {
	layer, inLists = immutability.Layer{Add: immutability.Set{}, Exempt: immutability.Set{}}, immutability.Set{}
	for _, said := range about(f.entries, kind) {
		f.resolve(kind, parameters, said.Add, layer.Add)
		f.resolve(kind, parameters, said.Exempt, layer.Exempt)
		f.resolve(kind, parameters, said.InLists, inLists)
	}
	return layer, inLists
}

// about returns what the entries say of a kind.
func about(entries []config.Entry, kind string) (said []*config.Immutable) {
	for _, entry := range entries {
		if entry.Kind.Matches(kind) {
			said = append(said, entry.Immutable)
		}
	}
	return said
}

func (f *Fields) resolve(kind string, parameters *schema.Node, paths []config.Path, into immutability.Set) {
	for _, given := range paths {
		path, _ := immutability.Parse(given.Text) // package config has checked it
		into.Add(path)
		var miss error
		if !hasPath(parameters, path) {
			hint := NearestField(given.Text, parameters)
			miss = given.At.Errorf("%s has no field %s in forProvider%s", kind, given.Text, hint)
		}
		f.mutex.Lock()
		if _, seen := f.misses[given]; !seen || miss == nil {
			f.misses[given] = miss
		}
		f.mutex.Unlock()
	}
}

// NearestField is the end of a message about a path that a block lacks.
func NearestField(text string, block *schema.Node) string {
	return nearest.Hint(text, xslices.Map(block.Paths(), fieldpath.Path.String))
}

// Unmatched reports the paths that no kind has, once all kinds were asked about.
func (f *Fields) Unmatched() error { return f.unmatched(f.entries) }

// UnmatchedByName is Unmatched for a caller that has asked about only some kinds.
// It leaves out patterns, whose paths may be in one of the others.
func (f *Fields) UnmatchedByName() error {
	isPattern := func(e config.Entry) bool { return strings.ContainsAny(e.Kind.Text, "*?[") }
	return f.unmatched(slices.DeleteFunc(slices.Clone(f.entries), isPattern))
}

func (f *Fields) unmatched(entries []config.Entry) error {
	var errs []error
	for _, entry := range entries {
		said := entry.Immutable
		for _, path := range slices.Concat(said.Add, said.Exempt, said.InLists, said.Conditional, said.Normalized) {
			errs = append(errs, f.misses[path])
		}
	}
	return errors.Join(errs...)
}
