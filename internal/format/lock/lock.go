// Package lock is convgen.lock: what each bump decided. Providers commit it, so
// every later release reads it.
package lock

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/strictyaml"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// DefaultFile is where the lock is unless a flag says otherwise.
const DefaultFile = "convgen.lock"

// Journal names the file that is beside a lock while a bump is being written.
func Journal(file string) string { return filepath.Join(filepath.Dir(file), ".convgen-bump.undo") }

const format = 1

// Lock is the whole file.
type Lock struct {
	Format int    `yaml:"format"`
	Bumps  []Bump `yaml:"bumps"`
}

// Bump is the result of one run.
type Bump struct {
	Phase Phase   `yaml:"phase"`
	Kinds []Entry `yaml:"kinds"`
}

// Entry is one kind's step from a version to the next.
type Entry struct {
	At   document.Position `yaml:"-"`
	Kind string            `yaml:"kind"`
	From string            `yaml:"from"`
	To   string            `yaml:"to"`
	// Removed are paths under initProvider. Inferred are those of them that rest on a description.
	Removed  []string `yaml:"removed"`
	Inferred []string `yaml:"inferred,omitempty"`

	// Phase is that of its bump. Where has the line of each removed path.
	Phase Phase                        `yaml:"-"`
	Where map[string]document.Position `yaml:"-"`
}

// Load reads a lock.
func Load(file string) (*Lock, error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%w; name the lock with --lock, or run convgen bump first", err)
	}
	return Parse(file, content)
}

// LoadOrStart is Load, but a lock that does not exist is an empty one. Two locks
// would each miss the other's fields, so it first looks for one nearby.
func LoadOrStart(file string) (*Lock, error) {
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		return Load(file)
	}
	if others := nearby(); others != nil {
		return nil, fmt.Errorf("%s does not exist, and %s does; pass that as --lock", file, others[0])
	}
	return &Lock{Format: format}, nil
}

// Find returns the lock of the provider in the current folder: the one here, or else
// the only one in a folder right below. Where there is none, it returns [DefaultFile].
func Find() (string, error) {
	own := slices.DeleteFunc(nearby(), func(file string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(file), "go.mod"))
		return err == nil && file != DefaultFile // it is another module's
	})
	switch {
	case len(own) == 0:
		return DefaultFile, nil
	case len(own) == 1 || own[0] == DefaultFile:
		return own[0], nil
	}
	return "", fmt.Errorf("there are several locks, %s; name one with --lock", strings.Join(own, " and "))
}

func nearby() []string {
	here, _ := filepath.Glob(DefaultFile) // the patterns are well formed
	below, _ := filepath.Glob(filepath.Join("*", DefaultFile))
	return append(here, below...)
}

// Parse reads a lock, and checks that each kind's entries join up.
func Parse(file string, content []byte) (*Lock, error) {
	l := &Lock{Format: format}
	err := strictyaml.Read(file, content, func(root strictyaml.Value) {
		root.Fields(strictyaml.Keys{
			"format": func(v strictyaml.Value) {
				if v.Text() != "1" {
					v.Fail("the lock has format %s, and this release reads %d; upgrade convgen", v.Text(), format)
				}
			},
			"bumps": strictyaml.AppendTo(&l.Bumps, readBump),
		}, "format")
	})
	if err != nil {
		return nil, err
	}
	return l, l.checkOrder()
}

func readBump(v strictyaml.Value) (bump Bump) {
	v.Fields(strictyaml.Keys{
		"phase": func(v strictyaml.Value) {
			bump.Phase = Phase(v.Text())
			if !bump.Phase.IsValid() {
				v.Fail("unknown phase %q; use served, stored or removed", bump.Phase)
			}
		},
		"kinds": strictyaml.AppendTo(&bump.Kinds, readEntry),
	}, "phase", "kinds")
	for i := range bump.Kinds {
		bump.Kinds[i].Phase = bump.Phase
	}
	return bump
}

func readEntry(v strictyaml.Value) Entry {
	entry := Entry{At: v.Position(), Where: map[string]document.Position{}}
	locate := func(item strictyaml.Value) string {
		entry.Where[item.Text()] = item.Position()
		return item.Path()
	}
	v.Fields(strictyaml.Keys{
		"kind": strictyaml.Into(&entry.Kind), "from": strictyaml.Into(&entry.From), "to": strictyaml.Into(&entry.To),
		"removed":  strictyaml.AppendTo(&entry.Removed, locate),
		"inferred": strictyaml.AppendTo(&entry.Inferred, strictyaml.Value.Path),
	}, "kind", "from", "to", "removed")
	return entry
}

func (l *Lock) checkOrder() error {
	var errs []error
	last := map[string]Entry{}
	for _, entry := range l.Entries() {
		previous, repeated := last[entry.Kind]
		switch {
		case !apiversion.MayPrecede(entry.From, entry.To):
			errs = append(errs, entry.At.Errorf("%s is not newer than %s; restore the lock from version control",
				entry.To, entry.From))
		case repeated && previous.To != entry.From:
			errs = append(errs, entry.At.Errorf(
				"%s goes from %s here, but to %s at line %d; restore the lock from version control",
				entry.Kind, entry.From, previous.To, previous.At.Line))
		case repeated && entry.Phase.Since(previous.Phase) > 0:
			errs = append(errs, entry.At.Errorf(
				"this bump of %s is %s while the one before is only %s; advance that first",
				entry.Kind, entry.Phase, previous.Phase))
		}
		last[entry.Kind] = entry
	}
	return errors.Join(errs...)
}

// Entries returns those of every bump, in order.
func (l *Lock) Entries() []Entry {
	return xslices.FlatMap(l.Bumps, func(bump Bump) []Entry { return bump.Kinds })
}

// ByKind returns each kind's entries, in order.
func (l *Lock) ByKind() map[string][]Entry {
	return xslices.GroupBy(l.Entries(), func(entry Entry) string { return entry.Kind })
}

// Paths returns the removed paths.
func (e Entry) Paths() []fieldpath.Path {
	paths := make([]fieldpath.Path, len(e.Removed))
	for i, text := range e.Removed {
		paths[i], _ = fieldpath.Parse(text) // Parse has checked it
	}
	return paths
}

// Encode returns the file's text.
func (l *Lock) Encode() ([]byte, error) {
	text := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(l), encoder.Close())
	return text.Bytes(), err
}
