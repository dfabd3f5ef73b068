package bump

import (
	"errors"
	"slices"
	"sync"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/nearest"
	"github.com/convgen/convgen/internal/schema"
)

// immutability is the file of immutable fields with the config's corrections.
type immutability struct {
	entries []config.Entry

	mutex sync.Mutex
	// misses has an entry for each path that was looked up: nil once a kind has it.
	misses map[config.Path]error
}

func loadImmutability(file, configFile string, kinds []string) (*immutability, error) {
	known := &immutability{misses: map[config.Path]error{}}
	settings, err := config.Load(configFile)
	if err == nil && file != "" {
		known.entries, err = config.LoadImmutable(file)
	}
	if err != nil {
		return nil, err
	}
	known.entries = append(known.entries, slices.DeleteFunc(settings.Kinds, func(e config.Entry) bool { return e.Immutable == nil })...)
	var faults []error
	for _, entry := range known.entries {
		if !slices.ContainsFunc(kinds, entry.Kind.Matches) {
			faults = append(faults, entry.Kind.At.Errorf("there is no kind %q%s", entry.Kind.Text, nearest.Hint(entry.Kind.Text, kinds)))
		}
	}
	return known, errors.Join(faults...)
}

func (k *immutability) names(kind string) bool {
	return slices.ContainsFunc(k.entries, func(e config.Entry) bool { return e.Kind.Matches(kind) })
}

// unmatched reports the paths that no kind has, once removable has seen them all.
func (k *immutability) unmatched() error {
	var faults []error
	for _, entry := range k.entries {
		for _, path := range slices.Concat(entry.Immutable.Add, entry.Immutable.Exempt, entry.Immutable.InLists) {
			faults = append(faults, k.misses[path])
		}
	}
	return errors.Join(faults...)
}

// pathSet holds paths by their names. A block stands for all that is in it.
type pathSet map[string]bool

func (s pathSet) covers(path fieldpath.Path) bool {
	for path = path.Names(); len(path) > 0; path = path[:len(path)-1] {
		if s[path.String()] {
			return true
		}
	}
	return false
}

func (k *immutability) resolve(kind string, parameters *schema.Node, paths []config.Path, into pathSet) {
	for _, given := range paths {
		path, _ := fieldpath.Parse(given.Text) // package config has checked it
		if len(path) > len(forPath) && slices.Equal(path[:len(forPath)], forPath) {
			path = path[len(forPath):]
		}
		var miss error
		if into[path.Names().String()] = true; parameters.At(path) == nil {
			miss = given.At.Errorf("%s has no field %s in forProvider%s", kind, given.Text, nearestField(given.Text, parameters))
		}
		k.mutex.Lock()
		if _, seen := k.misses[given]; !seen || miss == nil {
			k.misses[given] = miss
		}
		k.mutex.Unlock()
	}
}

// removable returns what a bump takes out of a kind's initProvider, and those of
// the paths that rest on a description.
func (k *immutability) removable(kind string, root *schema.Node, described []string) (removed, inferred []string) {
	s := selection{certain: pathSet{}, described: pathSet{}, exempt: pathSet{}, inLists: pathSet{}, parameters: root.At(forPath)}
	for _, entry := range k.entries {
		if entry.Kind.Matches(kind) {
			k.resolve(kind, s.parameters, entry.Immutable.Add, s.certain)
			k.resolve(kind, s.parameters, entry.Immutable.Exempt, s.exempt)
			k.resolve(kind, s.parameters, entry.Immutable.InLists, s.inLists)
		}
	}
	for _, text := range described {
		path, _ := fieldpath.Parse(text) // package immutable wrote it
		s.described[path.Names().String()] = true
	}
	if block := root.At(initPath); block.IsObject() {
		for _, found := range s.inBlock(nil, block, nil).removals {
			if removed = append(removed, found.path.String()); found.inferred {
				inferred = append(inferred, found.path.String())
			}
		}
	}
	return removed, inferred
}

// selection chooses among one kind's fields.
type selection struct {
	certain, described, exempt, inLists pathSet
	parameters                          *schema.Node
}

type removal struct {
	path     fieldpath.Path
	inferred bool
}

// verdict is about a field or a block.
type verdict struct {
	immutable, inferred bool
	// removals are what can go from inside it, if it stays.
	removals []removal
}

// inBlock ignores a list's keys, which upjet adds and Terraform does not know.
func (s selection) inBlock(path fieldpath.Path, block *schema.Node, keys []string) (all verdict) {
	repeated, leaves := len(path.Names()) < len(path) || slices.Contains(path, fieldpath.Segment{Kind: fieldpath.AnyKey}), 0
	all.immutable = true
	for _, unit := range block.Units() {
		if slices.Contains(keys, unit.Value) && block.Field(unit.Value).Props.Default != nil {
			continue
		}
		inner := path.Child(unit.Value)
		field := s.inField(inner, block.Field(unit.Value))
		leaves, all.immutable, all.inferred = leaves+1, all.immutable && field.immutable, all.inferred || field.inferred
		if !field.immutable || repeated && (!s.inLists.covers(inner) || slices.Contains(keys, unit.Value)) {
			all.removals = append(all.removals, field.removals...)
			continue
		}
		for _, name := range unit.Members() {
			if block.Field(name) != nil && s.parameters.At(path.Child(name)) != nil {
				all.removals = append(all.removals, removal{path.Child(name), field.inferred})
			}
		}
	}
	all.immutable = all.immutable && leaves > 0
	return all
}

func (s selection) inField(path fieldpath.Path, field *schema.Node) verdict {
	if s.parameters.At(path) == nil {
		return verdict{} // it would have nowhere to go
	}
	if field == nil || len(field.Element().Fields) == 0 || schema.IsSecretReference(path[len(path)-1].Name) {
		certain := s.certain.covers(path)
		return verdict{immutable: (certain || s.described.covers(path)) && !s.exempt.covers(path), inferred: !certain}
	}
	keys := field.Keys
	for path, field = field.Enter(path); field.IsMap(); {
		path, field = field.Others.Enter(path.With(fieldpath.Segment{Kind: fieldpath.AnyKey}))
	}
	return s.inBlock(path, field, keys)
}
