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
)

// Fields is the file of immutable fields with the config's corrections. It is
// safe for concurrent use.
type Fields struct {
	// Config is all of convgen.yaml.
	Config *config.Config

	file, corrections []config.Entry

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
	var faults []error
	for _, entry := range f.entries() {
		if !slices.Contains(kinds, entry.Kind.Text) && !slices.ContainsFunc(kinds, entry.Kind.Matches) {
			faults = append(faults, entry.Kind.At.Errorf("there is no kind %q%s", entry.Kind.Text, nearest.Hint(entry.Kind.Text, kinds)))
		}
	}
	return f, errors.Join(faults...)
}

// Read is Load for a caller that may have only some of the provider's CRDs.
func Read(file, configFile string) (f *Fields, err error) {
	f = &Fields{misses: map[config.Path]error{}}
	if f.Config, err = config.Load(configFile); err == nil && file != "" {
		f.file, err = config.LoadImmutable(file)
	}
	if err != nil {
		return nil, err
	}
	f.corrections = withImmutable(f.Config)
	return f, nil
}

func withImmutable(c *config.Config) []config.Entry {
	return slices.DeleteFunc(slices.Clone(c.Kinds), func(e config.Entry) bool { return e.Immutable == nil })
}

func (f *Fields) entries() []config.Entry { return slices.Concat(f.file, f.corrections) }

// Empty reports whether neither file names a kind.
func (f *Fields) Empty() bool { return len(f.file)+len(f.corrections) == 0 }

// Names reports whether either file speaks of a kind.
func (f *Fields) Names(kind string) bool { return names(f.file, kind) || names(f.corrections, kind) }

func names(entries []config.Entry, kind string) bool {
	return slices.ContainsFunc(entries, func(e config.Entry) bool { return e.Kind.Matches(kind) })
}

// Of returns what the two files say of a kind whose forProvider has that schema.
// inLists are the leaves of repeated blocks that a bump may remove.
func (f *Fields) Of(kind string, parameters *schema.Node) (layer immutability.Layer, inLists immutability.Set) {
	layer, inLists = immutability.Layer{Add: immutability.Set{}, Exempt: immutability.Set{}}, immutability.Set{}
	for _, said := range f.about(kind) {
		f.resolve(kind, parameters, said.Add, layer.Add)
		f.resolve(kind, parameters, said.Exempt, layer.Exempt)
		f.resolve(kind, parameters, said.InLists, inLists)
	}
	return layer, inLists
}

// about returns what the file says of a kind, and then what the config does.
func (f *Fields) about(kind string) (said []*config.Immutable) {
	for _, entries := range [][]config.Entry{f.file, f.corrections} {
		for _, entry := range entries {
			if entry.Kind.Matches(kind) {
				said = append(said, entry.Immutable)
			}
		}
	}
	return said
}

func (f *Fields) resolve(kind string, parameters *schema.Node, paths []config.Path, into immutability.Set) {
	for _, given := range paths {
		path, _ := immutability.Parse(given.Text) // package config has checked it
		var miss error
		if into.Add(path); !hasPath(parameters, path) {
			miss = given.At.Errorf("%s has no field %s in forProvider%s", kind, given.Text, NearestField(given.Text, parameters))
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
	var known []string
	for _, path := range block.Paths() {
		known = append(known, path.String())
	}
	return nearest.Hint(text, known)
}

// Unmatched reports the paths that no kind has, once all kinds were asked about.
func (f *Fields) Unmatched() error { return f.unmatched(f.entries()) }

// UnmatchedByName is Unmatched for a caller that has asked about only some kinds.
// It leaves out patterns, whose paths may be in one of the others.
func (f *Fields) UnmatchedByName() error {
	return f.unmatched(slices.DeleteFunc(f.entries(), func(e config.Entry) bool { return strings.ContainsAny(e.Kind.Text, "*?[") }))
}

func (f *Fields) unmatched(entries []config.Entry) error {
	var faults []error
	for _, entry := range entries {
		said := entry.Immutable
		for _, path := range slices.Concat(said.Add, said.Exempt, said.InLists, said.Conditional, said.Normalized) {
			faults = append(faults, f.misses[path])
		}
	}
	return errors.Join(faults...)
}
